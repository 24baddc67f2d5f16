"""Open work during an outage: the fallback's snapshot, with what has been queued since laid over it."""

from collections.abc import Callable
from contextlib import suppress

from ...extractors.loops.recorded import step_of
from ...schema.errors import EverwhenError
from ...schema.events import Event
from ...schema.work.ledger import DEFAULT_TOPIC, approved_fact_id
from ...schema.work.loop import UNFINISHED, Cause, advance, position_after
from ...schema.work.tasks import (
    ID_PREFIX,
    Task,
    TaskChange,
    TaskStatus,
    apply_change,
    claimed,
    properties_of,
    task_from,
)
from ..fallback.queued import unmirrored_events
from ..queries.view import View
from ..recall.offline import snapshot_of
from ..store.backend import Backend
from ..store.database import Row
from .queries.standing import ledger_lines, no_work, open_work


def offline_ledger(backend: Backend, project: str) -> list[Row]:
    entries: list[Row] = snapshot_of(backend, project).get("ledger", [])
    for event in unmirrored_events(backend, project, ["review"]):
        # A proposal that came from another machine is not in this outbox, and shows once the graph is back.
        for proposal in backend.outbox.events([event.body["proposal"]] if event.body["approved"] else []):
            approved, fact_id = proposal.body | event.body, approved_fact_id(proposal.id)
            gone = {fact_id, approved.get("replaces")}
            entries = [entry for entry in entries if not gone & {entry["id"], entry["fact"]}]
            if "text" in approved:
                known = {"id": fact_id, "fact": fact_id, "project": project, "at": event.accepted_at}
                entries.append(known | {"text": approved["text"], "topic": approved.get("topic", DEFAULT_TOPIC)})
    return entries


def offline_work(backend: Backend, project: str) -> Row:
    work: Row = snapshot_of(backend, project).get("work") or no_work()
    for event in unmirrored_events(backend, project, list(_OVERLAYS)):
        # What the graph will refuse changes nothing here either.
        with suppress(EverwhenError):
            _OVERLAYS[event.kind](work, event)
    work["goals"] = [goal for goal in work["goals"] if goal["status"] in UNFINISHED]
    return work


def _task(work: Row, event: Event) -> None:
    rows, body = work["tasks"], event.body
    if body["action"] in ("import", "withdraw"):
        return
    patch = body.get("patch") or {"set": claimed(body["by"], event.accepted_at + body["lease"])}
    row = _named(rows, event.body["task"])
    if row is None and event.body["action"] == "add":
        rows.append(row := properties_of(Task(event.id, created_at=event.accepted_at)) | {"stale": False})
    if row is None:
        return
    task = task_from(row)
    apply_change(task, TaskChange(event.id, task.id, event.accepted_at, 0, 0, event.author, patch))
    for part, holds in (("add", True), ("remove", False)):
        # A blocker that the snapshot lacks may well be unfinished.
        blockers = [(_named(rows, name) or {"id": name}) for name in patch.get(part, {}).get("blockers", ())]
        ids = [each["id"] for each in blockers if each.get("status") != TaskStatus.CLOSED]
        task.blocked_by = [each for each in task.blocked_by if each not in ids] + ids * holds
    row |= properties_of(task)
    if task.status == TaskStatus.CLOSED:
        for other in rows:
            other["blocked_by"] = [each for each in other["blocked_by"] if each != task.id]


def _named(tasks: list[Row], name: str) -> Row | None:
    start = ID_PREFIX + name.removeprefix(ID_PREFIX)
    return next((task for task in tasks if task["key"] == name or task["id"].startswith(start)), None)


def _goal(work: Row, event: Event) -> None:
    if all(goal["id"] != event.id for goal in work["goals"]):
        work["goals"].insert(0, event.body | {"id": event.id, "at": event.accepted_at, "status": "ACTIVE", "steps": []})


def _step(work: Row, event: Event) -> None:
    for goal in work["goals"]:
        if goal["id"] == event.body["goal"] and all(step["id"] != event.id for step in goal["steps"]):
            goal["steps"].append(advance(goal, goal["steps"], step_of(event), event.body.get("reviewer", False)))
            goal["status"] = position_after(goal["steps"])["status"]


def _checkpoint(work: Row, event: Event) -> None:
    if event.body["cause"] == Cause.REQUEST and all(each["id"] != event.id for each in work["checkpoints"]):
        work["written"] = {"id": event.id, "at": event.accepted_at} | event.body
        work["checkpoints"].insert(0, work["written"])


def _proposal(work: Row, event: Event) -> None:
    work["proposals"] = max(work["proposals"] + (1 if event.kind == "propose" else -1), 0)


_OVERLAYS: dict[str, Callable[[Row, Event], None]] = {
    "task": _task,
    "goal": _goal,
    "step": _step,
    "checkpoint": _checkpoint,
    "propose": _proposal,
    "review": _proposal,
}


def snapshot(view: View) -> Row:
    return {"ledger": ledger_lines(view), "work": open_work(view)}
