"""The one boundary to the Neo4j driver. Its errors leave here as "retry later" or "will never work"."""

import contextlib
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError, ResultError

from ...schema.errors import EverwhenError, GraphUnavailable, LimitExceeded
from ...schema.limits import READ_SECONDS
from .address import Neo4jAddress
from .dialect import Dialect, dialect_of
from .sockets import shut_down_connections

# What one statement returns. The records in it are declared in `schema/rows.py`.
Row = dict[str, Any]

_CONNECT_SECONDS = 10
_BOLT_PORT = 7687
# A machine that is cut off in the middle of a write holds the clock, and with it every writer, for this long.
_WRITE_SECONDS = 120
# One for each request thread, and some for the daemon's own work.
_CONNECTIONS = 160
# Aura and load balancers close idle connections, so one that was idle for this long is tried before it is used.
_IDLE_SECONDS = 5
# Some drop them without a word after four minutes, and then the try would hang.
_CONNECTION_LIFE_SECONDS = 200
_USUAL_DATABASE = "neo4j"
_OUTAGE_CODES = (
    "ReadOnlyDatabase",
    "ReadOnlyAccessDatabase",
    "BookmarkTimeout",
    "AuthorizationExpired",
    "DatabaseNotFound",
    "DatabaseUnavailable",
    "TransactionCommitFailed",
    "TransactionStartFailed",
)
# Two machines that set up one store at the same moment get the second, in spite of `IF NOT EXISTS`.
_RETRY_CODES = ("Terminated", "EquivalentSchemaRuleAlreadyExists")
_OUTAGE_TEXTS = ("No space left", "critical error", "needs to be restarted")
# Aura's words when an instance holds as many nodes or relationships as its tier allows.
_FULL_TEXT = "exceeded the logical size limit"

log = logging.getLogger(__name__)


class Transaction:
    def __init__(self, transaction: neo4j.Transaction, dialect: Dialect) -> None:
        self.driver_transaction = transaction
        self._language = dialect.language

    def run(self, query: str, /, **parameters: Any) -> list[Row]:
        return _rows(self.driver_transaction.run(f"{self._language} {query}", parameters))


class Graph:
    """`up` is false from the first sign of an outage until whoever supervises the connection sets it again."""

    def __init__(self, address: Neo4jAddress) -> None:
        self.address = address
        self.dialect = Dialect()
        self._database: str | None = None
        self.up = False
        self.problem = "Neo4j is starting"
        self.outages = 0
        self._open_sessions: set[object] = set()
        given = urlsplit(address.uri)
        # The server that answered last. Behind a `neo4j://` address it may be another than the one named.
        self.endpoint = (given.hostname or "", given.port or _BOLT_PORT)
        self._ports = {self.endpoint[1]}
        self.driver = self._new_driver()
        # With bookmarks a routed read sees this daemon's own writes.
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    def _new_driver(self) -> neo4j.Driver:
        return neo4j.GraphDatabase.driver(
            self.address.uri,
            auth=(self.address.user, self.address.password),
            connection_timeout=_CONNECT_SECONDS,
            max_connection_pool_size=_CONNECTIONS,
            liveness_check_timeout=_IDLE_SECONDS,
            max_connection_lifetime=_CONNECTION_LIFE_SECONDS,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        )

    def meet_server(self) -> None:
        """Learn the release of a user's own server, and which of its databases is meant."""
        self._database = self._database or self._find_database()
        kernel = self.administer("CALL dbms.components() YIELD name, versions WHERE name = 'Neo4j Kernel' RETURN *")
        self.dialect = dialect_of(kernel[0]["versions"][0])

    def _find_database(self) -> str | None:
        """Where none has the usual name, as on Aura, it is the user's home database."""
        if self.address.database != _USUAL_DATABASE:
            return self.address.database
        with self.session(neo4j.READ_ACCESS, database="system") as session:
            listed = _rows(session.run("SHOW DATABASES YIELD name, aliases, home"))
        if any(_USUAL_DATABASE in (each["name"], *(each["aliases"] or ())) for each in listed):
            return _USUAL_DATABASE
        return next((each["name"] for each in listed if each["home"]), None)

    def disconnect(self) -> None:
        """Drop every connection. The next statement opens a new one."""
        self.up, self.problem = False, "Neo4j is starting"
        self._replace_driver()

    def give_up(self, problem: str) -> None:
        """Declare an outage, and fail every statement that is waiting for an answer."""
        self.outage(problem)
        shut_down_connections(self._ports)
        self._replace_driver()

    def _replace_driver(self) -> None:
        old, self.driver = self.driver, self._new_driver()
        with contextlib.suppress(Exception):  # It says goodbye on connections that other threads are losing.
            old.close()

    def drop_bookmarks(self) -> None:
        """A database that was restored or replaced would wait for ever to reach them."""
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()

    @property
    def in_use(self) -> bool:
        """Some thread is waiting for a statement, or is in a transaction."""
        return bool(self._open_sessions)

    def require_up(self) -> None:
        if not self.up:
            raise self._unavailable()

    def _unavailable(self) -> GraphUnavailable:
        return GraphUnavailable(f"{self.problem}. Try again shortly, or see `everwhen status`.")

    def read(self, query: str, /, **parameters: Any) -> list[Row]:
        """One statement in one round trip. Fails at once during an outage."""
        try:
            return self._read(query, parameters)
        except Refused as error:
            # A read sees commits that happen while it runs, such as the erasure of a node that it has reached.
            if not error.neo4j_code.endswith("EntityNotFound"):
                raise
            return self._read(query, parameters)

    def _read(self, query: str, parameters: dict[str, Any]) -> list[Row]:
        self.require_up()
        with self.session(neo4j.READ_ACCESS) as session:
            statement = neo4j.Query(f"{self.dialect.language} {query}", timeout=READ_SECONDS)
            return _rows(session.run(statement, parameters))

    def administer(self, query: str, /, **parameters: Any) -> list[Row]:
        """One statement that commits by itself and is tried even when the graph is not `up`."""
        with self.session(neo4j.WRITE_ACCESS) as session:
            return _rows(session.run(query, parameters))

    def probe(self, query: str, /, **parameters: Any) -> list[Row]:
        """Asks the member that takes writes, and notes which that is."""
        with self.session(neo4j.WRITE_ACCESS) as session:
            result = session.run(query, parameters)
            rows = _rows(result)
            self.endpoint = result.consume().server.address[:2]
            self._ports = self._ports | {self.endpoint[1]}
            return rows

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """Commits when the block ends without an error."""
        with (
            self.session(neo4j.WRITE_ACCESS) as session,
            session.begin_transaction(timeout=_WRITE_SECONDS) as transaction,
        ):
            yield Transaction(transaction, self.dialect)

    @contextmanager
    def session(self, access_mode: str, fetch_size: int = -1, database: str | None = None) -> Iterator[neo4j.Session]:
        driver = self.driver
        self._open_sessions.add(mark := object())
        try:
            with driver.session(
                database=database or self._database or self.address.database,
                default_access_mode=access_mode,
                bookmark_manager=self._bookmarks,
                fetch_size=fetch_size,
            ) as session:
                yield session
        except EverwhenError:
            raise
        except Exception as error:
            # A driver that was closed under its users fails in many ways, and its outage is already known.
            if driver is not self.driver:
                raise self._unavailable() from error
            if isinstance(error, DriverError | Neo4jError) and not isinstance(error, ResultError):
                raise self._translated(error) from error
            raise
        finally:
            self._open_sessions.remove(mark)

    def _translated(self, error: DriverError | Neo4jError) -> EverwhenError:
        code = error.code or "" if isinstance(error, Neo4jError) else ""
        message = error.message or "" if isinstance(error, Neo4jError) else str(error)
        if "TransactionTimedOut" in code:
            return TimedOut("Neo4j did not answer within its time limit. Try again when the machine is less busy.")
        if _FULL_TEXT in message:
            return StoreFull(f"Neo4j at {self.address.uri} is full, so writes stay queued: {message}")
        if "Memory" in code:
            return LimitExceeded(f"Neo4j lacks the memory for this request: {message}")
        if isinstance(error, AuthError) or "AuthenticationRateLimit" in code:
            self.outage(f"Neo4j at {self.address.uri} refused the user or password; check EVERWHEN_NEO4J_PASSWORD")
            return WrongCredentials(self.problem)
        if not code or code.endswith(_OUTAGE_CODES) or any(text in message for text in _OUTAGE_TEXTS):
            return self.outage(f"Neo4j at {self.address.uri} cannot be used ({_reason(error, message)})")
        if error.is_retryable() or any(name in code for name in _RETRY_CODES):
            return GraphUnavailable(f"Neo4j asks to try again: {message}")
        return Refused(code, message)

    def outage(self, problem: str) -> GraphUnavailable:
        if self.up:
            log.warning("%s", problem)
            self.outages += 1
        self.up, self.problem = False, problem
        return self._unavailable()


class WrongCredentials(GraphUnavailable):
    """An outage as far as writes go, but one that will not end by itself."""


class StoreFull(GraphUnavailable):
    """No event is at fault, and reads go on."""


class TimedOut(LimitExceeded, GraphUnavailable):
    """The statement or the server may be at fault, so whatever can do without the graph does."""


class Refused(EverwhenError):
    """Neo4j will never accept this statement."""

    code = "GRAPH_REFUSED"

    def __init__(self, neo4j_code: str, message: str = "") -> None:
        super().__init__(message or neo4j_code)
        self.neo4j_code = neo4j_code


def _reason(error: BaseException, message: str) -> str:
    """The driver's first line says only that it could not connect. Why, such as a certificate, is in its cause."""
    cause: BaseException | None = error
    while cause and not isinstance(cause, OSError):
        cause = cause.__cause__
    return str(cause or message).partition("\n")[0]


def _rows(result: neo4j.Result) -> list[Row]:
    # `Result.data()` would walk and copy every value.
    keys = result.keys()
    return [dict(zip(keys, tuple.__iter__(record), strict=True)) for record in result]
