"""Everything that an agent which lost its context needs, within a budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...extractors.summaries.wording import shortened
from ...schema.branches import is_abandoned
from ...schema.errors import GraphUnavailable
from ...schema.times import DAY
from ..outbox.append import now
from ..queries import history
from ..queries.view import View
from ..store.database import Row
from ..work.offline import offline_ledger, offline_work
from ..work.queries.standing import open_work
from ..work.situation import Situation, Suggestion
from . import work_lines
from .ask import Ask
from .items import Item, Offer, choose

COMMITS = "Commits since"
SYNC = "Sync"

_LINE_CHARS = 200
_WITHOUT_CHECKPOINT = 7 * DAY
_STEPS = 30
_CHANGES = 10
_READY = 10
_IN_DETAIL = 3
_NOTHING_OPEN = Suggestion("Nothing is open. Ask the user what to work on.")


@dataclass(frozen=True)
class Commit:
    id: str
    subject: str
    at: int


@dataclass(frozen=True)
class Rehydrated:
    items: list[Item]
    suggestion: Suggestion
    since: int
    left_out: int
    degraded: bool


def rehydrate(ask: Ask, commits: Sequence[Commit], budget_tokens: int, pending: int, parked: int) -> Rehydrated:
    degraded = False
    try:
        view = ask.view()
        ledger, situation = work_lines.marked_ledger(view), Situation(open_work(view), view.valid_at)
        since = situation.put_down_at or view.valid_at - _WITHOUT_CHECKPOINT
        changes = _change_items(ask, view, since)
    except GraphUnavailable:
        if ask.is_of_the_past:
            raise
        backend, degraded, changes = ask.backend, True, []
        ledger = [entry for project in (ask.project, *ask.also) for entry in offline_ledger(backend, project)]
        situation = Situation(offline_work(backend, ask.project), now())
        since = situation.put_down_at or now() - _WITHOUT_CHECKPOINT
    suggestion = situation.suggestion() or _NOTHING_OPEN
    offers = [
        Offer([Item(work_lines.NEXT, suggestion.text)]),
        Offer([Item(SYNC, _sync_health(degraded, pending, parked))]),
        Offer(work_lines.ledger_items(ask, ledger), 0.4),
        *_work_offers(ask, situation),
        Offer(changes, 0.08),
        Offer([_commit_item(ask, each, since) for each in commits if each.at > since], 0.08),
    ]
    items = choose(offers, budget_tokens)
    offered = {item.id or item.text for offer in offers for item in offer.items}
    return Rehydrated(items, suggestion, since, len(offered) - len(items), degraded)


def _work_offers(ask: Ask, situation: Situation) -> list[Offer]:
    # The steps of an unfinished goal say more than its checkpoints.
    shown_goals = {goal["id"] for goal in situation.goals}
    checkpoints = [each for each in situation.checkpoints if each.get("goal") not in shown_goals]
    if situation.written and situation.written not in checkpoints:
        checkpoints.append(situation.written)
    claimed, ready = situation.claimed, situation.ready[:_READY]
    detailed = claimed[:_IN_DETAIL]
    return [
        Offer([work_lines.goal_item(goal) for goal in situation.goals], 0.15),
        Offer(work_lines.step_items(situation.goals, _STEPS), 0.2),
        Offer([item for each in checkpoints if (item := work_lines.checkpoint_item(ask, each))], 0.2),
        Offer([work_lines.task_item(work_lines.CLAIMED, task, situation, task in detailed) for task in claimed], 0.15),
        Offer([work_lines.task_item(work_lines.READY, task, situation, task is ready[0]) for task in ready], 0.12),
        Offer(work_lines.question_items(ask, situation), 0.06),
        Offer(work_lines.left_items(ask, situation), 0.08),
        Offer(work_lines.rejection_items(situation), 0.1),
        Offer(work_lines.review_items(situation), 0.04),
    ]


def _change_items(ask: Ask, view: View, since: int) -> list[Item]:
    heading = f"{work_lines.CHANGES} {work_lines.minute(ask, since)}"
    changes = history.changes(view, since, _CHANGES, None).rows
    return [_change_item(ask, heading, row) for row in changes if not any(map(is_abandoned, row["after"]))]


def _change_item(ask: Ask, heading: str, change: Row) -> Item:
    item = ask.fact_item(heading, (change["after"] or change["before"])[-1])
    return replace(item, text=f"{change['kind'].capitalize()}: {shortened(item.text, 300)}")


def _commit_item(ask: Ask, commit: Commit, since: int) -> Item:
    return Item(f"{COMMITS} {work_lines.minute(ask, since)}", shortened(commit.subject, _LINE_CHARS), id=commit.id[:10])


def _sync_health(degraded: bool, pending: int, parked: int) -> str:
    parts = ["The graph cannot be reached, so this comes from the local copy." if degraded else "The graph is up."]
    if pending:
        parts.append(f"Writes waiting: {pending:,}.")
    if parked:
        parts.append(f"Writes refused and parked: {parked:,}; see `everwhen doctor`.")
    return " ".join(parts)
