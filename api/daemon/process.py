"""A daemon's life, from holding the lock to leaving."""

import contextlib
import gc
import logging
import os
import queue
import signal
import socket
import sqlite3
import sys

from ...graph import settings
from ...graph.home import Home, make_private
from ...graph.outbox.connection import connect
from ...graph.server import ports
from ...graph.server.managed import ManagedNeo4j, end_servers
from ...graph.store.address import Neo4jAddress
from ...schema.errors import DaemonUnavailable, EverwhenError, SetupError
from ...schema.settings import Daemon, Neo4j
from ..control import last_server, lock
from ..control.state import State, clear_failure, clear_state, record_failure
from .logs import start_logging

log = logging.getLogger(__name__)

# sysexits' EX_CONFIG. Service managers are told not to restart after it.
EXIT_CANNOT_START = 78
_ROUND_SECONDS = 2
# More than a request makes, so that most requests see no collection.
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def run(home: Home, lock_descriptor: int, to_terminal: bool) -> None:
    """Serve until a signal says stop, then end the process."""
    os.umask(0o077)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Unlike an Event, a SimpleQueue is safe to use from a signal handler.
    stop_requests: queue.SimpleQueue[int] = queue.SimpleQueue()
    for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
        if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:  # It is ignored under nohup.
            signal.signal(number, lambda number, frame: stop_requests.put(number))
    exit_code = 0
    try:
        start_logging(home, to_terminal)
        with contextlib.ExitStack() as stack:
            _serve(home, lock_descriptor, stop_requests, stack)
        log.info("Stopped.")
    except Exception as error:
        exit_code = _report(home, error)
    if lock.still_guards(home, lock_descriptor):
        clear_state(home)
    logging.shutdown()
    sys.stderr.flush()
    os._exit(exit_code)  # A thread that is stuck on a frozen server must not keep the lock.


def _serve(
    home: Home, lock_descriptor: int, stop_requests: queue.SimpleQueue[int], stack: contextlib.ExitStack
) -> None:
    state = State.of_this_process()
    state.publish(home)
    make_private(home.path)
    settings.check_all(home)
    with contextlib.suppress(sqlite3.Error):
        connect(home.outbox_path).close()  # One from a newer release is refused before anything is launched.
    state.settings_digest = settings.digest(home)
    own = settings.load(home, Daemon)
    listener = _listen(home, own)
    # Neo4j's start is the longest step, so it comes before the heavy imports.
    address, neo4j = _start_neo4j(home)
    if neo4j:
        stack.callback(neo4j.stop)

    gc.disable()  # Importing makes many objects that stay, and the collector would walk them again and again.
    from ..http.app import create_app
    from ..runtime import Runtime
    from .http import HttpServer
    from .keeper import Keeper

    runtime = Runtime(home, address)
    runtime.server = neo4j
    keeper = Keeper(runtime, state, own.idle_minutes * 60)
    http = HttpServer(create_app(runtime, keeper.activity), listener)
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    gc.enable()
    stack.callback(keeper.stop)
    keeper.start()
    stack.callback(http.stop)
    http.start()
    state.url = _local_url(listener)
    state.publish(home)
    clear_failure(home)
    log.info("everwhen %s (pid %d) serves %s at %s/graphql", state.version, state.pid, home.path, state.url)
    while http.is_running and lock.still_guards(home, lock_descriptor):
        with contextlib.suppress(queue.Empty):
            stop_requests.get(timeout=_ROUND_SECONDS)
            break
        keeper.look_after()
    if lock.still_guards(home, lock_descriptor):
        state.url = ""  # So that clients wait for the next daemon.
        with contextlib.suppress(OSError):
            state.publish(home)


def _listen(home: Home, own: Daemon) -> socket.socket:
    try:
        return ports.listen(own.bind, own.port) if own.port else ports.listen_on_kept_port(home, "http", own.bind)
    except OSError as error:
        raise SetupError(
            f"The daemon cannot listen on {own.bind}, port {own.port or 'any'}: {error.strerror}. "
            "Change the settings bind and port in [daemon]."
        ) from error


def _local_url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": ports.LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _start_neo4j(home: Home) -> tuple[Neo4jAddress, ManagedNeo4j | None]:
    given = settings.load(home, Neo4j)
    last_server.check_and_note(home, given)
    if given.uri:
        end_servers(home)
        shared = given.private_uri != given.uri
        return Neo4jAddress(given.uri, given.user, given.password, given.database, managed=False, shared=shared), None
    neo4j = ManagedNeo4j(home)
    neo4j.start()
    return neo4j.address, neo4j


def _report(home: Home, error: Exception) -> int:
    if isinstance(error, EverwhenError):
        log.error("%s", error)
        failure = error
    else:
        log.error("The daemon failed.", exc_info=error)
        failure = DaemonUnavailable(f"The daemon failed with {error!r}. Read `everwhen logs`.")
    with contextlib.suppress(OSError):
        record_failure(home, failure)
    return EXIT_CANNOT_START if failure is error else 1
