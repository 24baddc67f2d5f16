"""One home's living parts, shared by every door of its daemon."""

import asyncio
import getpass
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, ParamSpec, TypeVar

from ..extractors.known_secrets import KnownSecrets
from ..graph.accept import Acceptor
from ..graph.apply.applier import Applier
from ..graph.apply.refill import gaps
from ..graph.apply.worker import Worker
from ..graph.apply.writer import Writer
from ..graph.fallback.library import FILE_NAME as FALLBACK_FILE
from ..graph.home import Home
from ..graph.outbox.connection import PARKED, QUEUED
from ..graph.outbox.store import Outbox
from ..graph.outbox.trouble import troubles
from ..graph.priority import favour_requests
from ..graph.settings import load, zone_of
from ..graph.store.address import Neo4jAddress
from ..graph.store.backend import Backend
from ..graph.store.database import Graph
from ..graph.store.fallback_file import Fallback
from ..graph.store.models import Models
from ..schema.errors import GraphUnavailable
from ..schema.settings import General, Outages
from .caller import Caller
from .shared_server import server_name
from .switch import shared_with

if TYPE_CHECKING:
    from ..graph.server.managed import ManagedNeo4j

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Most of them only wait: for Neo4j, or for their write to be applied.
_THREADS = 128
_LONGEST_START_SECONDS = 540


@dataclass(frozen=True)
class Status:
    graph_up: bool
    starting: bool
    pending: int
    parked: int
    notices: list[str]
    problem: str | None


class Runtime:
    def __init__(self, home: Home, address: Neo4jAddress) -> None:
        home.ensure()
        self.home = home
        self.zone = zone_of(home)
        self.author = load(home, General).author or _login_name()
        self.server: ManagedNeo4j | None = None
        self.graph = Graph(address)
        self.outbox = Outbox(home.outbox_path)
        self.outbox.on_replaced = self._outbox_replaced
        self.outage_settings = load(home, Outages)
        fallback = Fallback(home.file(FALLBACK_FILE))
        self.backend = Backend(home, self.graph, self.outbox, Models(home, self.graph), fallback, self.zone)
        self.applier = Applier(self.backend, self._shared_projects)
        self.applier.listeners.append(fallback.note_applied)
        self.writer = Writer(self.backend, self.applier)
        self.writer.listeners.append(lambda events: self.wake())
        # Services add to these: work that follows from applied writes, and things the user should know.
        self.pending_counters: list[Callable[[], int]] = []
        self.notice_sources: list[Callable[[], list[str]]] = [self.backend.models.notices, self._outbox_notices]
        self.reasons_to_stay_awake: list[Callable[[], bool]] = []
        # Those that the store still holds, which no answer may repeat.
        self.known_secrets = KnownSecrets()
        self._worker: Worker | None = None
        self._threads = ThreadPoolExecutor(_THREADS, "request")

    def start(self) -> None:
        """Returns at once. Models load while Neo4j starts."""
        favour_requests()
        self._worker = Worker(self.backend, self.applier, self.outage_settings, lambda: self.server)
        self._worker.start()
        self.backend.models.begin_loading()

    resume = start

    def sleep(self) -> None:
        if self._worker:
            self._worker.stop()
        self._worker = None
        self.graph.disconnect()
        self.backend.models.release()
        self.backend.fallback.close()

    def stop(self) -> None:
        self.sleep()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def wake(self) -> None:
        self.applier.nudged.set()

    def hurry(self) -> None:
        """Try the graph now, without waiting for the back-off."""
        if worker := self._worker:
            worker.hurry()

    @property
    def worker(self) -> Worker:
        if self._worker is None:
            raise GraphUnavailable("The daemon is asleep or stopping.")
        return self._worker

    @property
    def graph_up(self) -> bool:
        return self.graph.up

    @property
    def asleep(self) -> bool:
        return self._worker is None

    @property
    def starting(self) -> bool:
        """Neo4j is on its way up and nothing is known to be wrong."""
        worker = self._worker
        if worker is None or worker.problem or (self.graph.up and not worker.restarting):
            return False
        return worker.awaits_server if self.server else not worker.tried_connecting

    @property
    def idle(self) -> bool:
        return not (self._worker and self._worker.busy and self.graph.up) and not self.pending()

    def pending(self) -> int:
        # In the order in which work passes through, so that none is missed between two counts.
        return (
            self.applier.text_first.has_begun
            + self.outbox.count(QUEUED)
            + bool(self._worker and self._worker.refilling)
            + self.applier.missing_vectors
            + bool(self.graph.up and self.backend.fallback.imports_behind)
            + self.applier.placing
            + sum(count() for count in list(self.pending_counters))
        )

    def status(self) -> Status:
        starting = self.starting
        problem = (self._worker and self._worker.problem) or (self.server and self.server.problem) or None
        notices = [notice for source in list(self.notice_sources) for notice in source()]
        if self._worker and not self.graph.up and not starting:
            notices.append(problem or f"{self.graph.problem}.")
        return Status(self.graph.up, starting, self.pending(), self.outbox.count(PARKED), notices, problem)

    def _shared_projects(self) -> list[str] | None:
        address = self.graph.address
        return shared_with(self.home, server_name(address.uri, address.database)) if address.shared else None

    def _outbox_notices(self) -> list[str]:
        lost = [
            "The graph was restored from an older backup. "
            f"Some or all of what this machine wrote {gap.span(self.zone)} is lost, as the outbox no longer had it. "
            "`everwhen sync dismiss` ends this notice."
            for gap in gaps(self.outbox)
        ]
        lost += troubles(self.home).values()
        return [*lost, stalled] if (stalled := self.applier.stalled) else lost

    def _outbox_replaced(self) -> None:
        """Connecting again tells the new one which store it serves."""
        self.graph.outage("The outbox was replaced, and the daemon is connecting to Neo4j again")
        self.hurry()

    def acceptor(self, caller: Caller | None = None) -> Acceptor:
        return Acceptor(
            self.backend, self.author if caller is None or caller.name == Caller.name else caller.name, self.zone
        )

    async def until_started(self) -> None:
        deadline = time.monotonic() + _LONGEST_START_SECONDS
        while self.starting and time.monotonic() < deadline:
            await asyncio.sleep(0.02)

    async def in_thread(
        self, work: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._threads, partial(work, *args, **kwargs))


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return ""
