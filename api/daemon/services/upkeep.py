"""Consolidates, and applies retention if that is on, while nothing is being written."""

import logging
import threading
import time
from collections.abc import Iterable, Sequence

from ....graph.accept import Accepted
from ....graph.outbox.append import now
from ....graph.queries.view import open_view, shown_project
from ....graph.settings import load
from ....graph.store.database import Row
from ....graph.upkeep.consolidation.abstracts import written_abstracts
from ....graph.upkeep.consolidation.plan import new_run_id, plan_consolidation
from ....graph.upkeep.lives import upkeep_settings
from ....graph.upkeep.retention import expired
from ....graph.upkeep.rota import Duty, Rota
from ....schema.errors import GraphUnavailable
from ....schema.events import Event
from ....schema.settings import Llm, Retention
from ....schema.times import SECOND
from ...runtime import Runtime
from ...switch import Switch
from ..language_model import model_of
from .service import Shift

_LONGEST_NAP_SECONDS = 30
# Each job reads the whole project, so it runs once in this many idle periods at most: by default, six hours.
_IDLE_PERIODS_BETWEEN_RUNS = 24

log = logging.getLogger(__name__)


class _Caretaker:
    def __init__(self, runtime: Runtime, idle_seconds: float, stopping: threading.Event) -> None:
        self._runtime, self._idle_seconds, self._stopping = runtime, idle_seconds, stopping
        self._rota = Rota(runtime.outbox)
        self._retention = load(runtime.home, Retention)
        self._written_at = time.monotonic()

    def on_applied(self, events: Sequence[Event], recorded_at: int) -> None:
        self._rota.note(events)
        if not events[0].body.get("automatic"):
            self._written_at = time.monotonic()

    def run(self) -> None:
        while not self._stopping.wait(min(self._idle_seconds / 2, _LONGEST_NAP_SECONDS)):
            for project, duty in self._rota.duties().items():
                try:
                    self._look_after(project, duty)
                except GraphUnavailable:
                    self._rota.update(project, **vars(duty))
                except Exception:
                    log.exception("The upkeep of a project failed, and will be tried again later")

    def _is_idle(self) -> bool:
        quiet = time.monotonic() - self._written_at >= self._idle_seconds
        return quiet and not self._stopping.is_set() and self._runtime.graph_up and not self._runtime.pending()

    def _look_after(self, project: str, duty: Duty) -> None:
        """Each job is noted before it starts, so that one that fails is not repeated at once."""
        runtime = self._runtime
        due = now() - self._idle_seconds * _IDLE_PERIODS_BETWEEN_RUNS * SECOND
        # First, because what a consolidation takes as evidence is spared from then on.
        if self._retention.covers(shown_project(project)) and duty.retained_at < due and self._is_idle():
            self._rota.update(project, retained_at=now())
            self._submit("retention", project, expired(open_view(runtime.graph, project), self._retention).bodies())
        if duty.grown and duty.consolidated_at < due and self._is_idle() and runtime.applier.sharing.allows(project):
            self._rota.update(project, grown=False, consolidated_at=now())
            plan = plan_consolidation(runtime.home, open_view(runtime.graph, project), redo=False)
            self._submit("consolidate", project, plan.bodies())
            self._write_abstracts(project)

    def _write_abstracts(self, project: str) -> None:
        if Switch(self._runtime.home).refusal(shown_project(project)):
            return
        view, run = open_view(self._runtime.graph, project), new_run_id()
        settings = load(self._runtime.home, Llm)
        for row in written_abstracts(view, settings, model_of(self._runtime, settings, self._stopping)):
            self._submit("consolidate", project, [{"id": run, "known_at": view.known_at, "summaries": [row]}])
            if self._stopping.is_set():
                return

    def _submit(self, kind: str, project: str, bodies: Iterable[Row]) -> None:
        acceptor = self._runtime.acceptor()
        events = [acceptor.event(kind, project, body | {"automatic": True}, bulk=True) for body in bodies]
        if events and not self._stopping.is_set():
            self._runtime.writer.submit(Accepted([event.id for event in events], events), wait=True)


def start(runtime: Runtime, shift: Shift) -> None:
    idle_seconds = 60 * upkeep_settings(runtime.home).idle_minutes
    caretaker = _Caretaker(runtime, idle_seconds, shift.over)
    shift.enlist(runtime.applier.listeners, caretaker.on_applied)
    if idle_seconds:
        shift.spawn("upkeep", caretaker.run)
