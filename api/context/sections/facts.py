"""The rules, preferences, decisions, lessons and other facts that hold."""

from collections.abc import Mapping, Sequence

from ....graph.database import Row
from ....graph.queries.briefing import newest_facts
from ....graph.queries.view import View
from ....graph.upkeep.lives import strengths
from ....schema.kinds import FactKind, Tier, Trust
from ..ask import Ask
from ..items import Offer

ORDER = 40

_HEADINGS_AND_SHARES = {
    FactKind.RULE: ("Rules", 0.2),
    FactKind.PREFERENCE: ("Preferences", 0.15),
    FactKind.DECISION: ("Decisions", 0.35),
    FactKind.LESSON: ("Lessons", 0.1),
    FactKind.FACT: ("Facts", 0.1),
}
_CANDIDATES_OF_A_KIND = 100
# Extraction gives less to passing remarks about code. Those are found when asked for.
_LEAST_CONFIDENCE = 0.55


def offers(ask: Ask, view: View) -> list[Offer]:
    facts = newest_facts(view, list(_HEADINGS_AND_SHARES), _CANDIDATES_OF_A_KIND)
    return _offers(ask, facts, strengths(ask.runtime.home, view, facts))


def offline_offers(ask: Ask) -> list[Offer]:
    return _offers(ask, ask.offline_facts, {})


def _offers(ask: Ask, facts: Sequence[Row], strength: Mapping[str, float]) -> list[Offer]:
    def standing(fact: Row) -> tuple[int, float, int]:
        return fact.get("trust", Trust.USER), strength.get(fact["id"], 1), fact["valid_from"]

    lasting = sorted(filter(_is_worth_briefing, facts), key=standing, reverse=True)
    return [
        Offer([ask.fact_item(heading, fact) for fact in lasting if fact["kind"] == kind][:_CANDIDATES_OF_A_KIND], share)
        for kind, (heading, share) in _HEADINGS_AND_SHARES.items()
    ]


def _is_worth_briefing(fact: Row) -> bool:
    confidence = fact.get("confidence")
    return fact.get("tier") != Tier.WORKING and (confidence is None or confidence >= _LEAST_CONFIDENCE)
