"""Listing, searching and following exchanges."""

from typing import Annotated

import strawberry

from ....graph.queries import exchanges
from ....graph.queries.exchanges import ExchangeFilter
from ....graph.recall.exchanges import search_exchanges
from ....schema.kinds import ExchangeKind
from ....schema.limits import check_count
from ..context import AsOf, Info, required
from ..extend import field_of
from ..records import Entity, Exchange, Observation, PageInfo, as_entity, as_exchange, as_observation, page_info
from ..scalars import DateTime
from .browse import Session
from .recall import Hit, as_hit

_LINKS = {
    "ledTo": ("LED_TO", True, "The commits that it made."),
    "ledFrom": ("LED_TO", False, "For a commit: the conversations that made it."),
    "reverts": ("REVERTS", True, "For a commit: those that it takes back."),
    "revertedBy": ("REVERTS", False, "For a commit: those that take it back."),
    "revisits": ("REVISITS", True, "Earlier exchanges on its subject."),
    "revisitedBy": ("REVISITS", False, "Later exchanges on its subject, which may have changed what it settled."),
}


@strawberry.type(description="Some exchanges.")
class ExchangePage:
    nodes: list[Exchange] = required("This page.")
    page_info: PageInfo = required("How to go on.")


@strawberry.type(description="An exchange that a search found.")
class ExchangeHit:
    exchange: Exchange = required("It is found once, however many of its turns match.")
    score: float = required("That of its best hit.")
    hits: list[Hit] = required("What matched in it, best first.")


async def _span(root: Exchange, info: Info) -> list[int]:
    # It may have been forgotten since it was listed.
    return await info.context.load(exchanges.spans, root.view, root.id) or [root.row["at"]]


@field_of(Exchange, "The time of its first observation.")
async def started_at(root: Exchange, info: Info) -> DateTime:
    return DateTime((await _span(root, info))[0])


@field_of(Exchange, "The time of its last observation.")
async def last_at(root: Exchange, info: Info) -> DateTime:
    return DateTime((await _span(root, info))[-1])


@field_of(Exchange, "What was said and done, in order.")
async def observations(
    root: Exchange,
    info: Info,
    first: int = 100,
    with_tools: Annotated[bool, strawberry.argument(description="False leaves out tool calls.")] = True,
) -> list[Observation]:
    check_count("first", first)
    rows = await info.context.load(exchanges.held_observations, root.view, root.id, first, with_tools)
    return [as_observation(root.view, row) for row in rows or ()]


@field_of(Exchange, "The files and symbols that its tool calls touched or its text names.")
async def touched(root: Exchange, info: Info, first: int = 50) -> list[Entity]:
    check_count("first", first)
    rows = await info.context.load(exchanges.touched, root.view, root.id, first)
    return [as_entity(root.view, row) for row in rows or ()]


def _add_link(name: str, kind: str, outgoing: bool, description: str) -> None:
    async def follow(root: Exchange, info: Info, first: int = 20) -> list[Exchange]:
        check_count("first", first)
        rows = await info.context.load(exchanges.linked, root.view, root.id, first, kind, outgoing)
        return [as_exchange(root.view, row) for row in rows or ()]

    follow.__name__ = name
    field_of(Exchange, f"{description} Newest first.")(follow)


for _name, _link in _LINKS.items():
    _add_link(_name, *_link)


@field_of(Session, "Its exchanges, in order.", name="exchanges")
async def exchanges_of_session(root: Session, info: Info, first: int = 100) -> list[Exchange]:
    check_count("first", first)
    rows = await info.context.load(exchanges.session_exchanges, root.view, root.id, first)
    return [as_exchange(root.view, row) for row in rows or ()]


@field_of(Observation, "Null for a note outside a session, and for a document that is no commit or decision record.")
async def exchange(root: Observation, info: Info) -> Exchange | None:
    row = await info.context.load(exchanges.exchanges_of, root.view, root.id)
    return as_exchange(root.view, row) if row else None


@strawberry.type
class Query:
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
        return ExchangePage(nodes=[as_exchange(found.view, row) for row in found.rows], page_info=page_info(found))

    @strawberry.field(
        name="searchExchanges",
        description="The exchanges in which `recall` finds its hits, best first. `since` and `until` narrow the hits.",
    )
    async def search(
        self,
        info: Info,
        project: str,
        query: str,
        session: str | None = None,
        kinds: list[ExchangeKind] | None = None,
        since: DateTime | None = None,
        until: DateTime | None = None,
        as_of: AsOf | None = None,
        limit: int = 10,
    ) -> list[ExchangeHit]:
        context = info.context
        view, wanted = await context.view(project, as_of), ExchangeFilter(session, kinds, since, until)
        found = await context.in_thread(
            search_exchanges, context.backend, view, query, wanted, limit, context.runtime.zone
        )
        return [
            ExchangeHit(exchange=as_exchange(view, row), score=hits[0].score, hits=[as_hit(view, hit) for hit in hits])
            for row, hits in found
        ]
