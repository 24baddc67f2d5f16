"""What is worth knowing before working on an entity or a set of files."""

from collections.abc import Sequence
from itertools import zip_longest

from ...extractors.summaries.patterns import PatternKind
from ...extractors.summaries.salience import telling_terms
from ...extractors.summaries.wording import shortened
from ...graph.queries.briefing import facts_about
from ...graph.queries.entities import mentioning, resolve
from ...graph.queries.provenance import outdated
from ...graph.queries.view import View
from ...graph.upkeep.habits import patterns
from ...graph.upkeep.timeline import account_of, visits
from .ask import Ask
from .items import Item, Offer
from .search import file_offers

_FACTS = 30
_MENTIONS = 30
_VISITS = 5
_EXCERPT_CHARS = 300


def prefetch_offers(ask: Ask, entity: str | None, files: Sequence[str]) -> list[Offer]:
    view = ask.view()
    offers = [] if entity is None else _about_entity(ask, view, entity)
    facts = [[item for offer in file_offers(ask, path)[0] for item in offer.items] for path in files]
    histories = [_history(ask, view, path) for path in files]
    return [
        Offer(_in_turns(facts), 0.3),
        Offer(_companions(view, files), 0.1),
        Offer(_in_turns(histories), 0.2),
        *offers,
    ]


def _in_turns(lists: Sequence[Sequence[Item]]) -> list[Item]:
    return [item for row in zip_longest(*lists) for item in row if item]


def _about_entity(ask: Ask, view: View, name: str) -> list[Offer]:
    (found,) = resolve(view, [name])
    facts = facts_about(view, [each["key"] for each in found], _FACTS)
    named = [row for rows in mentioning(view, [each["id"] for each in found], _MENTIONS).values() for row in rows]
    stale = outdated(view, [row["id"] for row in named])
    said = [
        ask.observation_item("Said earlier, and possibly out of date", row, _excerpt(row["text"], name))
        for row in named
        if row["role"] != "TOOL" and not stale.get(row["id"]) and "expires_at" not in row
    ]
    return [Offer([ask.fact_item("Current facts", fact) for fact in facts], 0.3), Offer(said, 0.1)]


def _excerpt(text: str, name: str) -> str:
    wanted = telling_terms(name)
    lines = (line for line in text.split("\n") if wanted <= telling_terms(line))
    return shortened(next(filter(str.strip, lines), text), _EXCERPT_CHARS)


def _history(ask: Ask, view: View, path: str) -> list[Item]:
    changing = [visit for visit in visits(view, path) if visit.changes][:_VISITS]
    return [
        Item("Earlier changes", f"{path}: {account}", (ask.day(visit.turns[-1].at),), visit.turns[-1].id)
        for visit in changing
        if (account := account_of(view, visit))
    ]


def _companions(view: View, files: Sequence[str]) -> list[Item]:
    return [
        Item("Changed together", pattern.text, (f"{pattern.sessions} sessions",))
        for pattern in (patterns(view) if files else ())
        if pattern.kind == PatternKind.FILES and any(name in files for name in pattern.names)
    ]
