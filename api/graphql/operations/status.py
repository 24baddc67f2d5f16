"""The daemon's state, the caller's rights, what the store holds, and the live feed of writes."""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress

import strawberry

from ....graph.context.usage import injections
from ....graph.outbox.append import now
from ....graph.queries.observations import project_names
from ....graph.queries.view import USER_PROJECT, View, open_view, shown_project
from ....graph.upkeep.stats import bytes_under, tally
from ....schema.events import Event
from ....schema.times import DAY, SECOND
from ..context import AsOf, Context, Info, WriteState, required
from ..scalars import DateTime
from ..types.parts import NamedCount, named_counts

_RECENT = 30 * DAY
_MOST_EVENTS = 20
_MOST_WAITING = 100
_TEXT_CHARS = 200


@strawberry.type(description="The state of this daemon. It answers also when the graph does not.")
class Status:
    graph_up: bool = required("Whether Neo4j answers.")
    starting: bool = required("True while Neo4j is on its way up and nothing is known to be wrong.")
    pending: int = required(
        "Accepted writes that are not yet fully applied, vectors, extraction and the session brief included."
    )
    parked: int = required("Accepted writes that the graph refused. They are kept with their reason.")
    notices: list[str] = required("What is reduced or wrong, with what to do about it.")
    problem: str | None = required("What keeps the graph down that waiting will not cure.")


@strawberry.type(description="Whoever sent this request.")
class Viewer:
    name: str = required("`owner` for the home's own token, or else the name of an issued one.")
    read_only: bool = required("Whether mutations are refused.")
    reviewer: bool = required("Whether it may approve and reject proposals.")


@strawberry.type(description="Counts of the observations, current facts and folds of one project, or of all.")
class Stats:
    observations: int = required("Those that have not expired or been replaced.")
    facts: int = required("Those that hold.")
    sessions: int = required("How many sessions there are. Each has a summary, which is drawn when asked for.")
    folds: int = required("Summaries that stand for several old sessions.")
    tiers: list[NamedCount] = required("By tier.")
    kinds: list[NamedCount] = required("Facts by kind, and observations by role.")
    hosts: list[NamedCount] = required("By the agent that they came through.")
    projects: list[NamedCount] = required("By project.")
    growth: list[NamedCount] = required("By the month in which they happened or were said, oldest first.")
    text_megabytes: float = required("Their text, in millions of characters.")
    disk_bytes: float = required("This home's folder now, for all projects, with Neo4j's files if it manages them.")
    injections: int = required("How often this home has given memories to an agent.")
    tokens_injected: float = required("The tokens in all of those.")
    tokens_injected_recently: float = required("The tokens in those of the last 30 days.")


def _readable(context: Context, view: View) -> list[str]:
    names = project_names(view.graph)
    return [n for n in names if n in context.read_along() or (shown_project(n) != USER_PROJECT and context.may_use(n))]


def _stats(context: Context, project: str | None, as_of: AsOf) -> Stats:
    home, stored = context.backend.home, "" if project is None else context.project(project)
    view = open_view(context.backend.graph, stored, (), as_of.valid_at, as_of.known_at)
    names = [stored] if stored else _readable(context, view)
    found = tally(view, names, context.runtime.zone)
    given = [(at * SECOND, tokens) for name in names for at, tokens in injections(home, shown_project(name))]
    given = [(at, tokens) for at, tokens in given if at <= view.valid_at]
    return Stats(
        **{name: found.totals[name] for name in ("observations", "facts", "sessions", "folds")},
        tiers=named_counts(found.tiers.items()),
        kinds=named_counts(found.kinds.most_common()),
        hosts=named_counts(found.hosts.most_common()),
        projects=named_counts((shown_project(name), count) for name, count in found.projects.most_common()),
        growth=named_counts(sorted(found.months.items())),
        text_megabytes=found.chars / 1e6,
        disk_bytes=bytes_under(home.path),
        injections=len(given),
        tokens_injected=sum(tokens for _, tokens in given),
        tokens_injected_recently=sum(tokens for at, tokens in given if at > view.valid_at - _RECENT),
    )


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


def _activity(events: Sequence[Event], recorded_at: int | None) -> Activity:
    return Activity(
        state=WriteState.QUEUED if recorded_at is None else WriteState.APPLIED,
        at=DateTime(recorded_at or now()),
        total=len(events),
        events=[_preview(event) for event in events[-_MOST_EVENTS:]],
    )


def _preview(event: Event) -> ActivityEvent:
    text = event.body.get("text")
    start = text[:_TEXT_CHARS] if isinstance(text, str) else None
    return ActivityEvent(id=strawberry.ID(event.id), kind=event.kind, text=start)


@strawberry.type
class Query:
    @strawberry.field(description="Whether the graph is up, and how much is still to be applied.")
    async def status(self, info: Info) -> Status:
        return Status(**vars(await info.context.in_thread(info.context.runtime.status)))

    @strawberry.field(description="The rights of this token or browser session.")
    def viewer(self, info: Info) -> Viewer:
        caller = info.context.caller
        return Viewer(name=caller.name, read_only=caller.read_only, reviewer=caller.reviewer)

    @strawberry.field(description="Counts for a project or, without one, for all that this token may read.")
    async def stats(self, info: Info, project: str | None = None, as_of: AsOf | None = None) -> Stats:
        return await info.context.in_thread(_stats, info.context, project, as_of or AsOf())


@strawberry.type(description="Live feeds, over a WebSocket.")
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
