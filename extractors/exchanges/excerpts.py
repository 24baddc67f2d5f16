"""Choosing what to quote of some exchanges: their own sentences, in order, within a budget.

Each piece has a worth, and the worthiest are taken first, each together with what it cannot be understood without. So
a proposal never comes without its answer, nor a "yes" without what it answers.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from ..terms import terms
from ..tokens import count_tokens
from .pieces import Piece, pieces_of
from .words import opens_with_an_answer, picks_from_a_list, proposes, subject_terms

_GAP = " … "
_LEAST_WORTH = 0.1
# An exchange is not begun for less, which keeps out scraps.
_LEAST_WORTH_TO_BEGIN = 0.2
# Of a passage's fit, each of its pieces gets this much, and more for the prompt's words in it or beside it.
_IN_A_MATCH = 0.4
_BESIDE_THE_WORDS = 0.5
_OPENS_ITS_TURN = 0.1
# A prompt that matches is mostly the question, so its reply matches with it.
_TO_THE_REPLY = 0.9
# What the rest of an exchange is worth, by the part that it played, and for each round away from a match.
_USER, _PASTED, _REPLY, _NARRATION = 0.9, 0.3, 0.7, 0.2
_A_ROUND_LATER, _A_ROUND_EARLIER = 0.7, 0.5
_CODE = 0.5
_MATCHED_NARRATION = 0.5
# An exchange of up to this size is worth telling whole.
_WHOLE_CHARS = 7_000
_NARRATION_CHARS = 400
_PASTED_CHARS = 800
_REPLY_CHARS = 1_500
_SHORT_ANSWER_CHARS = 200
_MOST_OPTIONS = 5


class Turn(NamedTuple):
    id: str
    # USER, ASSISTANT or DOCUMENT.
    role: str
    text: str
    # Stretches that no longer hold, which are never quoted.
    withheld: Sequence[tuple[int, int]] = ()


class Wanted(NamedTuple):
    """An exchange to quote from."""

    turns: Sequence[Turn]
    # From 0 to 1: how much it matters as a whole, apart from what matched in it.
    weight: float
    # A turn's id, a stretch of its text, and from 0 to 1 how well that matched. With none, the last round leads.
    matched: Sequence[tuple[str, int, int, float]] = ()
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
    offered = [(worth, reading, place) for reading in readings for worth, place in reading.worths()]
    for worth, reading, place in sorted(offered, key=lambda each: -each[0]):
        if worth < _LEAST_WORTH or budget < 10:
            break
        if reading.taken or worth >= _LEAST_WORTH_TO_BEGIN:
            budget -= reading.take(place, budget, cost)
    return [list(reading.quotes()) for reading in readings]


class _Reading:
    """Turns are cut into pieces only when they are looked at, since an exchange can be very long.

    A round is a prompt with all that follows it, and its reply is the last of that.
    """

    def __init__(self, wanted: Wanted, rarity: Mapping[str, float]) -> None:
        self._wanted, self._turns = wanted, wanted.turns
        total = sum(rarity.values()) or 1
        self._shares = {term: weight / total for term, weight in rarity.items()}
        self._prompts = [number for number, turn in enumerate(self._turns) if turn.role == "USER"]
        self._cut: dict[int, list[Piece]] = {}
        self._prices: dict[_Place, int] = {}
        self.taken: set[_Place] = set()

    def worths(self) -> Iterator[tuple[float, _Place]]:
        matched = self._matched()
        nearness = self._nearness(matched)
        for number, turn in enumerate(self._turns):
            own = self._wanted.weight * nearness[self._round(number)] * self._part_played(number)
            stretches = matched.get(number, [])
            if own < _LEAST_WORTH and not stretches:
                continue
            pieces = self._pieces(number)
            fits = [max((fit for a, b, fit in stretches if a < p.end and p.start < b), default=0) for p in pieces]
            shares = [
                self._share(turn.text[p.start : p.end]) if fit else 0 for p, fit in zip(pieces, fits, strict=True)
            ]
            for place, piece in enumerate(pieces):
                beside = max(shares[max(place - 1, 0) : place + 2])
                words = (1 - _BESIDE_THE_WORDS) * shares[place] + _BESIDE_THE_WORDS * beside
                worth = fits[place] * (_IN_A_MATCH + words + _OPENS_ITS_TURN * (place < 2))
                worth += own * min(_REPLY_CHARS / piece.end, 1)
                if not self._is_withheld(number, place):
                    yield worth * (_CODE if piece.is_code else 1), (number, place)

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
        for turn_id, start, end, fit in self._wanted.matched:
            if (number := numbers.get(turn_id)) is not None:
                own = fit * (_MATCHED_NARRATION if self._is_narration(number) else 1)
                matched.setdefault(number, []).append((start, end, own))
                if (reply := self._reply_to(number)) != number:
                    matched.setdefault(reply, []).append((0, _REPLY_CHARS, fit * _TO_THE_REPLY))
        return matched

    def _nearness(self, matched: Mapping[int, Sequence[tuple[int, int, float]]]) -> list[float]:
        """For each round, from 0 to 1, how near it is to the best of what matched. Later ones may overturn that."""
        near = [0.0] * (len(self._prompts) + 1)
        for number, stretches in matched.items():
            near[self._round(number)] = max(near[self._round(number)], *(fit for _, _, fit in stretches))
        near = [each / max(near) for each in near] if any(near) else [*near[1:], 1]
        for number in range(1, len(near)):
            near[number] = max(near[number], near[number - 1] * _A_ROUND_LATER)
        for number in reversed(range(len(near) - 1)):
            near[number] = max(near[number], near[number + 1] * _A_ROUND_EARLIER)
        smallness = min(_WHOLE_CHARS / (sum(len(turn.text) for turn in self._turns) or 1), 1) ** 2
        return [max(each * (0.5 + smallness / 2), smallness * 0.7) for each in near]

    def _part_played(self, turn: int) -> float:
        _, role, text, _ = self._turns[turn]
        if role != "USER":
            return _REPLY if self._reply_to(turn) == turn else _NARRATION
        return _PASTED if len(text) > _PASTED_CHARS else _USER if self._says_something(turn) else 0

    def _with_needs(self, turn: int, piece: int) -> set[_Place]:
        needs = {(turn, piece)}
        if self._turns[turn].role != "ASSISTANT":
            needs |= self._opening(turn) | (self._proposal(turn) if self._answers(turn) else set())
        else:
            asked = self._prompts[: self._round(turn)][-1:]
            needs.update(*(self._opening(each) for each in asked if self._says_something(each)))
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

    def _proposal(self, answer: int) -> set[_Place]:
        turn = answer - 1
        pieces = self._pieces(turn)
        prose = [place for place, piece in enumerate(pieces) if not piece.is_code]
        offers = [place for place in prose[-8:] if proposes(self._text(turn, place))][-2:] or prose[-1:]
        if picks_from_a_list(self._turns[answer].text):
            offers += [place for place in prose if pieces[place].opens_an_option][-_MOST_OPTIONS:] or prose[-4:]
        return {(turn, place) for place in offers}

    def _round(self, turn: int) -> int:
        return bisect_right(self._prompts, turn)

    def _reply_to(self, turn: int) -> int:
        return [*self._prompts, len(self._turns)][self._round(turn)] - 1

    def _is_narration(self, turn: int) -> bool:
        _, role, text, _ = self._turns[turn]
        return role == "ASSISTANT" and len(text) < _NARRATION_CHARS and self._reply_to(turn) != turn

    def _says_something(self, turn: int) -> bool:
        return bool(subject_terms(self._turns[turn].text[:_SHORT_ANSWER_CHARS]))

    def _share(self, text: str) -> float:
        return sum(self._shares.get(term, 0) for term in set(terms(text)))

    def _pieces(self, turn: int) -> list[Piece]:
        if turn not in self._cut:
            self._cut[turn] = pieces_of(self._turns[turn].text)
        return self._cut[turn]

    def _text(self, turn: int, piece: int) -> str:
        own = self._pieces(turn)[piece]
        return self._turns[turn].text[own.start : own.end]

    def _is_withheld(self, turn: int, piece: int) -> bool:
        own = self._pieces(turn)[piece]
        return any(start < own.end and own.start < end for start, end in self._turns[turn].withheld)
