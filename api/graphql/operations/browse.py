"""Listing projects, sessions and observations, and fetching a record by its id."""

import strawberry

from ....graph.queries import entities, exchanges, history, observations
from ....graph.queries.paging import page, resume
from ....graph.queries.view import USER_PROJECT, View, open_view, shown_project
from ....graph.store.database import Graph, Row
from ....graph.work.queries.ledger import ledger_entries
from ....schema.errors import BadInput, Forbidden, NotFound
from ....schema.ids import prefix_of
from ....schema.kinds import Role, Tier
from ..context import AsOf, Info, Receipt, Wait, required
from ..records import Observation, PageInfo, Record, as_entity, as_exchange, as_fact, as_observation, page_info
from ..scalars import DateTime
from .weight import note_opened


@strawberry.type(description="One conversation with an agent.")
class Session(Record):
    key: str = required("The name that its observations give as `session`.")
    host: str | None = required("The agent.")
    started_at: DateTime = required("The time of its first observation.")
    last_at: DateTime = required("The time of its last observation.")

    @strawberry.field(description="How many observations it has.")
    async def observation_count(self, info: Info) -> int:
        details = await info.context.load(observations.session_details, self.view, self.id)
        return details["count"] if details else 0

    @strawberry.field(description="The start of its first prompt.")
    async def opening(self, info: Info) -> str | None:
        details = await info.context.load(observations.session_details, self.view, self.id)
        return details["opening"] if details else None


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


@strawberry.type(description="Some sessions.")
class SessionPage:
    nodes: list[Session] = required("This page.")
    page_info: PageInfo = required("How to go on.")


@strawberry.type(description="Some observations.")
class ObservationPage:
    nodes: list[Observation] = required("This page.")
    page_info: PageInfo = required("How to go on.")


def as_session(view: View, row: Row) -> Session:
    fields = {name: row[name] for name in ("id", "key", "started_at", "last_at")}
    return Session(view=view, row=row, project=shown_project(row["project"]), host=row.get("host"), **fields)


def _find_record(view: View, record_id: str) -> Record | None:
    match prefix_of(record_id):
        case "obs":
            row = observations.observations_by_id(view, [record_id]).get(record_id)
            return as_observation(view, row) if row else None
        case "fact":
            row = history.find_fact(view, record_id)
            return as_fact(view, row) if row else None
        case "ent":
            row = entities.find_entity(view, record_id)
            return as_entity(view, row) if row else None
        case "exc" if row := exchanges.exchanges_by_id(view, [record_id]).get(record_id):
            return as_exchange(view, row)
    row = observations.find_session(view, record_id)
    return as_session(view, row) if row else None


@strawberry.type
class Query:
    @strawberry.field(
        description="The observation, fact, entity, exchange or session with this id. A session's key works too."
    )
    async def record(self, info: Info, project: str, id: strawberry.ID, as_of: AsOf | None = None) -> Record | None:
        found = await info.context.in_thread(_find_record, await info.context.view(project, as_of), id)
        await note_opened(info.context, found, as_of)
        return found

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

    @strawberry.field(description="A project's sessions, newest first.")
    async def sessions(
        self, info: Info, project: str, as_of: AsOf | None = None, first: int = 100, after: str | None = None
    ) -> SessionPage:
        found = await info.context.in_thread(
            observations.list_sessions, await info.context.view(project, as_of), first, after
        )
        return SessionPage(nodes=[as_session(found.view, row) for row in found.rows], page_info=page_info(found))

    @strawberry.field(
        name="observations", description="A project's observations in order of time. `until` is exclusive."
    )
    async def list_observations(
        self,
        info: Info,
        project: str,
        session: str | None = None,
        since: DateTime | None = None,
        until: DateTime | None = None,
        roles: list[Role] | None = None,
        tiers: list[Tier] | None = None,
        newest_first: bool = False,
        as_of: AsOf | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> ObservationPage:
        view = await info.context.view(project, as_of)
        wanted = observations.ObservationFilter(session, since, until, roles or None, tiers or None)
        found = await info.context.in_thread(observations.list_observations, view, wanted, newest_first, first, after)
        return ObservationPage(
            nodes=[as_observation(found.view, row) for row in found.rows], page_info=page_info(found)
        )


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


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Give a project a name that is not in use. Ids and both clocks are kept.")
    async def rename_project(self, info: Info, project: str, to: str, wait: Wait = True) -> Receipt:
        return await _move(info, project, to, wait, merging=False)

    @strawberry.mutation(description="Move everything into another project, where it is recorded as of now.")
    async def merge_project(self, info: Info, project: str, into: str, wait: Wait = True) -> Receipt:
        return await _move(info, project, into, wait, merging=True)
