"""The Python client: a few typed calls, and `execute` for the rest of the GraphQL API."""

from __future__ import annotations

import json
import selectors
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import date
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from ..graph.home import Home
from ..schema.errors import BadInput, DaemonUnavailable, GraphUnavailable, Unauthenticated, error_for
from ..schema.times import format_instant
from .control.lifecycle import ensure_running, running_url

if TYPE_CHECKING:
    from ..schema.drafts import FactDraft, ObservationDraft

__all__ = ["Client", "Hit", "Recall", "Receipt"]

# Asks the daemon to hold a request while Neo4j starts, instead of answering as in an outage.
WAIT_HEADER = "Everwhen-Wait-For-Start"
FACT_FIELDS = (
    "id kind text subject { id name } predicate object { id name } value negated reason tags project "
    "validFrom validTo recordedFrom recordedTo unlanded { note } movedOn { cause name commit note }"
)
OBSERVATION_FIELDS = "id key text role session author title host branch source project at recordedAt unlanded { note }"
# The fields that lead from an exchange to others, and their names in prose.
EXCHANGE_LINKS = {
    "revisitedBy": "revisited by",
    "revertedBy": "reverted by",
    "revisits": "revisits",
    "reverts": "reverts",
    "ledTo": "led to",
    "ledFrom": "came from",
}
RECALL_FIELDS = (
    f"degraded hits {{ id text score lanes outdated observation {{ {OBSERVATION_FIELDS} }} fact {{ {FACT_FIELDS} }} }}"
)
_TIME_FIELDS = ("at", "valid_from", "valid_to", "said_at")
_IDLE_CONNECTION_SECONDS = 2


@dataclass(frozen=True)
class Receipt:
    state: str
    ids: list[str]
    recorded_at: str | None
    # The ids that were stored before, or have been forgotten.
    known: list[str]


@dataclass(frozen=True)
class Hit:
    """`observation` and `fact` are the GraphQL objects."""

    id: str
    text: str
    score: float
    lanes: list[str]
    outdated: bool
    observation: dict[str, Any] | None
    fact: dict[str, Any] | None


@dataclass(frozen=True)
class Recall:
    hits: list[Hit]
    degraded: bool


class Client:
    """Talks to the daemon of `home`, starting it when needed, or to the one at `url`. Threads may share it.

    The home's token goes only to the home's own daemon, so another `url` needs a `token`.
    Failures raise the classes in `everwhen.schema.errors`.
    """

    def __init__(
        self,
        home: Home | str | None = None,
        *,
        url: str | None = None,
        token: str | None = None,
        timeout_seconds: float = 600,
        wait_for_start: bool = True,
    ) -> None:
        self.home = home if isinstance(home, Home) else Home(home)
        self._given_url = url
        self._home_given = home is not None
        self._path = urlsplit(url or "").path.rstrip("/").removesuffix("/graphql") + "/graphql"
        self._token = token
        self._timeout_seconds = timeout_seconds
        self._wait_for_start = wait_for_start
        self._local = threading.local()

    def execute(self, query: str, /, **variables: Any) -> dict[str, Any]:
        """Run a GraphQL operation and return its `data`."""
        return data_of(self.request(query, variables))

    def request(self, query: str, variables: dict[str, Any] | None = None) -> dict[str, Any]:
        """Run a GraphQL operation and return the whole response, errors included."""
        body = json.dumps({"query": query, "variables": variables or {}}, default=_iso, ensure_ascii=False)
        connection = self._connection()
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {self._token or self.home.token()}"}
        if self._wait_for_start:
            headers[WAIT_HEADER] = "1"
        advice = "Try again"
        try:
            # A lone surrogate becomes its JSON escape, which the daemon mends.
            connection.request("POST", self._path, body.encode("utf-8", "backslashreplace"), headers)
            if query.lstrip().startswith("mutation"):
                advice = "The write was sent and may be stored, so look before you repeat it"
            answer: dict[str, Any] = json.loads(connection.getresponse().read())
        except (OSError, HTTPException, ValueError) as error:
            self.close()
            raise DaemonUnavailable(
                f"The daemon at {connection.host}:{connection.port} did not answer ({error}). "
                f"{advice}, or read `everwhen logs`."
            ) from error
        self._local.used_at = time.monotonic()
        return answer

    def pages(self, query: str, field: str, /, **variables: Any) -> Iterator[dict[str, Any]]:
        """Every node of the page at `field`. The query takes `$after` and asks for `nodes` and `pageInfo`."""
        after = None
        while True:
            page = self.execute(query, **variables, after=after)[field]
            yield from page["nodes"]
            if not page["pageInfo"]["hasNextPage"]:
                return
            after = page["pageInfo"]["endCursor"]

    def observe(
        self,
        project: str,
        drafts: Sequence[ObservationDraft],
        wait: bool = False,
        bulk: bool = False,
        keep_existing: bool = False,
    ) -> Receipt:
        return self._write("observe", "observations", "ObservationInput", project, drafts, wait, bulk, keep_existing)

    def remember(
        self,
        project: str,
        drafts: Sequence[FactDraft],
        wait: bool = True,
        bulk: bool = False,
        keep_existing: bool = False,
    ) -> Receipt:
        return self._write("remember", "facts", "FactInput", project, drafts, wait, bulk, keep_existing)

    def recall(
        self,
        project: str,
        query: str,
        limit: int = 10,
        valid_at: date | str | None = None,
        known_at: date | str | None = None,
        filter: dict[str, Any] | None = None,
    ) -> Recall:
        found = self.execute(
            "query($project: String!, $query: String!, $limit: Int!, $asOf: AsOf, $filter: RecallFilter) {"
            "recall(project: $project, query: $query, limit: $limit, asOf: $asOf, filter: $filter) {"
            f"{RECALL_FIELDS} }} }}",
            project=project,
            query=query,
            limit=limit,
            asOf={"validAt": valid_at, "knownAt": known_at},
            filter=filter,
        )["recall"]
        return Recall([Hit(**hit) for hit in found["hits"]], found["degraded"])

    def facts(
        self,
        project: str,
        subject: str | None = None,
        predicate: str | None = None,
        object: str | None = None,
        valid_at: date | str | None = None,
        known_at: date | str | None = None,
    ) -> list[dict[str, Any]]:
        """All the facts that match, as GraphQL objects."""
        query = (
            "query($project: String!, $s: String, $p: String, $o: String, $asOf: AsOf, $after: String) {"
            "facts(project: $project, subject: $s, predicate: $p, object: $o, asOf: $asOf, first: 1000, after: $after)"
            f"{{ nodes {{ {FACT_FIELDS} }} pageInfo {{ hasNextPage endCursor }} }} }}"
        )
        as_of = {"validAt": valid_at, "knownAt": known_at}
        return list(self.pages(query, "facts", project=project, s=subject, p=predicate, o=object, asOf=as_of))

    def wait_until_applied(self, on_progress: Callable[[int], None] | None = None) -> None:
        """Return once nothing is pending. Raises `GraphUnavailable` in an outage; the writes stay queued."""
        pause_seconds = 0.02
        while True:
            status = self.execute("{ status { graphUp starting pending } }")["status"]
            if on_progress:
                on_progress(status["pending"])
            if not status["pending"]:
                return
            if not status["graphUp"] and not (status["starting"] and self._wait_for_start):
                raise GraphUnavailable(
                    f"Neo4j cannot be reached. {status['pending']:,} writes are safe in the outbox "
                    "and will be applied when it is back. See `everwhen status`."
                )
            time.sleep(pause_seconds)
            pause_seconds = min(pause_seconds * 1.5, 0.25)

    def close(self) -> None:
        """Close this thread's connection. The next call opens another."""
        if connection := self._local.__dict__.pop("connection", None):
            connection.close()

    def _write(
        self,
        mutation: str,
        argument: str,
        input_type: str,
        project: str,
        drafts: Sequence[ObservationDraft | FactDraft],
        wait: bool,
        bulk: bool,
        keep_existing: bool,
    ) -> Receipt:
        receipt = self.execute(
            f"mutation($project: String!, $inputs: [{input_type}!]!, $wait: Boolean!, $bulk: Boolean!, $keep: Boolean!)"
            f"{{ {mutation}(project: $project, {argument}: $inputs, wait: $wait, bulk: $bulk, keepExisting: $keep)"
            "{ state ids recordedAt known } }",
            project=project,
            inputs=[_as_input(draft) for draft in drafts],
            wait=wait,
            bulk=bulk,
            keep=keep_existing,
        )[mutation]
        return Receipt(receipt["state"], receipt["ids"], receipt["recordedAt"], receipt["known"])

    def _connection(self) -> HTTPConnection:
        # A write sent on a connection that the server has dropped cannot be retried safely, so reuse only fresh ones.
        if time.monotonic() - getattr(self._local, "used_at", 0) > _IDLE_CONNECTION_SECONDS or self._was_dropped():
            self.close()
        if not hasattr(self._local, "connection"):
            address = urlsplit(self._url())
            if address.scheme not in ("http", "https") or not address.hostname:
                raise BadInput("The url must be an http or https address, such as http://127.0.0.1:7690.")
            opener = HTTPSConnection if address.scheme == "https" else HTTPConnection
            self._local.connection = opener(address.netloc, timeout=self._timeout_seconds)
        connection: HTTPConnection = self._local.connection
        return connection

    def _url(self) -> str:
        """Asked for each connection, because a stopped daemon's port may since have gone to another program."""
        if not self._given_url:
            return ensure_running(self.home)
        if self._token:
            return self._given_url
        own, given = running_url(self.home), urlsplit(self._given_url)
        # `localhost` may also lead to ::1, where another program can have the same port.
        if own == f"{given.scheme}://{given.netloc.replace('localhost:', '127.0.0.1:')}":
            return own
        if own is None and self._home_given:
            raise DaemonUnavailable(f"The daemon of {self.home.path} is not running, and no other gets its token.")
        raise Unauthenticated(
            f"That url is not the running daemon of {self.home.path}, and no other gets its token. "
            "Give `token`: `everwhen token issue` makes one on the daemon's machine."
        )

    def _was_dropped(self) -> bool:
        """Between requests, a socket has something to read only once the daemon has closed it."""
        if not hasattr(self._local, "connection") or self._local.connection.sock is None:
            return True
        with selectors.DefaultSelector() as selector:
            selector.register(self._local.connection.sock, selectors.EVENT_READ)
            return bool(selector.select(0))


def data_of(response: dict[str, Any]) -> dict[str, Any]:
    """Raises the first of a GraphQL response's errors, if it has any."""
    for error in response.get("errors") or ():
        raise error_for(error.get("extensions", {}).get("code", ""), error["message"])
    data: dict[str, Any] = response["data"]
    return data


def _iso(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()
    raise TypeError(f"{type(value).__name__} cannot be sent as a GraphQL variable")


def _as_input(draft: ObservationDraft | FactDraft) -> dict[str, Any]:
    given = {}
    for field in fields(draft):
        value = getattr(draft, field.name)
        if value is not None and value != ():
            first, *rest = field.name.split("_")
            given[first + "".join(map(str.title, rest))] = (
                format_instant(value) if field.name in _TIME_FIELDS else value
            )
    return given
