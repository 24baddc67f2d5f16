"""Listing sessions, observations and exchanges, and fetching a record by its id."""

import contextlib
from typing import Annotated

import strawberry

from ....graph.outbox.append import now
from ....graph.queries import entities, exchanges, history, observations
from ....graph.queries.exchanges import ExchangeFilter
from ....graph.queries.view import View
from ....schema.errors import EverwhenError
from ....schema.ids import derived_id, prefix_of
from ....schema.kinds import ExchangeKind, Role, Tier
from ....schema.times import DAY
from ..context import AsOf, Context, Info
from ..scalars import DateTime
from ..types.inputs import About, FromSource, SaidOn
from ..types.parts import Paged, Record
from ..types.records import Exchange, Fact, Observation, as_entity, as_exchange, as_fact, as_observation
from ..types.sessions import Session, as_session


@strawberry.type(description="Some sessions.")
class SessionPage(Paged[Session]): ...


@strawberry.type(description="Some observations.")
class ObservationPage(Paged[Observation]): ...


def _find_record(view: View, record_id: str) -> Record | None:
    match prefix_of(record_id):
        case "obs":
            observation = observations.observations_by_id(view, [record_id]).get(record_id)
            return as_observation(view, observation) if observation else None
        case "fact":
            fact = history.find_fact(view, record_id)
            return as_fact(view, fact) if fact else None
        case "ent":
            entity = entities.find_entity(view, record_id)
            return as_entity(view, entity) if entity else None
        case "exc" if row := exchanges.exchanges_by_id(view, [record_id]).get(record_id):
            return as_exchange(view, row)
    session = observations.find_session(view, record_id)
    return as_session(view, session) if session else None


@strawberry.type(description="Some exchanges.")
class ExchangePage(Paged[Exchange]): ...


async def _note_opened(context: Context, record: Record | None, as_of: AsOf | None) -> None:
    """Opening a memory slows its decay, and counts once a day. Looking into the past does not count."""
    looks_back = as_of is not None and (as_of.valid_at, as_of.known_at) != (None, None)
    if isinstance(record, Fact | Observation) and not context.caller.read_only and not looks_back:
        event_id = derived_id("sig", record.id, str(now() // DAY))
        event = context.event("open_record", record.project, {"id": record.id}, event_id)
        with contextlib.suppress(EverwhenError):  # A full outbox must not fail the read.
            await context.submit([event], wait=False)


@strawberry.type
class Query:
    @strawberry.field(
        description="The observation, fact, entity, exchange or session with this id. A session's key works too."
    )
    async def record(self, info: Info, project: str, id: strawberry.ID, as_of: AsOf | None = None) -> Record | None:
        found = await info.context.in_thread(_find_record, await info.context.view(project, as_of), id)
        await _note_opened(info.context, found, as_of)
        return found

    @strawberry.field(description="A project's sessions, newest first.")
    async def sessions(
        self, info: Info, project: str, as_of: AsOf | None = None, first: int = 100, after: str | None = None
    ) -> SessionPage:
        view = await info.context.view(project, as_of)
        found = await info.context.in_thread(observations.list_sessions, view, first, after)
        return SessionPage.of(found, as_session)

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
        about: About = None,
        branch: SaidOn = None,
        source: FromSource = None,
        exchange: Annotated[strawberry.ID | None, strawberry.argument(description="Only this exchange's.")] = None,
        evidence_for: Annotated[
            strawberry.ID | None, strawberry.argument(description="Only those that stated this fact.")
        ] = None,
    ) -> ObservationPage:
        view = await info.context.view(project, as_of)
        wanted = observations.ObservationFilter(
            session, since, until, roles or None, tiers or None, branch, source, about, exchange, evidence_for
        )
        found = await info.context.in_thread(observations.list_observations, view, wanted, newest_first, first, after)
        return ObservationPage.of(found, as_observation)

    @strawberry.field(
        name="exchanges", description="A project's exchanges by when they began, newest first. `until` is exclusive."
    )
    async def list_exchanges(
        self,
        info: Info,
        project: str,
        session: str | None = None,
        kinds: list[ExchangeKind] | None = None,
        since: DateTime | None = None,
        until: DateTime | None = None,
        as_of: AsOf | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> ExchangePage:
        view, wanted = await info.context.view(project, as_of), ExchangeFilter(session, kinds, since, until)
        found = await info.context.in_thread(exchanges.list_exchanges, view, wanted, first, after)
        return ExchangePage.of(found, as_exchange)
