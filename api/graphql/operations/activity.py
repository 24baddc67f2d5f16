"""The live feed of one project's writes."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress

import strawberry

from ....graph.outbox.append import now
from ....schema.events import Event
from ..context import Info, WriteState, required
from ..scalars import DateTime

_MOST_EVENTS = 20
_MOST_WAITING = 100
_TEXT_CHARS = 200


@strawberry.type(description="One write.")
class ActivityEvent:
    id: strawberry.ID = required("For an observation or a stated fact, the id of that record.")
    kind: str = required("What it does, such as `observe`, `remember`, `end_fact` or `task`. More may be added.")
    text: str | None = required(f"The first {_TEXT_CHARS} characters of its redacted text, if it has any.")


@strawberry.type(description="Writes that were accepted, or applied, together.")
class Activity:
    state: WriteState = required("Hooks write to the outbox themselves, so theirs show only once APPLIED.")
    at: DateTime = required("When. For APPLIED, a read with this `knownAt` sees them.")
    total: int = required("How many there were.")
    events: list[ActivityEvent] = required(f"The last {_MOST_EVENTS} of them.")


@strawberry.type
class Subscription:
    @strawberry.subscription(
        description="A project's writes through this daemon, from now on. "
        f"A reader that falls {_MOST_WAITING} messages behind loses the oldest."
    )
    async def activity(self, info: Info, project: str) -> AsyncGenerator[Activity, None]:
        stored, runtime = info.context.project(project), info.context.runtime
        loop = asyncio.get_running_loop()
        waiting: asyncio.Queue[Activity] = asyncio.Queue(_MOST_WAITING)

        def keep(activity: Activity) -> None:
            if waiting.full():
                waiting.get_nowait()
            waiting.put_nowait(activity)

        def tell(events: Sequence[Event], recorded_at: int | None = None) -> None:
            if own := [event for event in events if event.project == stored]:
                with suppress(RuntimeError):  # The loop closes first at a stop, and the write must not fail for it.
                    loop.call_soon_threadsafe(keep, _activity(own, recorded_at))

        runtime.writer.listeners.append(tell)
        runtime.applier.listeners.append(tell)
        try:
            while True:
                yield await waiting.get()
        finally:
            runtime.writer.listeners.remove(tell)
            runtime.applier.listeners.remove(tell)


def _activity(events: Sequence[Event], recorded_at: int | None) -> Activity:
    return Activity(
        state=WriteState.QUEUED if recorded_at is None else WriteState.APPLIED,
        at=DateTime(recorded_at or now()),
        total=len(events),
        events=[
            ActivityEvent(id=strawberry.ID(event.id), kind=event.kind, text=_preview(event))
            for event in events[-_MOST_EVENTS:]
        ],
    )


def _preview(event: Event) -> str | None:
    text = event.body.get("text")
    return text[:_TEXT_CHARS] if isinstance(text, str) else None
