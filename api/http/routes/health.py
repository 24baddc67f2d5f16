"""GET /health and Prometheus' GET /metrics, from one reading. Neither wakes a daemon that is asleep."""

from dataclasses import dataclass

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse

from ....graph.apply.refill import gaps
from ....graph.outbox import inspection
from ....graph.outbox.append import now
from ....graph.outbox.trouble import obstacles
from ....schema.times import SECOND
from ....schema.version import VERSION
from ...runtime import Runtime, Status
from ..access.guard import ANONYMOUS

_PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8"


@dataclass(frozen=True)
class Reading:
    status: Status
    counts: inspection.Counts
    asleep: bool
    # The names of the `doctor` checks that would fail.
    failing: list[str]

    @property
    def state(self) -> str:
        if self.status.starting:
            return "starting"
        return "degraded" if self.failing else "asleep" if self.asleep else "ok"

    @property
    def healthy(self) -> bool:
        return self.state in ("ok", "asleep")


def _read(runtime: Runtime) -> Reading:
    status, counts, models = runtime.status(), inspection.counts(runtime.outbox), runtime.backend.models
    faults = {
        "graph": not status.graph_up and not runtime.asleep,
        "embedding": models.settings.enabled and (models.vector_problem or models.reranker_problem),
        "outbox": runtime.applier.stalled or counts.is_nearly_full(runtime.outage_settings.outbox_mb),
        "disk": "disk" in obstacles(runtime.home),
        "parked": status.parked,
        "refill": gaps(runtime.outbox),
    }
    return Reading(status, counts, runtime.asleep, [name for name, fault in faults.items() if fault])


def _metrics(runtime: Runtime) -> str:
    reading = _read(runtime)
    status, counts = reading.status, reading.counts
    lag = max(now() - counts.oldest_queued_at, 0) / SECOND if counts.oldest_queued_at else 0
    rows: list[tuple[str, str, float]] = [
        ("healthy", "1 when /health answers 200.", int(reading.healthy)),
        ("graph_up", "1 when Neo4j answers.", int(status.graph_up)),
        ("asleep", "1 while Neo4j and the models are released for lack of work.", int(reading.asleep)),
        ("pending", "Accepted writes that are not yet fully applied.", status.pending),
        ("parked", "Accepted writes that the graph refused.", status.parked),
        ("outbox_queued", "Events that wait for the graph.", counts.queued),
        ("outbox_retained", "Delivered events that are kept for a refill.", counts.retained),
        ("outbox_lag_seconds", "The age of the oldest queued event.", lag),
        ("outbox_bytes", "How much of the outbox is in use.", counts.bytes),
        ("outbox_limit_bytes", "The size at which it refuses writes.", runtime.outage_settings.outbox_mb * 10**6),
        ("missing_vectors", "Passages that wait for their vector.", runtime.applier.missing_vectors),
        ("applied_events_total", "Events applied since the daemon started.", runtime.applier.applied),
        ("outages_total", "Times that Neo4j was lost since the daemon started.", runtime.graph.outages),
    ]
    lines = []
    for name, meaning, value in rows:
        kind = "counter" if name.endswith("_total") else "gauge"
        lines += [f"# HELP everwhen_{name} {meaning}", f"# TYPE everwhen_{name} {kind}", f"everwhen_{name} {value}"]
    return "\n".join(lines) + "\n"


def attach(app: FastAPI, runtime: Runtime) -> None:
    @app.api_route("/health", methods=["GET", "HEAD"])
    async def health(request: Request) -> Response:
        reading = await runtime.in_thread(_read, runtime)
        status = reading.status
        body = {"status": reading.state, "failing": reading.failing, "graph_up": status.graph_up}
        body |= {"pending": status.pending, "parked": status.parked}
        # Notices name addresses and paths.
        if request.state.caller != ANONYMOUS:
            body |= {"version": VERSION, "notices": status.notices}
        return JSONResponse(body, 200 if reading.healthy else 503)

    @app.get("/metrics")
    async def metrics() -> Response:
        return Response(await runtime.in_thread(_metrics, runtime), media_type=_PROMETHEUS_TEXT)
