"""From what was selected to the text that an agent gets: facts, then excerpts, the latest word first."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import tzinfo
from typing import NamedTuple

from ...extractors.exchanges.bearing import Bearing
from ...extractors.exchanges.excerpts import Quote, Stretch, Turn, Wanted, excerpts
from ...extractors.exchanges.words import subject_terms
from ...extractors.fence import CLOSING, OPENING, host_length, wrap
from ...extractors.sources.entries import SOME_SUBAGENT
from ...extractors.tokens import count_tokens
from ...schema.found_by import AGREEMENT, WITH_ANSWER
from ...schema.kinds import ExchangeKind
from ...schema.rows import FactRow
from ...schema.times import DAY
from ..queries.material import DOCUMENT, Reader, Said, Source
from .lines import day, fact_parts, one_line, project_note

_FACTS = "Current facts"
_OUTDATED, _REVERTED = "may be outdated", "outdated, since reverted"
_FEWEST_TERMS_TO_OVERTURN = 8
_FOCUSED_CHARS = 10_000
_LISTED_FILES = 3
_STATUS = re.compile(r"(?im)^\W*status\b\W*\w.*")


class Chosen(NamedTuple):
    source: Source
    # As in `Wanted`.
    weight: float
    matched: Sequence[Stretch] = ()
    # Whether it is about the subject, and does not merely touch on it.
    is_central: bool = True


class Selection(NamedTuple):
    facts: Sequence[FactRow] = ()
    chosen: Sequence[Chosen] = ()
    rarity: Mapping[str, float] = {}
    # Of the budget, when there are excerpts too.
    facts_share: float = 0.25
    # For explaining: what was weighed, the score that the best had to reach, and what else decided.
    candidates: Sequence[Bearing] = ()
    bar: float = -math.inf
    notes: Sequence[str] = ()


class Excerpt(NamedTuple):
    source: Source
    heading: str
    quotes: Sequence[Quote]
    lines: Sequence[str]


class Told(NamedTuple):
    text: str
    facts: Sequence[FactRow]
    excerpts: Sequence[Excerpt]
    # The facts that have no line, because an excerpt says them.
    within_excerpts: Sequence[FactRow] = ()

    @property
    def ids(self) -> list[str]:
        return [*(fact["id"] for fact in self.facts), *(each.source.shown_id for each in self.excerpts)]


def marks_of(told: Told, is_whole: bool) -> list[str]:
    """What `Reader.told` takes back. Unless the telling `is_whole`, the rest of its sources may still be told."""
    quotes = [quote for excerpt in told.excerpts for quote in excerpt.quotes]
    stretches = [f"{quote.turn.id}:{start}:{end}" for quote in quotes for start, end in quote.spans]
    sources = [each.source.id for each in told.excerpts]
    facts = [fact["id"] for fact in (*told.facts, *told.within_excerpts)]
    uncut = {quote.turn.id for quote in quotes if quote.text.split() == quote.turn.text.split()}
    turns = [_turn_mark(turn.at) for each in told.excerpts for turn in each.source.turns if turn.id in uncut]
    return [*facts, *(sources if is_whole else stretches), *turns]


def _turn_mark(said_at: int) -> str:
    """By its time, which is all that a fact's row says of the turn that it was drawn from."""
    return f"turn@{said_at}"


def _is_new(fact: FactRow, reader: Reader) -> bool:
    was_quoted = fact.get("rule") and fact.get("session") and _turn_mark(fact["said_at"]) in reader.told
    return fact["id"] not in reader.told and not was_quoted


def tell(
    selection: Selection, reader: Reader, zone: tzinfo | None, budget_tokens: int, max_chars: int | None = None
) -> Told:
    room = budget_tokens - count_tokens(OPENING + CLOSING)
    while True:
        told = _within(selection, reader, zone, room)
        fits = count_tokens(told.text) <= budget_tokens and (max_chars is None or host_length(told.text) <= max_chars)
        if fits or not told.text:
            return told
        room = min(room, count_tokens(told.text)) * 9 // 10 - 10


def message_of(commit: Source) -> str:
    """Without the list of files that follows it."""
    text = commit.turns[0].text
    return text.rpartition("\n\nCommit ")[0] or text


def is_focused(source: Source) -> bool:
    """It is short enough to be about one thing. A longer one has drifted over several."""
    return sum(len(turn.text) for turn in source.turns) <= _FOCUSED_CHARS


def _within(selection: Selection, reader: Reader, zone: tzinfo | None, room: int) -> Told:
    chosen = [each for each in (_unseen(each, reader) for each in selection.chosen) if each.source.turns]
    # What was replaced in a long exchange is seldom what the prompt is about.
    central = (each.source for each in chosen if each.is_central and is_focused(each.source))
    successors = [fact for source in central for fact in source.successors]
    offered = {fact["id"]: fact for fact in (*selection.facts, *successors) if _is_new(fact, reader)}
    facts: list[FactRow] = []
    spent = count_tokens(_FACTS) + 2
    for fact in offered.values():
        cost = count_tokens(_fact_line(fact, reader, zone)) + 1
        if spent + cost <= room * (selection.facts_share if chosen and facts else 1):
            facts.append(fact)
            spent += cost

    wanted = [_wanted(each, chosen, selection.facts, reader, zone) for each in chosen]
    quoted = list(zip(chosen, excerpts(wanted, selection.rarity, room - spent * bool(facts)), strict=True))
    shown = [each for each, quotes in quoted if quotes]
    made = [_excerpt(each.source, quotes, _caveat(each, shown), reader, zone) for each, quotes in quoted if quotes]
    made.sort(key=lambda each: -each.source.at)
    # A fact that an excerpt has word for word would be said twice, or be called both current and outdated.
    said = " ".join(line for each in made for line in each.lines)
    quoted_facts = [fact for fact in offered.values() if fact.get("rule") and _own_words(fact) in said.lower()]
    facts = [fact for fact in facts if fact not in quoted_facts]
    lines = [f"{_FACTS}:", *(_fact_line(fact, reader, zone) for fact in facts)] if facts else []
    lines += [line for each in made for line in (f"{each.heading}:", *(f"- {line}" for line in each.lines))]
    return Told(wrap("\n".join(lines)), facts, made, quoted_facts)


def _own_words(fact: FactRow) -> str:
    return AGREEMENT.sub("", one_line(fact["text"])).partition(WITH_ANSWER)[0].rstrip(".").lower()


def _fact_line(fact: FactRow, reader: Reader, zone: tzinfo | None) -> str:
    text, notes = fact_parts(fact, zone, reader.project)
    return "- " + one_line(text, *notes, fact["id"])


def _unseen(chosen: Chosen, reader: Reader) -> Chosen:
    source = chosen.source
    turns = [turn for turn in source.turns if not reader.sees(source.session, turn.at)]
    if source.kind == ExchangeKind.COMMIT:
        turns = [turn._replace(text=message_of(source)) for turn in turns]
    return chosen._replace(source=source._replace(turns=turns))


def _wanted(
    chosen: Chosen, others: Sequence[Chosen], facts: Sequence[FactRow], reader: Reader, zone: tzinfo | None
) -> Wanted:
    source, matched = chosen.source, list(chosen.matched)
    turns = [
        Turn(turn.id, turn.role, turn.text, list(_withheld(turn, source, facts, reader)), turn.author == SOME_SUBAGENT)
        for turn in source.turns
    ]
    # A rejected record must not read as a decision.
    status = _STATUS.search(turns[0].text) if source.kind == ExchangeKind.DECISION_RECORD else None
    label = _label(source.turns[0], source, _caveat(chosen, others))
    costs = count_tokens(_heading(source, reader, zone)) + 2, count_tokens(label) + 3
    return Wanted(turns, chosen.weight, matched, *costs, always=status.span() if status else None)


def _withheld(turn: Said, source: Source, facts: Sequence[FactRow], reader: Reader) -> Iterator[tuple[int, int]]:
    """What was told before, retired statements, and echoes of them such as the agent's "MySQL it is"."""
    for mark in reader.told:
        if mark.startswith(turn.id) and len(span := mark.split(":")[1:]) == 2 and all(map(str.isdecimal, span)):
            yield int(span[0]), int(span[1])
    yield from ((span[0], span[1]) for span, _ in turn.retired if span)
    if not facts and not any(said.retired for said in source.turns):
        return
    replaced_at = min((fact["said_at"] for fact in source.successors), default=math.inf)
    stale = {name for said in source.turns if said.at <= turn.at < replaced_at for _, name in said.retired}
    stale.update(name for fact in facts if turn.at < fact["said_at"] for name in fact.get("replaced", ()))
    for name in filter(None, stale):
        yield from (found.span() for found in re.finditer(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", turn.text))


def _caveat(chosen: Chosen, others: Sequence[Chosen]) -> str | None:
    """Nothing here can tell whether a later word overturns an earlier one, so the reader is warned that it may."""
    source = chosen.source
    if source.reverted:
        return _REVERTED
    was_replaced = any(turn.retired for turn in source.turns) and not any(
        fact["said_at"] <= source.at and fact.get("session") == source.session for fact in source.successors
    )
    central = [other.source for other in others if other.is_central]
    is_overtaken = any(later.id in source.later for later in central) or (
        is_focused(source) and bool(source.later or any(_may_overturn(later, source) for later in central))
    )
    return _OUTDATED if was_replaced or is_overtaken else None


def _may_overturn(later: Source, earlier: Source) -> bool:
    if not later.is_in_force:
        return False
    if later.at <= earlier.at or later.kind == DOCUMENT or later.reverted or not is_focused(later):
        return False
    # Within a session the talk mostly just goes on. Where it comes back to a subject, the two are linked.
    if later.session is not None and later.session == earlier.session:
        return False
    # On the same day a commit carries out what was said.
    if later.kind == ExchangeKind.COMMIT != earlier.kind and later.at - earlier.at < DAY:
        return False
    said = " ".join(turn.text[:500] for turn in later.turns[:3])
    return len(set(subject_terms(said))) >= _FEWEST_TERMS_TO_OVERTURN


def _excerpt(
    source: Source, quotes: Sequence[Quote], caveat: str | None, reader: Reader, zone: tzinfo | None
) -> Excerpt:
    turns = {turn.id: turn for turn in source.turns}
    said = [(turns[quote.turn.id], one_line(quote.text)) for quote in quotes]
    if source.kind == ExchangeKind.COMMIT and said:
        # Its subject ends with no full stop, and would run into its body.
        turn, text = said[0]
        subject = " ".join(turn.text.partition("\n\n")[0].split())
        parts = (subject, text.removeprefix(subject).strip()) if text.startswith(subject) else (text,)
        said = [(turn, part) for part in parts if part]
    lines = [_label(turn, source, caveat) + text for turn, text in said]
    return Excerpt(source, _heading(source, reader, zone), quotes, lines)


def _label(turn: Said, source: Source, caveat: str | None) -> str:
    speaker = one_line(turn.author or ("user" if turn.role == "USER" else "agent")) if turn.role != "DOCUMENT" else ""
    label = f"{speaker} ({caveat})".lstrip() if caveat else speaker
    return f"{label}: " if label else ""


def _heading(source: Source, reader: Reader, zone: tzinfo | None) -> str:
    when, origin = day(source.at, zone), source.origin or ""
    scope = [*source.branch_notes, project_note(source.project, reader.project)]
    if source.kind == ExchangeKind.COMMIT:
        files = [*source.files[:_LISTED_FILES], *(["…"] if source.files[_LISTED_FILES:] else [])]
        return one_line(f"Commit {origin.removeprefix('git:')[:7]} of {when}", *files, *scope, source.id)
    # A transcript's path is long, and says less than its host's name.
    where = source.host if source.kind == ExchangeKind.CONVERSATION else origin[-60:] or source.host
    return one_line(f"{source.kind.replace('_', ' ').capitalize()} of {when}", where, *scope, source.shown_id)
