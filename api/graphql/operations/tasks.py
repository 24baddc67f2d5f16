"""Reading tasks at any point on both clocks."""

import strawberry

from ....graph.queries import paging
from ....graph.work.queries import tasks as queries
from ....schema.errors import NotFound
from ....schema.limits import check_count
from ....schema.work.tasks import TaskStatus
from ..context import AsOf, Info, required
from ..records import PageInfo, page_info
from ..work.task_types import Task, as_task, load_tasks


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
        page = paging.page(view, rows, first, lambda row: [row["task"].rank])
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
