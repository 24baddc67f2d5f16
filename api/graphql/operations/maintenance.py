"""What only the home's owner may do: look into the outbox, check the store, and upgrade it."""

import strawberry
from strawberry.scalars import JSON

from ....graph.apply import refill
from ....graph.outbox import inspection
from ....graph.outbox.trouble import dismiss_losses
from ....graph.queries.view import shown_project
from ....graph.store.migrations.runner import current_format, migrate
from ....graph.store.pulse import machines
from ....schema.errors import BadInput
from ....schema.limits import check_count
from ..context import Context, Info, require_owner, required
from ..doctor import store_checks, trace
from ..doctor.check import Check
from ..scalars import DateTime


@strawberry.type(description="A stretch of recorded time whose writes from this home a restored graph lacks for good.")
class SyncGap:
    after: DateTime | None = required("The last write that the backup had. Null if it had none.")
    through: DateTime = required("The last write that was pruned from the outbox.")


@strawberry.type(description="A home that has written to this graph.")
class SyncMachine:
    name: str = required("As on its records.")
    last_write: DateTime = required("Its watermark.")
    this: bool = required("True for the home of this daemon.")


@strawberry.type(description="An accepted write that the graph refused.")
class ParkedEvent:
    id: strawberry.ID = required("For `retryParked` and `dropParked`.")
    kind: str = required("Such as remember or end_fact.")
    project: str = required("The project that it was for.")
    accepted_at: DateTime = required("When it was acknowledged.")
    code: str = required("The error's code.")
    reason: str = required("Why it was refused.")
    body: JSON = required("What was sent, after redaction.")


@strawberry.type(description="This home's outbox.")
class Sync:
    queued: int = required("Events that wait for the graph.")
    importing: int = required("Those of them that belong to an import, and go last.")
    parked: int = required("Events that the graph refused.")
    retained: int = required("Delivered events that are kept to refill a restored graph.")
    oldest_queued_at: DateTime | None = required("When the event that has waited longest was accepted.")
    megabytes: float = required("How much of the outbox is in use.")
    limit_megabytes: int = required("The size at which it refuses writes.")
    missing_vectors: int = required("Passages that still wait for their vector.")
    gaps: list[SyncGap] = required("What a refill could not bring back.")

    @strawberry.field(description="Every home that writes to this graph, latest first. Empty during an outage.")
    async def machines(self, info: Info) -> list[SyncMachine]:
        backend = info.context.backend
        rows = await info.context.in_thread(machines, backend.graph) if backend.graph.up else []
        return [
            SyncMachine(name=row["machine"], last_write=row["recorded_at"], this=row["id"] == backend.outbox.id)
            for row in rows
        ]

    @strawberry.field(
        description="The events that the graph refused, oldest first; then the held ones, with code HELD."
    )
    async def parked_events(self, info: Info, first: int = 100) -> list[ParkedEvent]:
        check_count("first", first)
        entries = await info.context.in_thread(inspection.parked, info.context.backend.outbox, first)
        return [
            ParkedEvent(
                id=strawberry.ID(entry.event.id),
                kind=entry.event.kind,
                project=shown_project(entry.event.project),
                accepted_at=DateTime(entry.event.accepted_at),
                code=entry.error_code or "HELD",
                reason=entry.error or "Held until its project is shared with the server.",
                body=JSON(entry.event.body),
            )
            for entry in entries
        ]


def _sync(context: Context) -> Sync:
    require_owner(context, "Looking into the outbox")
    runtime = context.runtime
    counts = inspection.counts(runtime.outbox)
    return Sync(
        queued=counts.queued,
        importing=counts.importing,
        parked=counts.parked,
        retained=counts.retained,
        oldest_queued_at=DateTime(counts.oldest_queued_at) if counts.oldest_queued_at else None,
        megabytes=round(counts.bytes / 1e6, 2),
        limit_megabytes=runtime.outage_settings.outbox_mb,
        missing_vectors=runtime.applier.missing_vectors,
        gaps=[
            SyncGap(after=DateTime(gap.after) if gap.after else None, through=DateTime(gap.through))
            for gap in refill.gaps(runtime.outbox)
        ],
    )


@strawberry.type(name="Check", description="One thing that was looked at.")
class CheckResult:
    name: str = required("Such as graph, indexes or parked; in a trace, the stage.")
    status: str = required("ok, warning or failed.")
    detail: str = required("What was found.")
    fix: str | None = required("The command that mends it.")


def _results(checks: list[Check]) -> list[CheckResult]:
    return [CheckResult(**vars(check)) for check in checks]


@strawberry.type(description="The store's format before and after. They are equal if there was nothing to do.")
class Migration:
    before: int = required("0 for an empty database.")
    after: int = required("The format that this release needs.")


@strawberry.type
class Query:
    @strawberry.field(description="This home's outbox. It answers during an outage too. Not for issued tokens.")
    async def sync(self, info: Info) -> Sync:
        return await info.context.in_thread(_sync, info.context)

    @strawberry.field(description="Follows a text through queue, index, project and budget, up to where it stopped.")
    async def trace(self, info: Info, project: str, text: str) -> list[CheckResult]:
        context = info.context
        require_owner(context, "Tracing")
        if not text.strip():
            raise BadInput("The text to trace is empty.")
        stored, also = context.project(project), context.read_with(project)
        return _results(await context.in_thread(trace.follow, context.runtime, stored, also, text))


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Try the graph now, without waiting for the back-off.")
    async def replay(self, info: Info) -> Sync:
        require_owner(info.context, "Replaying")
        info.context.runtime.hurry()
        return await info.context.in_thread(_sync, info.context)

    @strawberry.mutation(description="Queue parked events again; without `ids`, all of them. Gives their number.")
    async def retry_parked(self, info: Info, ids: list[strawberry.ID] | None = None) -> int:
        context = info.context
        require_owner(context, "Retrying parked events")
        count = await context.in_thread(inspection.retry_parked, context.backend.outbox, ids)
        context.runtime.wake()
        return count

    @strawberry.mutation(description="Delete parked events for good; without `ids`, all of them. Gives their number.")
    async def drop_parked(self, info: Info, ids: list[strawberry.ID] | None = None) -> int:
        context = info.context
        require_owner(context, "Dropping parked events")
        return await context.in_thread(inspection.drop_parked, context.backend.outbox, ids)

    @strawberry.mutation(description="Stop reporting the gaps, and the other lost writes, that are known.")
    async def dismiss_gaps(self, info: Info) -> Sync:
        require_owner(info.context, "Dismissing gaps")
        await info.context.in_thread(refill.dismiss_gaps, info.context.backend.outbox)
        await info.context.in_thread(dismiss_losses, info.context.backend.home)
        return await info.context.in_thread(_sync, info.context)

    @strawberry.mutation(
        description="Checks the store, with a real write and read that are erased again. `fix` mends the indexes."
    )
    async def check_store(self, info: Info, fix: bool = False) -> list[CheckResult]:
        require_owner(info.context, "Checking the store")
        return _results(await info.context.in_thread(store_checks.run, info.context.runtime, fix))

    @strawberry.mutation(description="Bring a shared store to this release's format. Other machines queue meanwhile.")
    async def migrate(self, info: Info) -> Migration:
        context = info.context
        require_owner(context, "Migrating")
        before = current_format()
        # A private store is backed up first, which the daemon sees to by itself.
        if not context.backend.graph.address.managed:
            before = await context.in_thread(migrate, context.backend.graph)
        context.runtime.hurry()
        return Migration(before=before, after=current_format())

    @strawberry.mutation(
        description="Drop every vector and make them anew with this daemon's model, in the background. "
        "Search goes on meanwhile. Gives the number of passages."
    )
    async def reembed(self, info: Info) -> int:
        require_owner(info.context, "Embedding again")
        return await info.context.in_thread(info.context.runtime.applier.reembed)
