"""Adds, changes, claims and imports tasks. The body's `action` says which, and `task` names the task."""

from collections.abc import Iterator

from ....schema import bodies
from ....schema.bodies import Events, EventWith
from ....schema.errors import BadInput, Conflict
from ....schema.times import SECOND, format_instant
from ....schema.work.board import find_cycle
from ....schema.work.snapshots import changes_towards
from ....schema.work.tasks import TASK_LINKS, Patch, Task, TaskStatus, check_transition, claimed, fold, spoken
from ...records.facts.targets import assertions_of
from ...records.write import MissingTarget, Write
from ...settings import zone_of
from ..task_desk import TaskDesk, change_id

# Within this much, the order of arrival counts for more than the clocks of two machines.
_SKEW = 60 * SECOND


def apply(write: Write, events: Events[bodies.TaskAction]) -> None:
    desk = TaskDesk(write, (name for event in events for name in _names_in(event.body)))
    buried = write.each(
        [event.body["task"] for event in events if event.body["action"] == "import"],
        "MATCH (t:Tombstone {id: row}) RETURN t.id AS id",
    )
    if forgotten := {row["id"] for row in buried}:
        write.backend.outbox.erase([event.id for event in events if event.body["task"] in forgotten])
    for event in events:
        if event.body["task"] not in forgotten:
            _ACTIONS[event.body["action"]](desk, event)
    desk.save()


def _names_in(body: bodies.TaskAction) -> Iterator[str]:
    patch, snapshot = body.get("patch", {}), body.get("snapshot", {})
    yield body["task"]
    yield from (key for key in (patch.get("set", {}).get("key"), snapshot.get("key")) if key)
    yield from (link["to"] for link in snapshot.get("links", ()))
    for part in patch.values():
        if isinstance(part, dict):
            yield from (name for link in TASK_LINKS for name in part.get(link, ()))


def _add(desk: TaskDesk, event: EventWith[bodies.TaskAction]) -> None:
    key = event.body["patch"]["set"].get("key")
    if desk.knows(event.id) or (key and desk.knows(key)):
        return
    patch = _resolved(desk, event.body["patch"])
    desk.introduce(event.id, key)
    desk.record(event.id, event.id, event.body.get("at", event.accepted_at), event.author, patch)


def _update(desk: TaskDesk, event: EventWith[bodies.TaskAction]) -> None:
    task, patch = desk.task(desk.id_of(event.body["task"])), _resolved(desk, event.body["patch"])
    at = event.body.get("at")
    if at is None:
        late = task.updated_at - event.accepted_at > _SKEW
        at = max(event.accepted_at, task.created_at if late else task.updated_at)
    elif at < task.created_at:
        raise BadInput(f"{_when(desk, at)} is before the task was created, at {_when(desk, task.created_at)}.")
    if status := patch.get("set", {}).get("status"):
        check_transition(fold(each for each in desk.changes(task.id) if each.at <= at) or task, status, at)
    added = patch.get("add", {})
    if ring := find_cycle(task.id, [*added.get("blockers", ()), *added.get("parents", ())], desk.load):
        shown = " -> ".join(f"{each.name} ({each.title[:30]})" for each in map(desk.task, ring))
        raise Conflict(f"That would make a cycle, in which each task waits for the next: {shown}. Remove a link first.")
    desk.record(event.id, task.id, at, event.author, patch)


def _claim(desk: TaskDesk, event: EventWith[bodies.TaskAction]) -> None:
    body, write = event.body, desk.write
    task = desk.task(desk.id_of(body["task"]))
    at = max(write.recorded_at, task.updated_at)
    status = task.status_at(at)
    if status == TaskStatus.IN_PROGRESS:
        _require_renewal(desk, task, body["by"], body.get("renew", False))
    elif status != TaskStatus.OPEN:
        raise Conflict(
            f"The task {task.name} is {spoken(status)}, and only an open one can be claimed. Reopen it first."
        )
    elif holders := write.run("MATCH (t:Task {id: $id}) UNWIND t.blocked_by AS id RETURN id", id=task.id):
        names = ", ".join(desk.task(row["id"]).name for row in holders)
        raise Conflict(
            f"The task {task.name} waits for {names}. `everwhen task ready` lists those that can be claimed."
        )
    values = claimed(body["by"], at + body["lease"])
    sessions = {"add": {"sessions": [body["session"]]}} if "session" in body else {}
    desk.record(event.id, task.id, at, event.author, {"set": values, **sessions})


def _withdraw(desk: TaskDesk, event: EventWith[bodies.TaskAction]) -> None:
    """Opens the task again if that claim did get through, and nobody has changed its status since."""
    for known_id in desk.ids_named(event.body["task"]):
        task, changes = desk.task(known_id), sorted(desk.changes(known_id), key=lambda each: each.order)
        last = [each for each in changes if "status" in each.patch.get("set", {})][-1:]
        if last and last[0].id == change_id(event.body["claim"], last[0].number):
            at = max(desk.write.recorded_at, task.updated_at)
            desk.record(event.id, task.id, at, event.author, {"set": {"status": TaskStatus.OPEN}})


def _require_renewal(desk: TaskDesk, task: Task, claimant: str, renew: bool) -> None:
    """Two agents often go by one name, so the same name alone does not make it the same claimant."""
    if renew and task.claimed_by in (claimant, None):
        return
    until = f" until {_when(desk, task.lease_until)}" if task.lease_until else ""
    advice = "If that is you, renew the claim." if task.claimed_by in (claimant, None) else "Take another ready task."
    raise Conflict(f"The task {task.name} is claimed by {task.claimed_by or 'someone'}{until}. {advice}")


def _import(desk: TaskDesk, event: EventWith[bodies.TaskAction]) -> None:
    """Links come as they are, cycles included. Those to tasks that the project lacks are left out."""
    snapshot = event.body["snapshot"]
    if not desk.knows(snapshot["key"]):
        desk.introduce(event.body["task"], snapshot["key"])
    if "links" in snapshot:
        links = [link | {"to": desk.id_of(link["to"])} for link in snapshot["links"] if desk.knows(link["to"])]
        snapshot = snapshot | {"links": links}
    known_id = desk.id_of(snapshot["key"])
    for at, by, patch in changes_towards(snapshot, desk.changes(known_id)):
        desk.record(event.id, known_id, at, by, patch)


def _resolved(desk: TaskDesk, patch: Patch) -> Patch:
    """The patch with every task named by its id, and every fact checked."""
    patch = {part: dict(content) if isinstance(content, dict) else content for part, content in patch.items()}
    for lists in (patch.get("add", {}), patch.get("remove", {})):
        lists |= {link: [desk.id_of(name) for name in lists[link]] for link in TASK_LINKS if link in lists}
    if facts := patch.get("add", {}).get("facts"):
        patch["add"]["facts"] = [_statement_of(desk.write, fact_id) for fact_id in facts]
    return patch


def _statement_of(write: Write, fact_id: str) -> str:
    try:
        ids = [each["id"] for each in assertions_of(write, fact_id)]
    except MissingTarget as error:
        raise MissingTarget(f"{error} `everwhen facts` lists them.", fact_id) from None
    return fact_id if fact_id in ids else str(ids[0])


def _when(desk: TaskDesk, instant: int) -> str:
    return format_instant(instant // SECOND * SECOND, zone_of(desk.write.backend.home))


_ACTIONS = {"add": _add, "update": _update, "claim": _claim, "withdraw": _withdraw, "import": _import}
