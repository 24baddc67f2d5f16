"""The facts that hold for any task: what a person stated, decision records, and what was confirmed or recurs."""

import math
from collections.abc import Mapping, Sequence

from ...extractors.summaries.settled import settled_sentences
from ...extractors.summaries.standalone import is_finished, is_news_of_a_commit
from ...extractors.terms import terms
from ...schema.kinds import FactKind
from ...schema.rows import FactRow
from ..links.stale import with_staleness
from ..queries.briefing import candidate_facts, texts_found_by
from ..queries.conflicts import with_later_words
from ..queries.material import LEAST_CONFIDENCE
from ..queries.view import View
from ..upkeep.lives import strengths
from .ask import Ask
from .items import Item, Offer
from .merit import INSTRUCTIONS, KNOWN_ELSEWHERE, Merit, merit_of, without_repeats
from .shelf import Shelf

_STATED = {
    FactKind.RULE: ("Rules", 0.25),
    FactKind.PREFERENCE: ("Preferences", 0.15),
    FactKind.DECISION: ("Decisions", 0.25),
    FactKind.LESSON: ("Lessons", 0.1),
    FactKind.FACT: ("Facts", 0.1),
}
_CANDIDATES = 100
_INSTRUCTIONS = 500
# Neither may fill a brief that has room to spare: the rest is found when a prompt bears on it.
_MOST_RECORDS = 8
_MOST_BORNE_OUT = 4
_RECORD_CHARS = 280


def fact_offers(ask: Ask, view: View) -> list[Offer]:
    found = candidate_facts(view, list(_STATED), KNOWN_ELSEWHERE, LEAST_CONFIDENCE, _CANDIDATES)
    facts = [fact | {"merit": merit} for fact in found if (merit := merit_of(fact))]
    facts = [fact for fact in with_staleness(view, facts) if not fact.get("outdated")]
    may_repeat = any(fact["merit"] < Merit.GIVEN for fact in facts)
    facts = without_repeats(facts, texts_found_by(view, INSTRUCTIONS, _INSTRUCTIONS) if may_repeat else ())
    return _offers(ask, with_later_words(view, facts), strengths(ask.backend.home, view, facts))


def offline_fact_offers(ask: Ask) -> list[Offer]:
    """The fallback knows only a fact's first statement, so what was briefed before keeps its place."""
    briefed = {item.id for item in Shelf(ask.backend.home).items(ask.project) if item.section == "facts"}
    facts = []
    for fact in ask.offline_facts:
        # Nor does it know how long the message was.
        chars = 0 if fact["id"] in briefed else math.inf
        saying = {**fact, "extracted": fact.get("confidence") is not None, "message_chars": chars}
        merit = merit_of(fact | {"sayings": [saying], "confirmed": False})
        if merit := merit or (Merit.BORNE_OUT if fact["id"] in briefed else Merit.NONE):
            facts.append(fact | {"merit": merit})
    instructions = [fact["text"] for fact in ask.offline_facts if fact.get("rule") == INSTRUCTIONS]
    return _offers(ask, without_repeats(facts, instructions), {})


def _offers(ask: Ask, facts: Sequence[FactRow], strength: Mapping[str, float]) -> list[Offer]:
    def standing(fact: FactRow) -> tuple[int, float, int]:
        return fact["merit"], strength.get(fact["id"], 1), fact["valid_from"]

    # Whether a commit is pushed or merged changes outside any session, and git can be asked.
    facts = [fact for fact in facts if not (fact["kind"] == FactKind.FACT and is_news_of_a_commit(fact["text"]))]
    best = sorted(facts, key=standing, reverse=True)
    stated = [fact for fact in best if fact["merit"] >= Merit.SAID]
    records = [fact for fact in best if fact["merit"] == Merit.RECORDED][:_MOST_RECORDS]
    borne_out = [fact for fact in best if fact["merit"] == Merit.BORNE_OUT][:_MOST_BORNE_OUT]
    return [
        *(
            Offer([ask.fact_item(heading, fact) for fact in stated if fact["kind"] == kind][:_CANDIDATES], share)
            for kind, (heading, share) in _STATED.items()
        ),
        Offer([_record_item(ask, fact) for fact in records], 0.15),
        Offer([ask.fact_item("Confirmed or recurring", fact) for fact in borne_out], 0),
    ]


def _record_item(ask: Ask, fact: FactRow) -> Item:
    text = _gist(fact["value"], fact["text"]) if fact.get("value") else fact["text"]
    return ask.fact_item("Decision records", fact | {"text": text, "reason": ""})


def _gist(title: str, text: str) -> str:
    """The title, and the decision or its first sentence where that is whole and says more."""
    lead = f"{title.rstrip('.')}: "
    decision = text.removeprefix(lead)
    if len(text) > _RECORD_CHARS:
        # One that opens a list may name a rejected option.
        opening = (each.text for each in settled_sentences(decision) if each.start == 0)
        decision = next((text for text in opening if ":" not in text), "")
    says_more = set(terms(decision)) - set(terms(title))
    return lead + decision if says_more and is_finished(decision) and len(lead + decision) <= _RECORD_CHARS else title
