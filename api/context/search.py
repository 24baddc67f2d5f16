"""Context for a question, or for a file that the agent has just opened."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...graph.database import Row
from ...graph.queries.briefing import facts_about, facts_by_id
from ...graph.queries.provenance import replaced
from ...graph.recall.answer import Answer, answer
from ...graph.recall.hits import Hit
from ...graph.recall.question import Question
from ...graph.recall.scope import RecallFilter
from ...schema.kinds import FactKind, Lane, Role
from ...schema.names import entity_key
from .ask import Ask, names_any
from .items import Item, Offer
from .relevance import relevant

_FACTS = "Current facts"
_PASSAGES = "Said earlier, and possibly out of date"
_HITS = 30
_PREDECESSORS = 5
_FILE_FACTS = 20


def query_offers(ask: Ask, query: str) -> tuple[list[Offer], bool]:
    """The offers, and whether they came from the fallback."""
    found = _recall(ask, query)
    hits = relevant(query, found.hits)
    facts = [hit.fact for hit in hits if hit.fact]
    passages = [hit for hit in hits if not hit.outdated and hit.observation and hit.id == hit.observation["id"]]
    # What people and agents said comes before what tools printed.
    passages.sort(key=lambda hit: (hit.observation or {})["role"] == Role.TOOL)
    if hits and not found.degraded:
        # Who asks in the words of a retired fact is told what replaced it.
        if successors := sorted({successor for hit in hits for successor in hit.successors}):
            facts += facts_by_id(found.view, successors)
        passages = _without_echoes(found, passages, facts)
    return [
        Offer([ask.fact_item(_FACTS, fact) for fact in facts], 0.25),
        Offer([item for hit in passages if (item := _passage_item(ask, hit))]),
    ], found.degraded


def file_offers(ask: Ask, path: str) -> tuple[list[Offer], bool]:
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".")][-8:]
    if not parts:
        return [], False
    tails = ["/".join(parts[start:]) for start in range(len(parts))]
    found = _recall(ask, parts[-1], kinds=tuple(FactKind), lanes=(Lane.TEXT,))
    # `a/util.py` in a fact is not `b/util.py`, but a bare `util.py` may be either.
    named = re.compile(rf"(?<![\w/\\.-])(?:\./)?(?:{'|'.join(map(re.escape, tails))})(?![\w-])", re.IGNORECASE)
    facts = [hit.fact for hit in found.hits if hit.fact and named.search(hit.fact["text"])]
    if not found.degraded:
        facts += facts_about(found.view, [entity_key(tail) for tail in tails], _FILE_FACTS)
    return [Offer([ask.fact_item("About this file", fact) for fact in facts])], found.degraded


def _recall(ask: Ask, text: str, kinds: Sequence[str] | None = None, lanes: Sequence[Lane] = tuple(Lane)) -> Answer:
    wanted = RecallFilter(kinds=kinds)
    question = Question(ask.project, text, ask.also, _HITS, ask.valid_at, ask.known_at, wanted, lanes, ask.runtime.zone)
    return answer(ask.runtime.backend, replace(question, all_cosines=True))


def _without_echoes(found: Answer, passages: list[Hit], facts: Sequence[Row]) -> list[Hit]:
    """Leaves out what was said about a replaced value before its replacement, such as the agent's "MySQL it is"."""
    if not facts or not passages:
        return passages
    predecessors = replaced(found.view, sorted({fact["id"] for fact in facts}), _PREDECESSORS)
    return [
        hit
        for hit in passages
        if hit.fact
        or not any(
            (hit.observation or {})["at"] <= fact["said_at"] and names_any(hit.text, predecessors[fact["id"]])
            for fact in facts
        )
    ]


def _passage_item(ask: Ask, hit: Hit) -> Item | None:
    """None if it says little more than the fact that was drawn from it."""
    assert hit.observation is not None
    if hit.fact and len(hit.text) < 1.5 * len(hit.fact["text"]):
        return None
    return ask.observation_item(_PASSAGES, hit.observation, hit.text)
