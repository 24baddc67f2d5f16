"""Tasks as the API shows them."""

import asyncio
from collections.abc import Iterable

import strawberry
from strawberry.scalars import JSON

from ....graph.queries import history
from ....graph.queries.view import View, shown_project
from ....graph.work.queries import tasks as queries
from ....schema.work import tasks
from ....schema.work.tasks import TaskStatus
from ..context import Context, Info, required
from ..scalars import DateTime
from .records import Fact, as_fact

strawberry.enum(TaskStatus, description="Where a task stands. A lease or a defer date that has run out leaves it OPEN.")

_COPIED = ("id", "key", "title", "description", "type", "priority", "labels", "files", "sessions", "close_reason")
_COPIED_TIMES = ("created_at", "updated_at", "closed_at")


@strawberry.type(description="A remark on a task.")
class TaskNote:
    text: str = required("What it says.")
    by: str = required("Its author.")
    at: DateTime = required("When it was written.")


@strawberry.type(description="One change to a task, on both clocks.")
class TaskChange:
    at: DateTime = required("When it happened.")
    recorded_at: DateTime = required("When the graph learned of it.")
    by: str = required("Who made it.")
    status: TaskStatus | None = required("The status that it set, if any.")
    fields: list[str] = required("The names of what it changed, in snake case.")
    patch: JSON = required("The values that it `set`, the items to `add` and `remove`, and its `note`.")


@strawberry.type(description="A piece of work, as it stood at `asOf`.")
class Task:
    id: strawberry.ID = required("Unique in the store. Its first four digits or more are accepted too.")
    key: str | None = required("The caller's own name, or its id in the tracker it came from. Accepted as an id.")
    project: str = required("The project that it belongs to.")
    title: str = required("One line.")
    description: str = required("What to do.")
    type: str = required("Such as task, bug, feature, epic, chore or question.")
    priority: int = required("From 0, the most urgent, to 4.")
    status: TaskStatus = required("Where it stands. A task that only waits for another is still OPEN.")
    ready: bool = required("Open, not deferred, with no unclosed blocker and no blocked ancestor.")
    labels: list[str] = required("Labels.")
    files: list[str] = required("The files that it concerns.")
    sessions: list[str] = required("The keys of sessions that worked on it.")
    defer_until: DateTime | None = required("When a deferred task opens again.")
    claimed_by: str | None = required("Who works on it. Null once the lease has run out.")
    claimed_at: DateTime | None = required("When work on it began.")
    lease_until: DateTime | None = required("When the claim runs out.")
    close_reason: str | None = required("Why it was closed.")
    created_by: str = required("Who added it.")
    created_at: DateTime = required("When it was added.")
    updated_at: DateTime = required("Its last change.")
    closed_at: DateTime | None = required("When it was closed.")
    view: strawberry.Private[View]
    state: strawberry.Private[tasks.Task]

    @strawberry.field(description="The tasks that must close first, closed or not.")
    async def blockers(self, info: Info) -> list["Task"]:
        return await load_tasks(info.context, self.view, self.state.blockers)

    @strawberry.field(
        description="What holds it up now: its and its ancestors' unclosed blockers, and blocked ancestors."
    )
    async def blocked_by(self, info: Info) -> list["Task"]:
        return await load_tasks(info.context, self.view, self.state.blocked_by)

    @strawberry.field(description="The tasks that wait for it.")
    async def blocks(self, info: Info) -> list["Task"]:
        ids = await info.context.load(queries.dependants, self.view, self.state.id, "blockers")
        return await load_tasks(info.context, self.view, ids or ())

    @strawberry.field(description="The tasks that it is part of.")
    async def parents(self, info: Info) -> list["Task"]:
        return await load_tasks(info.context, self.view, self.state.parents)

    @strawberry.field(description="Its parts.")
    async def children(self, info: Info) -> list["Task"]:
        ids = await info.context.load(queries.dependants, self.view, self.state.id, "parents")
        return await load_tasks(info.context, self.view, ids or ())

    @strawberry.field(description="The tasks during which it came up.")
    async def discovered_from(self, info: Info) -> list["Task"]:
        return await load_tasks(info.context, self.view, self.state.discovered_from)

    @strawberry.field(description="Other tasks worth seeing.")
    async def related(self, info: Info) -> list["Task"]:
        return await load_tasks(info.context, self.view, self.state.related)

    @strawberry.field(description="The facts and decisions that it rests on. Ask for `holds` and `replacedBy`.")
    async def facts(self, info: Info) -> list[Fact]:
        rows = [await info.context.in_thread(history.find_fact, self.view, each) for each in self.state.facts]
        return [as_fact(self.view, row) for row in rows if row]

    @strawberry.field(description="True if it is unfinished and rests on a fact that was replaced, ended or retracted.")
    async def stale(self, info: Info) -> bool:
        facts = [] if self.status == TaskStatus.CLOSED else self.state.facts
        return any(await asyncio.gather(*(info.context.load(queries.retired_facts, self.view, each) for each in facts)))

    @strawberry.field(description="Its notes, oldest first.")
    async def notes(self, info: Info) -> list[TaskNote]:
        changes = await info.context.load(queries.changes_of, self.view, self.state.id) or ()
        return [TaskNote(text=c.patch["note"], by=c.by, at=DateTime(c.at)) for c in changes if "note" in c.patch]

    @strawberry.field(description="Its changes, oldest first.")
    async def history(self, info: Info) -> list[TaskChange]:
        return [
            _as_change(each) for each in await info.context.load(queries.changes_of, self.view, self.state.id) or ()
        ]


def as_task(view: View, task: tasks.Task) -> Task:
    status = task.status_at(view.valid_at)
    claimed = status == TaskStatus.IN_PROGRESS
    return Task(
        view=view,
        state=task,
        project=shown_project(view.project),
        status=status,
        ready=task.is_ready(view.valid_at),
        created_by=task.created_by,
        claimed_by=task.claimed_by if claimed else None,
        claimed_at=DateTime(task.claimed_at) if claimed and task.claimed_at is not None else None,
        lease_until=DateTime(task.lease_until) if claimed and task.lease_until else None,
        defer_until=DateTime(task.defer_until) if status == TaskStatus.DEFERRED and task.defer_until else None,
        **{name: getattr(task, name) for name in (*_COPIED, *_COPIED_TIMES)},
    )


async def load_tasks(context: Context, view: View, ids: Iterable[str]) -> list[Task]:
    found = await asyncio.gather(*(context.load(queries.tasks_by_id, view, each) for each in ids))
    return [as_task(view, task) for task in sorted(filter(None, found), key=lambda task: task.rank)]


def _as_change(change: tasks.TaskChange) -> TaskChange:
    patch = change.patch
    names = [name for part in ("set", "add", "remove") for name in patch.get(part, ())] + ["note"] * ("note" in patch)
    status = patch.get("set", {}).get("status")
    return TaskChange(
        at=DateTime(change.at),
        recorded_at=DateTime(change.recorded_at),
        by=change.by,
        status=status and TaskStatus(status),
        fields=list(dict.fromkeys(names)),
        patch=JSON(patch),
    )
