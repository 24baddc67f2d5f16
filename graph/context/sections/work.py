"""The short form of `rehydrate`: what to do next, goals, the last checkpoint, tasks, and what is left open."""

from ...outbox.append import now
from ...queries.view import View
from ...work.offline import offline_work
from ...work.queries.standing import open_work
from ...work.situation import Situation
from .. import work_lines
from ..ask import Ask
from ..items import Item, Offer

ORDER = 20

_STEPS = 4
_TASKS = 5


def offers(ask: Ask, view: View) -> list[Offer]:
    return _offers(ask, Situation(open_work(view), view.valid_at))


def offline_offers(ask: Ask) -> list[Offer]:
    return _offers(ask, Situation(offline_work(ask.backend, ask.project), now()))


def _offers(ask: Ask, situation: Situation) -> list[Offer]:
    suggestion = situation.suggestion()
    # Any other suggestion only repeats the line of a task or a checkpoint.
    about_a_goal = suggestion and any(goal["id"] == suggestion.id for goal in situation.goals)
    # A session's last words have a section of their own.
    written = situation.written if situation.written in situation.checkpoints else None
    checkpoint = written and work_lines.checkpoint_item(ask, written)
    since = situation.put_down_at or (situation.stop or {}).get("at")
    return [
        Offer([Item(work_lines.NEXT, suggestion.text)] if suggestion and about_a_goal else [], 0.1, since),
        Offer([work_lines.goal_item(goal) for goal in situation.goals], 0.12),
        Offer(work_lines.step_items(situation.goals, _STEPS), 0.12),
        Offer([checkpoint] if checkpoint else [], 0.12),
        Offer([work_lines.task_item(work_lines.CLAIMED, task, situation) for task in situation.claimed[:_TASKS]], 0.1),
        Offer([work_lines.task_item(work_lines.READY, task, situation) for task in situation.ready[:_TASKS]], 0.08),
        Offer(work_lines.question_items(ask, situation)[:_TASKS], 0.05),
        Offer(work_lines.left_items(ask, situation), 0.15),
        Offer(work_lines.review_items(situation), 0.05),
    ]
