"""Context for a question, or for a file that the agent has just opened."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...graph.queries.briefing import facts_about
from ...graph.recall.answer import Answer, answer
from ...graph.recall.question import Question
from ...graph.recall.scope import RecallFilter
from ...schema.kinds import FactKind, Lane
from ...schema.names import entity_key
from .ask import Ask
from .items import Offer

_FACTS = "Current facts"
_PASSAGES = "Said earlier, and possibly out of date"
_HITS = 30
_PREDECESSORS = 5
_FILE_FACTS = 20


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
