"""The short form of `rehydrate`: what to do next, goals, the last checkpoint, tasks, questions and changes."""

from ....graph.outbox.append import now
from ....graph.queries.history import changes
from ....graph.queries.view import View
from ....graph.queries.work.standing import open_work
from ...work import lines
from ...work.offline import offline_work
from ...work.situation import Situation
from ..ask import Ask
from ..items import Item, Offer

ORDER = 20

_STEPS = 4
_TASKS = 5
_CHANGES = 6


def offers(ask: Ask, view: View) -> list[Offer]:
    situation = Situation(open_work(view), view.valid_at)
    since = situation.put_down_at
    return [*_offers(ask, situation), Offer(_changes(ask, view, since) if since else [], 0.1, since)]


def offline_offers(ask: Ask) -> list[Offer]:
    return _offers(ask, Situation(offline_work(ask.runtime.backend, ask.project), now()))


def _offers(ask: Ask, situation: Situation) -> list[Offer]:
    suggestion = situation.suggestion()
    # A session's last words have a section of their own.
    written = situation.written if situation.written in situation.checkpoints else None
    checkpoint = written and lines.checkpoint_item(ask, written)
    return [
        Offer([Item(lines.NEXT, suggestion.text)] if suggestion and suggestion.id else [], 0.1),
        Offer([lines.goal_item(goal) for goal in situation.goals], 0.12),
        Offer(lines.step_items(situation.goals, _STEPS), 0.12),
        Offer([checkpoint] if checkpoint else [], 0.12),
        Offer([lines.task_item(lines.CLAIMED, task, situation) for task in situation.claimed[:_TASKS]], 0.1),
        Offer([lines.task_item(lines.READY, task, situation) for task in situation.ready[:_TASKS]], 0.08),
        Offer(lines.question_items(ask, situation)[:_TASKS], 0.05),
        Offer(lines.review_items(situation), 0.05),
    ]


def _changes(ask: Ask, view: View, since: int) -> list[Item]:
    """By id alone: what holds has its own place in the brief, and what was retired must have none."""
    rows = changes(view, since, _CHANGES + 1, None).rows
    ids: dict[str, list[str]] = {}
    for row in rows[:_CHANGES]:
        # One that was learned and has ended again must not read as current.
        is_over = row["after"] and row["after"][-1]["valid_to"] <= view.valid_at
        ids.setdefault("Ended" if is_over else row["kind"].capitalize(), []).append(row["id"])
    parts = [f"{kind}: {', '.join(each)}." for kind, each in ids.items()]
    parts.append(f"`everwhen rehydrate` shows these{' and more' if len(rows) > _CHANGES else ''}.")
    return [Item(f"{lines.CHANGES} {lines.minute(ask, since)}", " ".join(parts))] if rows else []
