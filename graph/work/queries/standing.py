"""Where a project's work stands, as one JSON value: what `rehydrate` and the brief are made from, in an outage too."""

from ....schema.times import OPEN
from ....schema.work.loop import UNFINISHED, Cause
from ....schema.work.tasks import TaskStatus, properties_of
from ...queries.stops import last_stop
from ...queries.view import View
from ...store.database import Row
from .goals import list_checkpoints, list_goals
from .ledger import count_pending, ledger_entries, rejection_notes
from .tasks import ready_tasks, retired_facts, unfinished_tasks

_GOALS = 5
_CHECKPOINTS = 3
_TASKS = 25
_DESCRIPTION_CHARS = 600
_NEWEST = [OPEN, ""]
_HAS = """
RETURN EXISTS { MATCH (n:TaskChange) WHERE n.project = $project AND n.recorded_at <= $k } AS tasks,
  EXISTS { MATCH (n:Proposal) WHERE n.project = $project AND n.recorded_at <= $k } AS proposals,
  EXISTS { MATCH (n:Goal) WHERE n.project = $project AND n.recorded_at <= $k } AS goals,
  EXISTS { MATCH (n:Checkpoint) WHERE n.project = $project AND n.at IS NOT NULL } AS checkpoints
"""


def no_work() -> Row:
    return {"tasks": [], "proposals": 0, "goals": [], "checkpoints": [], "written": None, "stop": None}


def open_work(view: View) -> Row:
    """`written` is the last checkpoint that was written on request. `stop` is the last conversation's."""
    has, work = view.read(_HAS)[0], no_work()
    work["stop"] = last_stop(view)
    if has["tasks"]:
        work["tasks"] = _tasks(view)
    if has["proposals"]:
        work["proposals"] = count_pending(view)
        work["rejections"] = rejection_notes(view)
    if has["goals"]:
        work["goals"] = list_goals(view, UNFINISHED, _NEWEST, _GOALS)
    if has["checkpoints"]:
        work["checkpoints"] = list_checkpoints(view, _NEWEST, _CHECKPOINTS)
        work["written"] = next(iter(list_checkpoints(view, _NEWEST, 1, causes=[Cause.REQUEST])), None)
    return work


def ledger_lines(view: View) -> list[Row]:
    return [
        {name: entry[name] for name in ("id", "text", "topic", "at", "by")}
        | {"fact": entry["fact"]["id"], "version": entry["fact"]["version_id"], "project": entry["fact"]["project"]}
        for entry in ledger_entries(view)
    ]


def _tasks(view: View) -> list[Row]:
    ready = ready_tasks(view, _TASKS)
    tasks = {task.id: task for task in (*unfinished_tasks(view, _TASKS), *ready)}.values()
    facts = [fact for task in tasks if task.status != TaskStatus.CLOSED for fact in task.facts]
    retired = retired_facts(view, facts) if facts else {}
    return [
        properties_of(task)
        | {"description": task.description[:_DESCRIPTION_CHARS], "stale": any(map(retired.get, task.facts))}
        for task in tasks
    ]
