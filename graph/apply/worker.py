"""The thread that connects to the graph, migrates it, and keeps the applier going."""

import logging
import threading

from ...schema.errors import GraphUnavailable, SetupError
from ..backend import Backend
from ..database import WrongCredentials
from ..migrations.runner import migrate
from .applier import Applier

# Hooks write to the outbox from other processes, and their nudge can be lost.
_POLL_SECONDS = 1.0
_FIRST_PAUSE_SECONDS = 0.05
_LONGEST_PAUSE_SECONDS = 2.0
_SETUP_PAUSE_SECONDS = 10.0

log = logging.getLogger(__name__)


class Worker:
    def __init__(self, backend: Backend, applier: Applier) -> None:
        self._backend = backend
        self._applier = applier
        self._woken = threading.Event()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="applier", daemon=True)
        self.tried_connecting = False
        self.has_connected = False
        self.busy = True
        # What stands in the way that waiting will not cure.
        self.problem: str | None = None

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self, patience_seconds: float = 5) -> None:
        """A batch that is cut short is applied by the next run."""
        self._stopping.set()
        self._woken.set()
        self._thread.join(patience_seconds)

    def _run(self) -> None:
        pause_seconds = _FIRST_PAUSE_SECONDS
        while not self._stopping.is_set():
            self._woken.clear()
            try:
                if not self._backend.graph.up:
                    self._connect()
                self.busy = True
                if not self._applier.step():
                    self.busy = False
                    self._woken.wait(_POLL_SECONDS)
                pause_seconds = _FIRST_PAUSE_SECONDS
            except (SetupError, WrongCredentials) as error:
                self._backend.graph.problem, self.problem = str(error), f"{error}."
                self._stopping.wait(_SETUP_PAUSE_SECONDS)
            except Exception as error:
                if not isinstance(error, GraphUnavailable) and not self._stopping.is_set():
                    log.exception("The applier failed, and will try again")
                self._stopping.wait(pause_seconds)
                if self.has_connected or not self._backend.graph.address.managed:
                    pause_seconds = min(pause_seconds * 2, _LONGEST_PAUSE_SECONDS)

    def _connect(self) -> None:
        graph = self._backend.graph
        try:
            migrate(graph)
            graph.up = self.has_connected = True
        finally:
            self.tried_connecting = True
        self.problem = None
        self._backend.models.store_changed()
        self._applier.recheck_vectors()
        log.info("Connected to %s", graph.address.uri)
