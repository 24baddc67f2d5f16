"""Weight, feedback and pinning."""

import contextlib

import strawberry

from ....graph.accept import Accepted
from ....graph.outbox.append import now
from ....graph.queries.view import USER_PROJECT
from ....graph.upkeep.lives import pinned_records, standing_of, with_lives
from ....graph.upkeep.signals import project_of
from ....schema.errors import BadInput, EverwhenError, NotFound
from ....schema.ids import derived_id
from ....schema.times import DAY
from ..context import AsOf, Context, Info, Receipt, Wait, required
from ..extend import field_of
from ..records import Fact, Observation, Record, as_fact, as_observation
from ..scalars import DateTime


@strawberry.type(description="How much a memory matters at `asOf`. It is worked out from its history when it is read.")
class Standing:
    weight: float = required("From 0.1 to 5: its start, its independent evidence and its feedback.")
    decay: float = required("From 0 to 1: the share that is left after the days since `confirmedAt`.")
    strength: float = required("`weight` times `decay`, and at least 0.1.")
    confirmed_at: DateTime = required("When it was last stated independently, or found useful.")
    occasions: int = required("In how many sessions or sources it was stated, echoes by an agent left out.")
    pinned: bool = required("A pinned memory does not decay, leads the brief, and is spared by retention.")


async def _standing(root: Record, info: Info) -> Standing:
    key = root.row.get("version_id", root.id)
    row = root.row if "life" in root.row else await info.context.load(with_lives, root.view, key)
    if row is None:
        raise NotFound(f"The record {root.id!r} has just been forgotten.")
    found = standing_of(info.context.backend.home, root.view, row)
    return Standing(**vars(found), strength=found.strength)


@field_of(Fact, "Its weight and decay, and whether it is pinned.", name="standing")
async def standing_of_fact(root: Fact, info: Info) -> Standing:
    return await _standing(root, info)


@field_of(Observation, "Its weight and decay, and whether it is pinned.", name="standing")
async def standing_of_observation(root: Observation, info: Info) -> Standing:
    return await _standing(root, info)


@field_of(Observation, "For a note in the working tier: when recall stops finding it.")
def expires_at(root: Observation) -> DateTime | None:
    return root.row.get("expires_at")


async def note_opened(context: Context, record: Record | None, as_of: AsOf | None) -> None:
    """Opening a memory slows its decay, and counts once a day. Looking into the past does not count."""
    looks_back = as_of is not None and (as_of.valid_at, as_of.known_at) != (None, None)
    if isinstance(record, Fact | Observation) and not context.caller.read_only and not looks_back:
        event_id = derived_id("sig", record.id, str(now() // DAY))
        event = context.event("open_record", record.project, {"id": record.id}, event_id)
        with contextlib.suppress(EverwhenError):  # A full outbox must not fail the read.
            await context.write(lambda: Accepted([event.id], [event]), wait=False)


async def _signal(
    info: Info, kind: str, project: str, record_id: str, wait: bool, score: float | None = None
) -> Receipt:
    context = info.context
    if context.backend.graph.up and context.read_along() and project != USER_PROJECT:
        # Recall mixes in what is kept under `@user`, and its caller knows only the id.
        with contextlib.suppress(EverwhenError):
            view = await context.view(project)
            if await context.in_thread(project_of, view, record_id) in view.projects[1:]:
                project = USER_PROJECT
    return await context.submit([context.event(kind, project, {"id": record_id, "score": score})], wait, [record_id])


@strawberry.type
class Query:
    @strawberry.field(description="The pinned facts that hold and the pinned observations, the last pinned first.")
    async def pinned(self, info: Info, project: str, as_of: AsOf | None = None) -> list[Record]:
        view = await info.context.view(project, as_of)
        rows = await info.context.in_thread(pinned_records, view)
        return [(as_fact if "version_id" in row else as_observation)(view, row) for row in rows]


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Say how useful an observation or fact was, from 0 (misleading) to 1. At 0.5 its weight stays."
    )
    async def feedback(self, info: Info, project: str, id: strawberry.ID, score: float, wait: Wait = True) -> Receipt:
        if not 0 <= score <= 1:
            raise BadInput(f"The score is {score}; it must be from 0 (misleading) to 1 (just what was needed).")
        return await _signal(info, "feedback", project, id, wait, score)

    @strawberry.mutation(description="Keep an observation or fact from decaying, and put it first in the brief.")
    async def pin(self, info: Info, project: str, id: strawberry.ID, wait: Wait = True) -> Receipt:
        return await _signal(info, "pin", project, id, wait)

    @strawberry.mutation(description="Take a pin away.")
    async def unpin(self, info: Info, project: str, id: strawberry.ID, wait: Wait = True) -> Receipt:
        return await _signal(info, "unpin", project, id, wait)
