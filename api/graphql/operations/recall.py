"""Ranked search."""

from typing import Annotated

import strawberry

from ....graph.queries.observations import project_names
from ....graph.queries.view import View
from ....graph.recall import hits, scope
from ....graph.recall.answer import answer
from ....graph.recall.question import Question
from ....graph.recall.replies import Turn
from ....schema.errors import BadInput
from ....schema.kinds import FactKind, Lane, Role, Tier
from ..context import AsOf, Info, described, required
from ..records import Fact, Observation, as_fact, as_observation
from ..scalars import DateTime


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
        also = context.read_along()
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
        )
        found = await context.in_thread(answer, context.backend, question)
        return Recall(hits=[as_hit(found.view, hit) for hit in found.hits], degraded=found.degraded)
