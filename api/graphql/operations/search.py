"""Ranked search over records and exchanges, and read-only Cypher."""

import asyncio
from typing import Annotated, Any

import strawberry
from strawberry.scalars import JSON

from ....graph.queries.cypher import TOO_SLOW, run_cypher
from ....graph.queries.exchanges import ExchangeFilter
from ....graph.queries.observations import project_names
from ....graph.queries.view import View, open_view
from ....graph.recall import hits, scope
from ....graph.recall.answer import answer
from ....graph.recall.exchanges import search_exchanges
from ....graph.recall.question import Question
from ....graph.recall.replies import Turn
from ....schema.errors import BadInput, LimitExceeded
from ....schema.kinds import ExchangeKind, FactKind, Lane, Role, Tier
from ....schema.limits import CYPHER_SECONDS
from ..context import AsOf, Info, described, required
from ..scalars import DateTime
from ..types.records import Exchange, Fact, Observation, as_exchange, as_fact, as_observation


@strawberry.input(description="Narrows a search before the best hits are chosen.")
class RecallFilter:
    since: DateTime | None = described("From this time on: when an observation happened, or a fact became true.")
    until: DateTime | None = described("Exclusive.")
    kinds: list[FactKind] | None = described("Only facts of these kinds.")
    session: str | None = described("Only this session, by its key.")
    roles: list[Role] | None = described("Only what these said.")
    tiers: list[Tier] | None = described("Only these tiers.")


@strawberry.type(description="One term of a hit's score.")
class ScorePart:
    name: str = required("Such as text, vector, turns or outdated.")
    value: float = required("What it added; negative if it took away.")


@strawberry.type(description="The turn of a session that a hit cannot be understood without.")
class AdjacentTurn:
    id: strawberry.ID = required("The id of its observation.")
    text: str = required("Verbatim. Of a long one, the 1,400 characters nearest to the hit, with … at the cut.")


@strawberry.type(description="At most one hit for an observation or fact. `text` is the passage that matched.")
class Hit:
    id: strawberry.ID = required("The id of the observation or the fact.")
    text: str = required("The passage that matched.")
    score: float = required("Comparable within one answer only.")
    parts: list[ScorePart] = required("What the score is the sum of.")
    lanes: list[Lane] = required("The lanes that found it.")
    outdated: bool = required("True if the passage states a fact that no longer holds.")
    revisited: bool = required("True if a later exchange came back to its subject, so that it may be outdated.")
    observation: Observation | None = required("The observation that matched or, for a fact, the one it came from.")
    fact: Fact | None = required("The fact that matched, itself or within the observation.")
    reply: AdjacentTurn | None = required("The user's answer, if the observation is an agent's proposal or question.")
    reply_to: AdjacentTurn | None = required("What it answers, if the observation is a user's short reply.")


@strawberry.type(description="The answer to a search.")
class Recall:
    hits: list[Hit] = required("Best first.")
    degraded: bool = required("True when the answer came from the local fallback and may be incomplete.")


def _as_turn(turn: Turn | None) -> AdjacentTurn | None:
    return AdjacentTurn(id=strawberry.ID(turn.id), text=turn.text) if turn else None


def as_hit(view: View, hit: hits.Hit) -> Hit:
    return Hit(
        id=strawberry.ID(hit.id),
        text=hit.text,
        score=hit.score,
        parts=[ScorePart(name=name, value=value) for name, value in hit.parts.items() if value],
        lanes=[lane for lane in Lane if lane in hit.lanes],
        outdated=hit.outdated,
        revisited=bool(hit.revisited_by),
        observation=as_observation(view, hit.observation) if hit.observation else None,
        fact=as_fact(view, hit.fact) if hit.fact else None,
        reply=_as_turn(hit.reply),
        reply_to=_as_turn(hit.reply_to),
    )


@strawberry.type(description="An exchange that a search found.")
class ExchangeHit:
    exchange: Exchange = required("It is found once, however many of its turns match.")
    score: float = required("That of its best hit.")
    hits: list[Hit] = required("What matched in it, best first.")


@strawberry.type(description="A table.")
class CypherResult:
    columns: list[str] = required("Their names.")
    rows: list[JSON] = required("Each row is an array in column order.")
    truncated: bool = required("True if there were more than 1,000 rows.")


@strawberry.type
class Query:
    @strawberry.field(description="Ranked search over observations and facts. `lanes` defaults to all of them.")
    async def recall(
        self,
        info: Info,
        project: str,
        query: str,
        limit: int = 10,
        as_of: AsOf | None = None,
        filter: RecallFilter | None = None,
        lanes: list[Lane] | None = None,
        all_projects: Annotated[
            bool, strawberry.argument(description="Also search every other project that the token allows.")
        ] = False,
    ) -> Recall:
        context, as_of = info.context, as_of or AsOf()
        if lanes == []:
            raise BadInput("`lanes` is empty. Name at least one, or leave it out.")
        also = context.read_with(project, as_of.known_at)
        if all_projects:
            also = tuple(context.visible_projects(await context.in_thread(project_names, context.backend.graph)))
        question = Question(
            context.project(project),
            query,
            also,
            limit,
            as_of.valid_at,
            as_of.known_at,
            scope.RecallFilter(**vars(filter or RecallFilter())),
            lanes or tuple(Lane),
            context.runtime.zone,
            # What was known at a given time never changes, and a prompt stops being the latest.
            without_asking_prompt=as_of.known_at is None,
            among_equals=all_projects,
            branch=as_of.branch,
        )
        found = await context.in_thread(answer, context.backend, question)
        return Recall(hits=[as_hit(found.view, hit) for hit in found.hits], degraded=found.degraded)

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

    @strawberry.field(
        description="Read-only Cypher over the whole graph, so not for a token that is limited to some projects. "
        "`$validAt` and `$knownAt` are bound, in microseconds."
    )
    async def cypher(
        self, info: Info, query: str, parameters: JSON | None = None, as_of: AsOf | None = None
    ) -> CypherResult:
        context, as_of = info.context, as_of or AsOf()
        context.require_every_project("Cypher")
        given: Any = {} if parameters is None else parameters
        if not isinstance(given, dict):
            raise BadInput("`parameters` must be a JSON object.")
        work = context.in_thread(
            lambda: run_cypher(open_view(context.backend.graph, "", (), as_of.valid_at, as_of.known_at), query, given)
        )
        try:
            # Neo4j's own time limit does not cover planning.
            return CypherResult(**vars(await asyncio.wait_for(work, CYPHER_SECONDS + 1)))
        except TimeoutError:
            raise LimitExceeded(TOO_SLOW) from None
