"""Reading tasks at any point on both clocks, and adding, changing, claiming and importing them."""

import asyncio
import time
from contextlib import suppress
from functools import partial
from typing import Annotated

import strawberry

from ....graph.accept import Accepted
from ....graph.checks import checked_name, checked_past, optional_name
from ....graph.queries import paging
from ....graph.work.queries import tasks as queries
from ....graph.work.requests import TaskEvents, together
from ....schema import limits
from ....schema.errors import Conflict, GraphUnavailable, NotFound
from ....schema.events import Event
from ....schema.ids import derived_id
from ....schema.limits import check_count
from ....schema.times import DAY, SECOND
from ....schema.work.tasks import TaskStatus
from ..context import AsOf, Context, Info, Receipt, Wait, WriteState, required
from ..scalars import DateTime
from ..types.parts import PageInfo, page_info
from ..types.task_inputs import ImportedTask, TaskInput, TaskUpdate
from ..types.tasks import Task, as_task, load_tasks

_LONGEST_LEASE_SECONDS = 30 * DAY // SECOND
# How long a claim waits to learn its outcome, when the graph is lost while it is on its way.
_CLAIM_SECONDS = 10
_CLAIM_PAUSE_SECONDS = 0.1


@strawberry.type(description="Some tasks, by priority and then oldest first.")
class TaskPage:
    nodes: list[Task] = required("This page.")
    total: int = required("How many there are on all pages.")
    page_info: PageInfo = required("How to go on.")


@strawberry.type(description="How many tasks have each status.")
class TaskCounts:
    open: int = required("Open, ready or not.")
    ready: int = required("Those of the open ones that can be started.")
    in_progress: int = required("Claimed or started.")
    blocked: int = required("Marked blocked.")
    deferred: int = required("Put off.")
    closed: int = required("Closed.")


At = Annotated[DateTime | None, strawberry.argument(description="When it happened. Default: now.")]


@strawberry.type(description="The acknowledgement of a write to tasks.")
class TaskReceipt(Receipt):
    project: strawberry.Private[str]
    name: strawberry.Private[str]

    @strawberry.field(description="The task as it now stands. Null while QUEUED, or if it cannot be read in time.")
    async def task(self, info: Info) -> Task | None:
        if self.state == WriteState.QUEUED:
            return None
        return await _current(info.context, self.project, self.name)


def _maker(context: Context, project: str) -> TaskEvents:
    return TaskEvents(context.project(project), partial(context.event, "task", project))


async def _update(
    context: Context, project: str, name: str, update: TaskUpdate, at: int | None, wait: bool
) -> TaskReceipt:
    body = {"action": "update", "task": checked_name("id", name), "patch": update.patch(), "at": checked_past(at)}
    receipt = await context.submit([context.event("task", project, body)], wait, [name])
    return TaskReceipt(project=project, name=name, **vars(receipt))


async def _current(context: Context, project: str, name: str) -> Task:
    view = await context.view(project)
    return (await load_tasks(context, view, [await context.in_thread(queries.find_task_id, view, name)]))[0]


async def _claim(context: Context, project: str, claim: Event) -> Task:
    """A connection may break between a commit and its reply, so only the graph can say what became of the claim."""
    name, deadline = claim.body["task"], None
    while deadline is None or time.monotonic() < deadline:
        with suppress(GraphUnavailable):
            if (await context.submit([claim], wait=True)).state == WriteState.APPLIED:
                task = await _current(context, project, name)
                if task.claimed_by != claim.body["by"]:
                    raise Conflict(f"The claim on {name} has ended already. Claim it again, with a new key.")
                return task
        deadline = deadline or time.monotonic() + _CLAIM_SECONDS
        await asyncio.sleep(_CLAIM_PAUSE_SECONDS)
    await context.in_thread(context.backend.outbox.drop, [claim.id])
    if not claim.body["renew"]:
        body = {"action": "withdraw", "task": name, "claim": claim.id}
        await context.submit([context.event("task", project, body)], wait=False)
    outcome = "The lease may not have been extended" if claim.body["renew"] else "You do not hold the task"
    raise GraphUnavailable(f"A claim needs the graph, which cannot be reached. {outcome}. See `everwhen status`.")


@strawberry.type
class Query:
    @strawberry.field(description="How many tasks have each status.")
    async def task_counts(self, info: Info, project: str, as_of: AsOf | None = None) -> TaskCounts:
        counts = await info.context.in_thread(queries.count_tasks, await info.context.view(project, as_of))
        return TaskCounts(ready=counts["ready"], **{status.lower(): counts[status] for status in TaskStatus})

    @strawberry.field(description="One task, by its id, the start of its id, or its key.")
    async def task(self, info: Info, project: str, id: strawberry.ID, as_of: AsOf | None = None) -> Task:
        view = await info.context.view(project, as_of)
        known_id = await info.context.in_thread(queries.find_task_id, view, id)
        for task in await load_tasks(info.context, view, [known_id]):
            return task
        raise NotFound(f"The task {id!r} did not exist yet at that time.")

    @strawberry.field(
        description="Tasks of the given `statuses` (default: any) that have all the `labels`. `blocked` selects those "
        "that are marked blocked or wait for another. `text` is looked for in the title and the description."
    )
    async def tasks(
        self,
        info: Info,
        project: str,
        statuses: list[TaskStatus] | None = None,
        type: str | None = None,
        labels: list[str] | None = None,
        priority: int | None = None,
        claimed_by: str | None = None,
        parent: strawberry.ID | None = None,
        text: str | None = None,
        blocked: bool | None = None,
        as_of: AsOf | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> TaskPage:
        context = info.context
        view, (last,) = paging.resume(await context.view(project, as_of), first, after, [""])
        parent_id = None if parent is None else await context.in_thread(queries.find_task_id, view, parent)
        wanted = queries.TaskFilter(
            statuses or (), type and type.lower(), labels or (), priority, claimed_by, parent_id, text, blocked
        )
        found = await context.in_thread(queries.list_tasks, view, wanted)
        rows = [{"task": task} for task in found if task.rank > last]
        page = paging.page(view, rows, first, lambda row: [row["task"].rank], lambda: len(found))
        context.count_records(len(page.rows))
        nodes = [as_task(view, row["task"]) for row in page.rows]
        return TaskPage(nodes=nodes, total=len(found), page_info=page_info(page))

    @strawberry.field(
        description="What can be started: open, not deferred, with no unclosed blocker and no blocked ancestor. "
        "By priority, then oldest first."
    )
    async def ready_tasks(
        self,
        info: Info,
        project: str,
        type: str | None = None,
        labels: list[str] | None = None,
        as_of: AsOf | None = None,
        first: int = 20,
    ) -> list[Task]:
        check_count("first", first)
        view = await info.context.view(project, as_of)
        found = await info.context.in_thread(queries.ready_tasks, view, first, type and type.lower(), labels or ())
        return [as_task(view, task) for task in found]


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Add a task.")
    async def add_task(self, info: Info, project: str, task: TaskInput, wait: Wait = True) -> TaskReceipt:
        event = _maker(info.context, project).adding(task.patch(), task.at)
        # By its key, since the task that has it may be from before the project was renamed.
        name = event.body["patch"]["set"].get("key", event.id)
        return TaskReceipt(project=project, name=name, **vars(await info.context.submit_once(event, wait)))

    @strawberry.mutation(description="Add tasks. One may link to an earlier one by its key.")
    async def add_tasks(self, info: Info, project: str, tasks: list[TaskInput], wait: Wait = True) -> Receipt:
        maker = _maker(info.context, project)

        def accept() -> Accepted:
            events = together(tasks, lambda task: maker.adding(task.patch(), task.at))
            return Accepted([event.id for event in events], events)

        return await info.context.write(accept, wait)

    @strawberry.mutation(description="Change a task's fields, status, labels or links, or add a note.")
    async def update_task(
        self, info: Info, project: str, id: strawberry.ID, update: TaskUpdate, at: At = None, wait: Wait = True
    ) -> TaskReceipt:
        return await _update(info.context, project, id, update, at, wait)

    @strawberry.mutation(description="Close a task, which frees those that wait for it.")
    async def close_task(
        self, info: Info, project: str, id: strawberry.ID, reason: str | None = None, at: At = None, wait: Wait = True
    ) -> TaskReceipt:
        update = TaskUpdate(status=TaskStatus.CLOSED, close_reason=reason)
        return await _update(info.context, project, id, update, at, wait)

    @strawberry.mutation(
        description="Take a ready task for `leaseSeconds`. Of several claimants one wins; the rest get CONFLICT. "
        "With `renew` the holder extends the lease. It needs the graph, and is never queued: a claim that "
        "is refused is not held. If the answer is lost, send the same `key` again, and get the same outcome."
    )
    async def claim_task(
        self,
        info: Info,
        project: str,
        id: strawberry.ID,
        by: str | None = None,
        lease_seconds: int = 3600,
        renew: bool = False,
        session: str | None = None,
        key: str | None = None,
    ) -> Task:
        context = info.context
        limits.check_count("The lease, in seconds,", lease_seconds, _LONGEST_LEASE_SECONDS, least=1)
        body = {"action": "claim", "task": checked_name("id", id), "lease": lease_seconds * SECOND, "renew": renew}
        names = {"by": optional_name("claimant", by), "session": optional_name("session", session)}
        event_id = None if key is None else derived_id("evt", context.project(project), id, checked_name("key", key))
        event = context.event("task", project, body | names, event_id)
        event.body.setdefault("by", event.author)
        if not await context.in_thread(context.backend.outbox.outcomes, [event.id]):
            context.backend.graph.require_up()
        return await _claim(context, project, event)

    @strawberry.mutation(
        description="Bring in tasks from another tracker, with their dates. `known` lists the unchanged."
    )
    async def import_tasks(self, info: Info, project: str, tasks: list[ImportedTask], wait: Wait = False) -> Receipt:
        context, maker = info.context, _maker(info.context, project)

        def accept() -> Accepted:
            events = together(tasks, lambda task: maker.importing(task.snapshot()))
            sent = context.runtime.writer.unless_sent_before(events)
            known = {event.body["task"]: sent.known[event.id] for event in events if event.id in sent.known}
            return Accepted([event.body["task"] for event in events], sent.events, known)

        return await context.write(accept, wait)
