"""Listing projects, renaming and merging them, and reading an export back into one."""

from functools import partial

import strawberry
from strawberry.scalars import JSON

from ....graph.apply.beforehand import check_move
from ....graph.queries import observations
from ....graph.queries.view import shown_project
from ....graph.store.database import Row
from ....graph.transfer.restoring import accept_lines, plan_restore
from ....schema import limits
from ....schema.errors import Forbidden
from ..context import Info, Receipt, Wait, required
from ..scalars import DateTime
from ..types.parts import Paged, page_info


@strawberry.type(description="A body of memory, usually one repository's.")
class Project:
    name: str = required("What `project` arguments take.")
    known_as: list[str] = required("On a shared server: the names that its repository's other addresses suggest.")
    observations: int = required("How many observations it has.")
    sessions: int = required("How many sessions it has.")
    facts: int = required("How many facts hold now.")
    last_at: DateTime | None = required("The time of its last observation.")


@strawberry.type(description="Some projects.")
class ProjectPage(Paged[Project]): ...


async def _move(info: Info, project: str, into: str, wait: bool, merging: bool) -> Receipt:
    context = info.context
    source, target = context.project(project), context.project(into)
    await context.in_thread(check_move, context.backend.graph, source, target, merging, context.caller.reviewer)
    event = context.event("move_project", project, {"merge": merging})
    event.body["into"] = target
    return await context.submit([event], wait)


@strawberry.type(description="How an export will enter a project.")
class RestorePlan:
    as_is: bool = required("The project is empty, so recorded times are kept. Otherwise all is recorded on arrival.")
    new_ids: bool = required("Its ids are in use in another project of this store, so it gets new ones.")


@strawberry.type
class Query:
    @strawberry.field(description="The projects that this token may read, by name.")
    async def projects(self, info: Info, first: int = 100, after: str | None = None) -> ProjectPage:
        context = info.context
        graph, visible = context.backend.graph, context.visible_projects
        found = await context.in_thread(observations.list_projects, graph, visible, first, after)
        shown: list[Row] = [row | {"name": shown_project(row["name"])} for row in found.rows]
        return ProjectPage(nodes=[Project(**row) for row in shown], page_info=page_info(found), count=found.total)

    @strawberry.field(
        description="The first step of importing the export with this checksum. `ids` are some of its ids."
    )
    async def restore_plan(self, info: Info, project: str, checksum: str, ids: list[strawberry.ID]) -> RestorePlan:
        context = info.context
        as_is, new_ids = await context.in_thread(
            plan_restore, context.backend.graph, context.project(project), checksum, ids
        )
        return RestorePlan(as_is=as_is, new_ids=new_ids)


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Give a project a name that is not in use. Ids and both clocks are kept.")
    async def rename_project(self, info: Info, project: str, to: str, wait: Wait = True) -> Receipt:
        return await _move(info, project, to, wait, merging=False)

    @strawberry.mutation(description="Move everything into another project, where it is recorded as of now.")
    async def merge_project(self, info: Info, project: str, into: str, wait: Wait = True) -> Receipt:
        return await _move(info, project, into, wait, merging=True)

    @strawberry.mutation(
        description="Queue some of an export's nodes and links, in the file's order. Set `last` on the final call."
    )
    async def restore(
        self, info: Info, project: str, checksum: str, as_is: bool, new_ids: bool, lines: list[JSON], last: bool = False
    ) -> Receipt:
        context = info.context
        # It can bring approved facts and set recorded times.
        if not context.caller.reviewer:
            raise Forbidden("Restoring an export takes the review token. Use `everwhen import`.")
        limits.check_at_most("The number of lines", len(lines), limits.INPUTS_PER_MUTATION)
        acceptor, target = context.runtime.acceptor(context.caller), context.project(project)
        accept = partial(accept_lines, context.backend.graph, acceptor, lines, target, checksum, as_is, new_ids, last)
        return await context.write(accept, wait=False)
