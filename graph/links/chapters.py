"""The chapters of a story: choosing the most telling, and what each quotes."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...extractors.exchanges.pieces import pieces_of
from ...extractors.exchanges.words import subject_terms
from ...extractors.sources.entries import SOME_SUBAGENT
from ...extractors.summaries.wording import shortened
from ...schema.kinds import Role
from ...schema.rows import ExchangeRow, FactRow
from ..queries.exchanges import HELD
from ..queries.view import View
from ..store.database import Row
from .troubles import Trouble

_QUOTE_CHARS, _READ_CHARS = 300, 6_000
_MOST_SENTENCES = 2
_FEWEST_TERMS_OF_A_REQUEST = 3
_GIVES_A_REASON = re.compile(
    r"(?i)\b(?:because|since|so that|, so|otherwise|instead|rather than|to avoid|reason|cause)\b"
)
_LEADS_IN = re.compile(r"^(?:Now )?(?:[Ll]et me|[Ll]et['’]s|I['’]ll)\b|:\W*$")
_REVERTS = re.compile(r"This reverts commit \w+\.?")
_TURNS = f"""
MATCH (x:Exchange {{id: id}}) RETURN id, COLLECT {{
  MATCH (x)-[held:HOLDS]->(o) WHERE o.role <> 'TOOL' AND {HELD} AND NOT 'summary' IN coalesce(o.tags, [])
    AND coalesce(o.author, '') <> '{SOME_SUBAGENT}'
  WITH o ORDER BY o.at, o.position, o.id RETURN o {{.id, .role, .at, text: left(o.text, {_READ_CHARS})}}
}} AS found
"""
_COMMITS = "MATCH (x:Exchange {project: $project, commit: id}) RETURN id, properties(x) AS found"

# Whether a sentence is on the story's subject.
IsOnIt = Callable[[str], bool]


class Quote(NamedTuple):
    role: str
    text: str
    observation_id: str


@dataclass
class Chapter:
    at: int
    why: str
    # None for a fact that was given with no conversation around it.
    exchange: ExchangeRow | None = None
    facts: list[FactRow] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)
    reverted_by: ExchangeRow | None = None
    weight: float = 0
    revert: str | None = None


def most_telling(view: View, chapters: Sequence[Chapter], first: int, is_on_it: IsOnIt) -> list[Chapter]:
    """The `first` weightiest, oldest first, with their quotes and reverts."""
    kept = {id(each) for each in sorted(chapters, key=lambda each: (-each.weight, -each.at))[:first]}
    found = sorted((each for each in chapters if id(each) in kept), key=lambda each: each.at)
    turns = turns_of(view, [each.exchange["id"] for each in found if each.exchange])
    undoing = view.by_id([each.revert for each in found if each.revert], _COMMITS)
    for chapter in found:
        chapter.reverted_by = undoing.get(chapter.revert or "")
        if chapter.exchange:
            chapter.quotes = _quotes(chapter, turns.get(chapter.exchange["id"], []), is_on_it)
    return found


def taken_back(view: View, chapters: Sequence[Chapter]) -> list[Chapter]:
    """Those that were reverted, or whose facts were replaced or ended."""

    def is_over(fact: FactRow) -> bool:
        return fact["valid_to"] <= view.valid_at or fact["recorded_to"] <= view.known_at

    return [each for each in chapters if each.revert or any(map(is_over, each.facts))]


def turns_of(view: View, exchange_ids: Sequence[str]) -> dict[str, list[Row]]:
    """What was said in each, in order."""
    return view.by_id(exchange_ids, _TURNS)


def sentences_of(turn: Row) -> list[str]:
    return [turn["text"][piece.start : piece.end] for piece in pieces_of(turn["text"]) if not piece.is_code]


def _quotes(chapter: Chapter, turns: Sequence[Row], is_on_it: IsOnIt) -> list[Quote]:
    """What was asked and what came of it, or what a commit or a record gives as its reason."""
    if turns and turns[0]["role"] == Role.DOCUMENT:
        title, _, body = turns[0]["text"].partition("\n")
        body = _REVERTS.sub("", body.rpartition("\n\nCommit ")[0] if "commit" in (chapter.exchange or ()) else body)
        unwrapped = turns[0] | {"text": re.sub(r"(?<=\S)\n(?=[^\s*-])", " ", body)}
        return [_quote(turns[0], title.lstrip("# ")), *_telling([unwrapped], is_on_it, chapter.facts)]
    prompts = [turn for turn in turns if turn["role"] == Role.USER]
    before = [turn for turn in prompts if turn["at"] <= chapter.at]
    end = min((turn["at"] for turn in prompts if turn["at"] > chapter.at), default=math.inf)
    # "Yes, do that" is no request.
    requests = [turn for turn in before if len(subject_terms(turn["text"])) >= _FEWEST_TERMS_OF_A_REQUEST] or before
    start = requests[-1]["at"] if requests else -math.inf
    replies = [turn for turn in turns if turn["role"] == Role.ASSISTANT and start <= turn["at"] < end]
    # A proposal is not shown without the answer that made it a fact.
    agreed = [fact["text"] for fact in chapter.facts if fact["said_at"] == end]
    answers = [turn for turn in prompts if turn["at"] == end and any(text not in turn["text"] for text in agreed)]
    asked, answered = ([_quote(turn, turn["text"]) for turn in each[-1:]] for each in (requests, answers))
    return [*asked, *_telling(replies[::-1], is_on_it, chapter.facts), *answered]


def _telling(turns: Sequence[Row], is_on_it: IsOnIt, facts: Sequence[FactRow]) -> list[Quote]:
    """The sentences that are on it or give a reason. Failing those, the opening of the first turn."""
    known = [fact["text"][-40:].rstrip(".") for fact in facts]
    weighed = []
    for turn in turns:
        for place, text in enumerate(sentences_of(turn)):
            if len(subject_terms(text)) <= _FEWEST_TERMS_OF_A_REQUEST or _LEADS_IN.search(text) or text.startswith("|"):
                continue
            if not any(each in text for each in known) and not any(text in fact["text"] for fact in facts):
                weight = 2 * is_on_it(text) + bool(_GIVES_A_REASON.search(text))
                opens = (turn is turns[0]) * (1 + (place == 0)) / 2
                weighed.append((weight + opens, turn["at"], place, _quote(turn, text)))
    # Where any sentence is on it, the reasons that others give are mostly for something else.
    least = 2 if any(each[0] >= 2 for each in weighed) else 1
    best = sorted((each for each in weighed if each[0] >= least), key=lambda each: -each[0])[:_MOST_SENTENCES]
    return [quote for *_, quote in sorted(best, key=lambda each: each[1:3])]


def _quote(turn: Row, text: str) -> Quote:
    plain = re.sub(r"\[([^\]\n]+)\]\([^)\s]+\)", r"\1", text).replace("**", "").lstrip("-* ")
    plain = re.sub(r"(?m)^#{1,6} +", "", plain)
    return Quote(turn["role"], shortened(" ".join(plain.split()), _QUOTE_CHARS), turn["id"])
