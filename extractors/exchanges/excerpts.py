"""Choosing what to quote of some exchanges: their own sentences, in order, within a budget.

Each piece has a worth, and the worthiest are taken first, each together with what it cannot be understood without. So
a proposal never comes without its answer, nor a "yes" without what it answers.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from ..terms import terms
from ..tokens import count_tokens
from .pieces import Piece, pieces_of
from .words import opens_with_an_answer, picks_from_a_list, proposes, subject_terms

_GAP = " … "
_LEAST_WORTH = 0.15
# An exchange is not begun for less, which keeps out scraps.
_LEAST_WORTH_TO_BEGIN = 0.35

# The log-odds that a piece is the answer: those of its passage, and these. They are a regression's weights, rounded.
_OWN_WORDS, _WORDS_BESIDE, _WORDS_ABOVE = 4.2, 0.6, 0.8
_FURTHER_IN = -0.8
_IS_REPLY, _IS_PASTED, _IS_NARRATION, _IS_ASIDE = 0.8, -1.0, -1.8, -2.0
_IS_CODE, _LEADS_ON, _IS_ANNOUNCEMENT = -0.3, -0.6, -0.9
# From a passage that matched to the prompt and the reply of its round.
_SAME_ROUND, _LEAST_TO_SPREAD = -1.8, -3.0
# Log-odds that lie this far below the best piece's are worth 1/e.
_ODDS_SCALE = 4.0
_ANNOUNCEMENT = re.compile(r"I['’](?:m|ll)\b|Let me\b|Now\b|If you want\b|Want me\b")

# What the rest of an exchange is worth, by the part that it played, and for each round away from a match.
_USER, _PASTED, _REPLY, _NARRATION = 0.9, 0.2, 0.7, 0.2
_A_ROUND_LATER, _A_ROUND_EARLIER = 0.7, 0.5
_CODE = 0.4
# How much of that is left in a long exchange.
_WHEN_LONG = 0.3
# An exchange of up to this size is worth telling whole.
_WHOLE_CHARS = 6_000
_NARRATION_CHARS = 400
_PASTED_CHARS = 800
_REPLY_CHARS = 1_500
_SHORT_ANSWER_CHARS = 200
_MOST_OPTIONS = 5
# Once this many pieces have not fitted, the budget is as good as spent.
_MOST_MISSES = 25
_START, _END = attrgetter("start"), attrgetter("end")


# A turn's id, the start and end of a stretch of its text, and the log-odds that this has the answer.
Stretch = tuple[str, int, int, float]


class Turn(NamedTuple):
    id: str
    # USER, ASSISTANT or DOCUMENT.
    role: str
    text: str
    # Stretches that no longer hold, which are never quoted.
    withheld: Sequence[tuple[int, int]] = ()
    # A subagent's, which nobody answers.
    is_aside: bool = False


class Wanted(NamedTuple):
    """An exchange to quote from."""

    turns: Sequence[Turn]
    # From 0 to 1: how much it matters as a whole, apart from what matched in it.
    weight: float
    # With none, the last round leads.
    matched: Sequence[Stretch] = ()
    # What its heading costs, and the label of each of its lines.
    heading_cost: int = 0
    line_cost: int = 0
    # A stretch of the first turn that goes with anything quoted.
    always: tuple[int, int] | None = None


class Quote(NamedTuple):
    turn: Turn
    text: str
    # The stretches of the turn that it is made of.
    spans: Sequence[tuple[int, int]]


# The number of a turn, and of a piece in it.
_Place = tuple[int, int]


def excerpts(
    wanted: Sequence[Wanted], rarity: Mapping[str, float], budget: int, cost: Callable[[str], int] = count_tokens
) -> list[list[Quote]]:
    """For each exchange, the turns that are quoted from it, which may be none. `rarity` weighs the prompt's terms."""
    readings = [_Reading(each, rarity) for each in wanted]
    weighed = [(reading, *each) for reading in readings for each in reading.weighed()]
    best = max((odds for _, _, odds, _ in weighed if odds is not None), default=0)
    offered = [
        (own if odds is None else own + math.exp((odds - best) / _ODDS_SCALE), reading, place)
        for reading, place, odds, own in weighed
    ]
    misses = 0
    for worth, reading, place in sorted(offered, key=lambda each: -each[0]):
        if worth < _LEAST_WORTH or misses > _MOST_MISSES:
            break
        if place not in reading.taken and (reading.taken or worth >= _LEAST_WORTH_TO_BEGIN):
            price = reading.take(place, budget, cost)
            budget -= price
            misses += not price
    return [list(reading.quotes()) for reading in readings]


class _Reading:
    """Turns are cut into pieces only when they are looked at, since an exchange can be very long.

    A round is a prompt with all that follows it, and its reply is the last of that.
    """

    def __init__(self, wanted: Wanted, rarity: Mapping[str, float]) -> None:
        self._wanted, self._turns = wanted, wanted.turns
        total = sum(rarity.values()) or 1
        self._shares = {term: weight / total for term, weight in rarity.items()}
        self._beginnings = re.compile("|".join(re.escape(term[: max(len(term) - 1, 3)]) for term in rarity))
        self._prompts = [number for number, turn in enumerate(self._turns) if turn.role == "USER"]
        self._cut: dict[int, list[Piece]] = {}
        self._prices: dict[_Place, int] = {}
        self.taken: set[_Place] = set()

    def weighed(self) -> Iterator[tuple[_Place, float | None, float]]:
        """Each piece with its log-odds if it is in or near a match, and its worth as a part of the whole."""
        matched = self._matched()
        nearness = self._nearness(matched)
        for number in range(len(self._turns)):
            own = self._wanted.weight * nearness[self._round(number)]
            own *= self._part_played(number) if own >= _LEAST_WORTH else 0
            if own < _LEAST_WORTH and number not in matched:
                continue
            odds = dict(self._odds(number, matched[number])) if number in matched else {}
            for place, piece in enumerate(self._pieces(number)):
                if (place in odds or own >= _LEAST_WORTH) and not self._is_withheld(number, place):
                    share = min(_REPLY_CHARS / piece.end, 1) * (_CODE if piece.is_code else 1)
                    yield (number, place), odds.get(place), own * share

    def take(self, place: _Place, budget: int, cost: Callable[[str], int]) -> int:
        """What it cost, with what it needs; 0 if that does not fit."""
        group = self._with_needs(*place) - self.taken
        for each in group - self._prices.keys():
            self._prices[each] = cost(self._text(*each) + _GAP)
        lines = {turn for turn, _ in group} - {turn for turn, _ in self.taken}
        price = sum(self._prices[each] for each in group) + len(lines) * self._wanted.line_cost
        price += 0 if self.taken else self._wanted.heading_cost
        if price > budget:
            return 0
        self.taken |= group
        return price

    def quotes(self) -> Iterator[Quote]:
        for number in sorted({turn for turn, _ in self.taken}):
            pieces, spans, last = self._pieces(number), list[tuple[int, int]](), -2
            for place in sorted(piece for turn, piece in self.taken if turn == number):
                spans.append((spans.pop()[0] if place == last + 1 else pieces[place].start, pieces[place].end))
                last = place
            text = _GAP.join(self._turns[number].text[start:end] for start, end in spans)
            text = _GAP * (spans[0][0] > pieces[0].start) + text + _GAP * (last < len(pieces) - 1)
            yield Quote(self._turns[number], " ".join(text.split()), spans)

    def _matched(self) -> dict[int, list[tuple[int, int, float]]]:
        numbers = {turn.id: number for number, turn in enumerate(self._turns)}
        matched: dict[int, list[tuple[int, int, float]]] = {}
        for turn_id, start, end, odds in self._wanted.matched:
            if (number := numbers.get(turn_id)) is not None:
                matched.setdefault(number, []).append((start, end, odds))
                if odds >= _LEAST_TO_SPREAD:
                    for other in {*self._prompts[: self._round(number)][-1:], self._reply_to(number)}:
                        matched.setdefault(other, []).append((0, _REPLY_CHARS, odds + _SAME_ROUND))
        return matched

    def _odds(self, turn: int, stretches: Sequence[tuple[int, int, float]]) -> Iterator[tuple[int, float]]:
        said, pieces = self._turns[turn], self._pieces(turn)
        if said.role == "USER":
            of_turn = _IS_PASTED if len(said.text) > _PASTED_CHARS else _IS_REPLY
        else:
            of_turn = _IS_REPLY if self._reply_to(turn) == turn else _IS_NARRATION * (len(said.text) < _NARRATION_CHARS)
        within: dict[int, float] = {}
        for start, end, odds in stretches:
            first, last = bisect_right(pieces, start, key=_END), bisect_left(pieces, end, key=_START)
            within |= {place: within.get(place, 0) + math.exp(odds) for place in range(first, last)}
        words = {place: math.sqrt(self._share(self._text(turn, place))) for place in within}
        for place in words:
            piece, text = pieces[place], self._text(turn, place)
            yield (
                place,
                (
                    math.log(within[place])
                    + of_turn
                    + _IS_ASIDE * said.is_aside
                    + _OWN_WORDS * words[place]
                    + _WORDS_BESIDE * max(words.get(place - 1, 0), words.get(place + 1, 0))
                    + _WORDS_ABOVE * (0 if piece.under is None else words.get(piece.under, 0))
                    # A document does not put its point first, as a reply does.
                    + _FURTHER_IN * math.log(max(place, 1) + 1) * (said.role != "DOCUMENT")
                    + _IS_CODE * piece.is_code
                    + _LEADS_ON * text.rstrip("* ").endswith((":", "?"))
                    + _IS_ANNOUNCEMENT * bool(said.role == "ASSISTANT" and _ANNOUNCEMENT.match(text))
                ),
            )

    def _nearness(self, matched: Mapping[int, Sequence[tuple[int, int, float]]]) -> list[float]:
        """For each round, from 0 to 1, how near it is to the best of what matched. Later ones may overturn that."""
        near = [0.0] * (len(self._prompts) + 1)
        for number, stretches in matched.items():
            near[self._round(number)] = max(
                near[self._round(number)], *(math.exp(odds / _ODDS_SCALE) for *_, odds in stretches)
            )
        near = [each / max(near) for each in near] if any(near) else [*near[1:], 1]
        for number in range(1, len(near)):
            near[number] = max(near[number], near[number - 1] * _A_ROUND_LATER)
        for number in reversed(range(len(near) - 1)):
            near[number] = max(near[number], near[number + 1] * _A_ROUND_EARLIER)
        smallness = min(_WHOLE_CHARS / (sum(len(turn.text) for turn in self._turns) or 1), 1) ** 2
        return [max(each * max(_WHEN_LONG, smallness), smallness * 0.7) for each in near]

    def _part_played(self, turn: int) -> float:
        _, role, text, *_ = self._turns[turn]
        if role != "USER":
            return _REPLY if self._reply_to(turn) == turn else _NARRATION
        return _PASTED if len(text) > _PASTED_CHARS else _USER if self._is_typed(turn) else 0

    def _with_needs(self, turn: int, piece: int) -> set[_Place]:
        needs = {(turn, piece)}
        if self._turns[turn].role == "DOCUMENT":
            needs.add((turn, 0))
        elif self._turns[turn].role == "USER":
            needs |= self._opening(turn) | (self._proposal(turn) if self._answers(turn) else self._outcome(turn))
        else:
            asked = self._prompts[: self._round(turn)][-1:]
            needs.update(*(self._opening(each) for each in asked if self._is_typed(each)))
            if self._answers(turn + 1):
                needs |= self._opening(turn + 1) | self._proposal(turn + 1)
        if always := self._wanted.always:
            needs |= {
                (0, n) for n, each in enumerate(self._pieces(0)) if always[0] < each.end and each.start < always[1]
            }
        for number, place in list(needs):
            while (under := self._pieces(number)[place].under) is not None:
                needs.add((number, place := under))
        return {each for each in needs if not self._is_withheld(*each)}

    def _answers(self, turn: int) -> bool:
        if turn not in self._prompts or turn == 0 or turn - 1 in self._prompts:
            return False
        text, before = self._turns[turn].text, self._turns[turn - 1].text
        return opens_with_an_answer(text) or (len(text) < _SHORT_ANSWER_CHARS and proposes(before[-_NARRATION_CHARS:]))

    def _opening(self, turn: int) -> set[_Place]:
        """All of a short turn. Of a longer one, as much as it takes to get past "No." or "Almost."."""
        most_chars = _SHORT_ANSWER_CHARS if len(self._turns[turn].text) <= _SHORT_ANSWER_CHARS else 80
        pieces = self._pieces(turn)
        return {(turn, place) for place, piece in enumerate(pieces[:4]) if not place or piece.start < most_chars}

    def _outcome(self, prompt: int) -> set[_Place]:
        """A request alone does not say what became of it."""
        reply = self._reply_to(prompt)
        if self._answers(reply + 1):
            return self._opening(reply + 1) | self._proposal(reply + 1)
        return set() if reply == prompt else self._opening(reply)

    def _proposal(self, answer: int) -> set[_Place]:
        turn = answer - 1
        pieces = self._pieces(turn)
        prose = [place for place, piece in enumerate(pieces) if not piece.is_code]
        offers = [place for place in prose if proposes(self._text(turn, place))][-2:] or prose[-1:]
        if picks_from_a_list(self._turns[answer].text):
            offers += [place for place in prose if pieces[place].opens_an_option][-_MOST_OPTIONS:] or prose[-4:]
        return {(turn, place) for place in offers}

    def _round(self, turn: int) -> int:
        return bisect_right(self._prompts, turn)

    def _reply_to(self, turn: int) -> int:
        following = self._round(turn)
        return (self._prompts[following] if following < len(self._prompts) else len(self._turns)) - 1

    def _is_typed(self, turn: int) -> bool:
        """The user's own words about something: neither "go on" nor pasted output."""
        text = self._turns[turn].text
        return len(text) <= _PASTED_CHARS and bool(subject_terms(text))

    def _share(self, text: str) -> float:
        """Making terms is slow, and most pieces plainly have none of the prompt's."""
        if text.isascii() and not self._beginnings.search(text.lower()):
            return 0
        return sum(self._shares.get(term, 0) for term in set(terms(text)))

    def _pieces(self, turn: int) -> list[Piece]:
        if turn not in self._cut:
            self._cut[turn] = pieces_of(self._turns[turn].text)
        return self._cut[turn]

    def _text(self, turn: int, piece: int) -> str:
        own = self._pieces(turn)[piece]
        return self._turns[turn].text[own.start : own.end]

    def _is_withheld(self, turn: int, piece: int) -> bool:
        own, withheld = self._pieces(turn)[piece], self._turns[turn].withheld
        return bool(withheld) and any(start < own.end and own.start < end for start, end in withheld)
