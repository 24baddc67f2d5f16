"""Keeping a home's private Neo4j running: adopt or launch it, and launch it again when it dies."""

import logging
import subprocess
import threading
import time
from collections.abc import Callable

import psutil

from ...schema.errors import EverwhenError, SetupError
from ...schema.settings import Neo4j
from .. import settings
from ..home import Home
from .installation import Installation, find_servers, private_address
from .ports import LOOPBACK, accepts_connections, kept_port, listen, listen_on_kept_port
from .processes import end, is_alive

log = logging.getLogger(__name__)

STAGING = "staging"
LONGEST_PAUSE_SECONDS = 30
_STEADY_SECONDS = 20
_STOP_GRACE_SECONDS = 30


def pause_after(failures: int) -> float:
    """Seconds before the next launch, after this many in a row ended early."""
    return 0 if failures <= 1 else min(2.0 ** min(failures - 2, 10), LONGEST_PAUSE_SECONDS)


def end_servers(home: Home) -> int:
    """End whatever Neo4j runs on this home or on a replacement for its store, and say how many there were."""
    servers = find_servers(home) + find_servers(Home(home.file(STAGING)))
    for server in servers:
        end(server, _STOP_GRACE_SECONDS)
    return len(servers)


class ManagedNeo4j:
    """Only the holder of the home's daemon lock may use one."""

    def __init__(self, home: Home) -> None:
        home.ensure()
        self._port = _choose_port(home)
        self.address = private_address(home, self._port)
        self.installation = Installation(home, settings.load(home, Neo4j), self._port)
        # Why the last launch failed, until the next is made.
        self.problem: str | None = None
        self._process: psutil.Process | None = None
        self._child: subprocess.Popen[bytes] | None = None
        self.listening = False
        self._stopping = threading.Event()
        self._switch = threading.RLock()
        self._supervisor: threading.Thread | None = None

    @property
    def pid(self) -> int | None:
        process = self._process
        return process.pid if process and is_alive(process) else None

    @property
    def starting(self) -> bool:
        """It is on its way up and nothing has gone wrong, so waiting makes sense."""
        return self._supervisor is not None and not self.listening and self.problem is None

    def start(self) -> None:
        """Returns at once."""
        with self._switch:
            if self._supervisor is None:
                self.problem = None
                self._stopping = threading.Event()
                self._supervisor = threading.Thread(target=self._supervise, name="neo4j", daemon=True)
                self._supervisor.start()

    def wait_until_listening(self, seconds: float = 300, go_on: Callable[[], None] = lambda: None) -> None:
        deadline = time.monotonic() + seconds
        while not self.listening:
            go_on()
            if self.problem or time.monotonic() > deadline:
                raise SetupError(self.problem or "Neo4j did not start in time. Read `everwhen logs --neo4j`.")
            time.sleep(0.05)

    def stop(self) -> None:
        """Returns when the process is gone. `start` may follow."""
        with self._switch:
            if self._supervisor is not None:
                self._stopping.set()
                self._supervisor.join()
                self._supervisor = None

    def restart(self) -> None:
        with self._switch:
            self.stop()
            self.start()

    def _supervise(self) -> None:
        failures = 0
        while not self._stopping.wait(pause_after(failures)):
            began = time.monotonic()
            try:
                self._run_once()
            except (EverwhenError, OSError, psutil.Error) as error:
                self.problem = f"Neo4j cannot start: {error}"
                log.error("%s", self.problem)
            finally:
                self._end_process()
            steady = self.problem is None and time.monotonic() - began > _STEADY_SECONDS
            failures = 1 if steady else failures + 1

    def _run_once(self) -> None:
        self._process = process = self._adopt() or self._launch()
        while is_alive(process):
            if not self.listening and accepts_connections(self._port):
                self.listening, self.problem = True, None
            if self._stopping.wait(0.5 if self.listening else 0.05):
                return
        if self._child and not self.listening and self._child.wait() > 0:
            raise SetupError(f"{self._last_words()} See `everwhen logs --neo4j`.")
        log.warning("Neo4j (pid %d) has ended unasked.", process.pid)

    def _adopt(self) -> psutil.Process | None:
        """The server of a daemon that was killed is reused if it is healthy and set up as ours would be."""
        adopted = None
        for server in find_servers(self.installation.home):
            usable = self.installation.fingerprint in server.cmdline() and server.status() != psutil.STATUS_STOPPED
            if usable and adopted is None:
                log.info("Reusing the Neo4j that is running (pid %d).", server.pid)
                adopted = server
            else:
                log.info("Ending a Neo4j that was left behind (pid %d).", server.pid)
                end(server, _STOP_GRACE_SECONDS)
        return adopted

    def _launch(self) -> psutil.Process:
        self.installation.prepare()
        try:
            listen(LOOPBACK, self._port).close()
        except OSError:
            raise SetupError(f"another program has taken its port {self._port}. Run `everwhen restart`.") from None
        self.problem = None
        self._child = self.installation.launch(*self.installation.start_cache_options())
        log.info("Launched Neo4j (pid %d).", self._child.pid)
        return psutil.Process(self._child.pid)

    def _end_process(self) -> None:
        self.listening = False
        if self._process:
            end(self._process, _STOP_GRACE_SECONDS)
        if self._child:
            self._child.poll()
        self._process = self._child = None

    def _last_words(self) -> str:
        """The deepest cause that the server reported since its launch."""
        lines: list[str] = []
        for path in (self.installation.console_log, self.installation.console_log.with_name("neo4j.log")):
            if path.exists() and path.stat().st_mtime > time.time() - 10:
                lines += path.read_text(encoding="utf-8", errors="replace").splitlines()[-200:]
        telling = [line for line in lines if line.startswith(("Caused by", "Error", "Unrecognized")) or "ERROR" in line]
        return (telling or lines or ["it ended without a word"])[-1][:400].rstrip(".") + "."


def _choose_port(home: Home) -> int:
    if (kept := kept_port(home, "bolt")) and accepts_connections(kept) and find_servers(home):
        return kept
    with listen_on_kept_port(home, "bolt") as listener:
        return int(listener.getsockname()[1])
