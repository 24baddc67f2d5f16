"""Listing projects, renaming and merging them, and reading an export back into one."""

from typing import Any

import strawberry
from strawberry.scalars import JSON

from ....graph.accept import Accepted, redacted
from ....graph.queries import observations
from ....graph.queries.paging import page, resume
from ....graph.queries.view import USER_PROJECT, open_view, shown_project
from ....graph.store.database import Graph, Row
from ....graph.transfer.restoring import known_records, plan_restore, restore_body, staging_project
from ....graph.work.queries.ledger import ledger_entries
from ....schema import limits
from ....schema.errors import BadInput, Forbidden, NotFound
from ..context import Context, Info, Receipt, Wait, required
from ..scalars import DateTime
from ..types.parts import PageInfo, page_info


@strawberry.type(description="A body of memory, usually one repository's.")
class Project:
    name: str = required("What `project` arguments take.")
    observations: int = required("How many observations it has.")
    sessions: int = required("How many sessions it has.")
    facts: int = required("How many facts hold now.")
    last_at: DateTime | None = required("The time of its last observation.")


@strawberry.type(description="Some projects.")
class ProjectPage:
    nodes: list[Project] = required("This page.")
    page_info: PageInfo = required("How to go on.")


def _has_ledger(graph: Graph, project: str) -> bool:
    return bool(ledger_entries(open_view(graph, project)))


async def _move(info: Info, project: str, into: str, wait: bool, merging: bool) -> Receipt:
    context = info.context
    source, target = context.project(project), context.project(into)
    if source == target or USER_PROJECT in (project, into):
        raise BadInput(f"Give two different projects, neither of them {USER_PROJECT}.")
    names = await context.in_thread(observations.project_names, context.backend.graph)
    for name in (source, target) if merging else (source,):
        if name not in names:
            raise NotFound(f"The project {name!r} was not found. `everwhen projects` lists them.")
    if not merging and target in names:
        raise BadInput(f"The project {into!r} exists already. To join the two, merge them.")
    # The ledger would leave this project's briefs, and enter another's unreviewed.
    if not context.caller.reviewer and await context.in_thread(_has_ledger, context.backend.graph, source):
        raise Forbidden(
            f"The project {project!r} has approved facts, so moving it takes a person, with the review token. "
            "Give `everwhen projects` their name with --by."
        )
    event = context.event("move_project", project, {"merge": merging})
    event.body["into"] = target
    return await context.submit([event], wait)


@strawberry.type(description="How an export will enter a project.")
class RestorePlan:
    as_is: bool = required("The project is empty, so recorded times are kept. Otherwise all is recorded on arrival.")
    new_ids: bool = required("Its ids are in use in another project of this store, so it gets new ones.")


def _require_reviewer(context: Context) -> None:
    if not context.caller.reviewer:
        raise Forbidden("Restoring an export takes the review token. Use `everwhen import`.")


@strawberry.type
class Query:
    @strawberry.field(description="The projects that this token may read, by name.")
    async def projects(self, info: Info, first: int = 100, after: str | None = None) -> ProjectPage:
        context = info.context

        def read() -> ProjectPage:
            view, (last,) = resume(open_view(context.backend.graph, ""), first, after, [""])
            visible = context.visible_projects(observations.project_names(view.graph))
            names = [name for name in visible if name > last][: first + 1]
            counts = observations.project_counts(view, names)
            found = page(view, [counts[name] for name in names], first, lambda row: [row["name"]])
            shown: list[Row] = [row | {"name": shown_project(row["name"])} for row in found.rows]
            nodes = [Project(**row) for row in shown]
            return ProjectPage(nodes=nodes, page_info=page_info(found))

        return await context.in_thread(read)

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
        _require_reviewer(context)
        limits.check_at_most("The number of lines", len(lines), limits.INPUTS_PER_MUTATION)
        target = context.project(project)
        into = target if as_is else staging_project(target, checksum)

        def accept() -> Accepted:
            given: Any = lines
            bodies = {"restore": restore_body(redacted(given), target, checksum, as_is, new_ids)}
            if last:
                bodies["finish_restore"] = {"staged": not as_is}
            if last and not as_is:
                bodies["move_project"] = {"into": target, "merge": True}
            events = [context.runtime.acceptor(context.caller).event(kind, into, {}, bulk=True) for kind in bodies]
            for event, body in zip(events, bodies.values(), strict=True):
                event.body = body
            known = [] if as_is else known_records(context.backend.graph, bodies["restore"]["nodes"])
            return Accepted([event.id for event in events], events, dict.fromkeys(known))

        return await context.write(accept, wait=False)
