"""Notices that Neo4j has stopped answering, even when it still accepts connections."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

import psutil

from ...schema.errors import GraphUnavailable
from ..store.database import Graph
from ..store.sockets import answers_a_greeting
from .managed import ManagedNeo4j

# How `notice_seconds` is spent: between probes, waiting for one, and waiting for any other sign of life.
_PAUSE, _PROBE, _GREETING = 0.35, 0.2, 0.3
# A server that shows life but answers nothing for this long is no use either.
_LONGEST_PROBE_SECONDS = 30
# Nobody else writes to the managed server, so it is probed less often while nothing uses it.
_RESTING_AFTER_SECONDS = 20
_RESTING_PAUSE_SECONDS = 30

log = logging.getLogger(__name__)


class Watchdog:
    """`probe` does a real read. `server` gives the managed Neo4j, if there is one."""

    def __init__(
        self, graph: Graph, probe: Callable[[], None], notice_seconds: float, server: Callable[[], ManagedNeo4j | None]
    ) -> None:
        self._graph = graph
        self._probe = probe
        self._notice_seconds = notice_seconds
        self._server = server
        self._stopping = threading.Event()
        self._prober = ThreadPoolExecutor(2, "probe")
        # Set by whoever is trying to connect, whose attempt would hang on a silent server too.
        self.connecting_since: float | None = None
        # Set by whoever changes the store.
        self.worked_at = self._probed_at = time.monotonic()

    def start(self) -> None:
        threading.Thread(target=self._run, name="watchdog", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()

    def _run(self) -> None:
        while not self._stopping.wait(self._notice_seconds * _PAUSE):
            try:
                if self._graph.up:
                    if not self._may_rest():
                        self._probed_at = time.monotonic()
                        self._watch(self._prober.submit(self._probe))
                elif (since := self.connecting_since) and time.monotonic() - since > self._notice_seconds * _PROBE:
                    self._give_up_if(not self._shows_life() and self.connecting_since == since)
            except GraphUnavailable:
                pass
            except Exception:
                log.exception("The check on Neo4j failed")
        self._prober.shutdown(wait=False)

    def _may_rest(self) -> bool:
        """A statement that hangs keeps the graph in use, so a frozen server is noticed as soon as it matters."""
        now, server = time.monotonic(), self._server()
        unused = not self._graph.in_use and now > self.worked_at + _RESTING_AFTER_SECONDS
        return bool(server and server.listening and unused and now < self._probed_at + _RESTING_PAUSE_SECONDS)

    def _watch(self, probe: Future[None]) -> None:
        deadline = time.monotonic() + max(_LONGEST_PROBE_SECONDS, self._notice_seconds)
        while not wait([probe], self._notice_seconds * _PROBE).done:
            if time.monotonic() > deadline or not self._shows_life():
                self._give_up_if(not probe.done())
                return
        probe.result()

    def _shows_life(self) -> bool:
        """A server that is collecting garbage greets nobody, but uses the processor."""
        before = self._cpu_seconds()
        if answers_a_greeting(self._graph.endpoint, self._notice_seconds * _GREETING):
            return True
        after = self._cpu_seconds()
        return before is not None and after is not None and after > before

    def _cpu_seconds(self) -> float | None:
        server = self._server()
        try:
            return sum(psutil.Process(pid).cpu_times()[:2]) if server and (pid := server.pid) else None
        except psutil.Error:
            return None

    def _give_up_if(self, silent: bool) -> None:
        if silent and not self._stopping.is_set():
            self._graph.give_up(f"Neo4j at {self._graph.address.uri} does not answer")
