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


def offers(ask: Ask, view: View) -> list[Offer]:
    facts = newest_facts(view, list(_HEADINGS_AND_SHARES), _CANDIDATES_OF_A_KIND)
    return _offers(ask, facts, strengths(ask.runtime.home, view, facts))


def _offers(ask: Ask, facts: Sequence[Row], strength: Mapping[str, float]) -> list[Offer]:
    def standing(fact: Row) -> tuple[int, float, int]:
        return fact.get("trust", Trust.USER), strength.get(fact["id"], 1), fact["valid_from"]

    lasting = sorted((fact for fact in facts if fact.get("tier") != Tier.WORKING), key=standing, reverse=True)
    return [
        Offer([ask.fact_item(heading, fact) for fact in lasting if fact["kind"] == kind], share)
        for kind, (heading, share) in _HEADINGS_AND_SHARES.items()
    ]
