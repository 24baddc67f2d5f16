"""The daemon's side of the outbox: what to apply next, and what became of each event."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from ...schema.errors import EverwhenError, GraphUnavailable, OutboxFull, SetupError
from ...schema.events import Event
from .append import encode, insert, used_bytes
from .connection import BULK, DELIVERED, FORGOTTEN, PARKED, QUEUED, connect
from .damage import Damaged, is_damage, is_marked_damaged
from .salvage import salvage

EVENT_COLUMNS = "id, kind, project, body, accepted_at, machine, author, bulk, version, position"
AMONG = "IN (SELECT value FROM json_each(?))"
_DELIVERED_THROUGH = "delivered_through"
_SCRUB_WAIT_MILLISECONDS = 1_000
_RETRY_SALVAGE_SECONDS = 5

Result = TypeVar("Result")


@dataclass(frozen=True)
class Outcome:
    state: int
    recorded_at: int | None
    error_code: str | None
    error: str | None


def event_from(row: Sequence[Any]) -> Event:
    id_, kind, project, body, accepted_at, machine, author, bulk, version, position = row
    return Event(id_, kind, project, json.loads(body), accepted_at, machine, author, bool(bulk), version, position)


class Replaced(GraphUnavailable):
    """The file turned out to be damaged in the middle of something, which can be tried again on the new one."""


class Outbox:
    """Threads may share it. It replaces a damaged file by itself, so only the holder of the daemon lock may open it."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        self._depth = 0
        self._next_salvage = 0.0
        # Called once a damaged file has been replaced.
        self.on_replaced: Callable[[], object] = lambda: None
        self.id = ""
        # The graph's watermark for this outbox is at least this, unless the graph has lost something.
        self.delivered_through = 0
        # Whether the write-ahead log may still hold erased text.
        self.unscrubbed = True
        self.check()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()

    def check(self) -> None:
        """Acts on the damage that another process has met."""
        self._run(lambda connection: None, look_for_mark=True)

    def _run(self, work: Callable[[sqlite3.Connection], Result], look_for_mark: bool = False) -> Result:
        with self._lock:
            try:
                with self._using(look_for_mark) as connection:
                    return work(connection)
            except Replaced:
                with self._using() as connection:
                    return work(connection)

    @contextmanager
    def _using(self, look_for_mark: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock:
            self._depth += 1
            try:
                if (look_for_mark or not self._connection) and is_marked_damaged(self._path):
                    raise Damaged
                yield self._connection or self._open()
            except Exception as error:
                if self._depth > 1 or not is_damage(error):
                    raise
                self._replace()
                raise Replaced("The outbox was damaged, and has been replaced. Try again.") from error
            finally:
                self._depth -= 1

    def _open(self) -> sqlite3.Connection:
        self._connection = connect(self._path)
        self.id, self.delivered_through = self.meta("outbox_id"), self.meta(_DELIVERED_THROUGH, 0)
        return self._connection

    def _replace(self) -> None:
        self.close()
        self._connection = None
        problem = f"The outbox {self._path} is damaged, and cannot be replaced yet"
        advice = "Free some disk space, then run `everwhen doctor --fix`."
        if time.monotonic() < self._next_salvage:
            raise OutboxFull(f"{problem}. {advice}")
        try:
            salvage(self._path)
        except (OSError, sqlite3.Error) as error:
            self._next_salvage = time.monotonic() + _RETRY_SALVAGE_SECONDS
            raise OutboxFull(f"{problem} ({error}). {advice}") from error
        self._open()
        self.on_replaced()

    def select(self, sql: str, *parameters: object) -> list[Any]:
        return self._run(lambda connection: connection.execute(sql, parameters).fetchall())

    @contextmanager
    def reading(self, sql: str, *parameters: object) -> Iterator[sqlite3.Cursor]:
        """For stopping early. Writers wait meanwhile."""
        with self._using() as connection, closing(connection.execute(sql, parameters)) as cursor:
            yield cursor

    def used_bytes(self) -> int:
        return self._run(used_bytes)

    def release_free_pages(self) -> None:
        # `execute` would stop after the first page.
        self._run(lambda connection: connection.executescript("PRAGMA incremental_vacuum"))

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._using() as connection:
            delivered_through = self.delivered_through
            try:
                with connection:
                    connection.execute("BEGIN IMMEDIATE")
                    yield connection
            except BaseException:
                self.delivered_through = delivered_through
                raise

    def meta(self, key: str, default: Any = None) -> Any:
        rows = self.select("SELECT value FROM meta WHERE key = ?", key)
        return rows[0][0] if rows else default

    def set_meta(self, key: str, value: str | int) -> None:
        self.select("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)

    def append(self, events: Sequence[Event]) -> None:
        self._run(lambda connection: insert(connection, events), look_for_mark=True)

    def count(self, state: int) -> int:
        return int(self.select("SELECT count(*) FROM events WHERE state = ?", state)[0][0])

    def events(self, ids: Sequence[str]) -> list[Event]:
        sql = f"SELECT {EVENT_COLUMNS} FROM events WHERE id {AMONG}"
        return self._run(lambda connection: [event_from(row) for row in self.select(sql, as_json(ids))])

    def outcomes(self, ids: Sequence[str]) -> dict[str, Outcome]:
        rows = self.select(
            f"SELECT id, state, recorded_at, error_code, error FROM events WHERE id {AMONG}", as_json(ids)
        )
        return {row[0]: Outcome(*row[1:]) for row in rows}

    def mark_delivered(self, recorded_at_by_id: Mapping[str, int]) -> None:
        through = max(self.delivered_through, *recorded_at_by_id.values())
        with self.transaction() as sql:
            sql.executemany(
                f"UPDATE events SET state = {DELIVERED}, recorded_at = ?, waits_for = NULL "
                f"WHERE id = ? AND state = {QUEUED}",
                [(recorded_at, id_) for id_, recorded_at in recorded_at_by_id.items()],
            )
            self.set_delivered_through(through)

    def set_delivered_through(self, recorded_at: int) -> None:
        self.set_meta(_DELIVERED_THROUGH, recorded_at)
        self.delivered_through = recorded_at

    def park(self, event_id: str, error: EverwhenError, missing_id: str | None = None) -> None:
        self.select(
            f"UPDATE events SET state = {PARKED}, error_code = ?, error = ?, waits_for = ? "
            f"WHERE id = ? AND state = {QUEUED}",
            error.code,
            str(error),
            missing_id,
            event_id,
        )

    def drop(self, ids: Sequence[str]) -> None:
        self.select(f"DELETE FROM events WHERE id {AMONG}", as_json(ids))

    def wait_for(self, event: Event, target_id: str) -> bool:
        """Set the event aside until its target is applied. False if the target is not queued, or waits for it."""
        with self.transaction() as sql:
            ahead: str | None = target_id
            while ahead is not None:
                row = sql.execute(
                    f"SELECT waits_for FROM events WHERE id = ? AND state = {QUEUED}", (ahead,)
                ).fetchone()
                if ahead == event.id or (row is None and ahead == target_id):
                    return False
                ahead = row[0] if row else None
            sql.execute("UPDATE events SET waits_for = ? WHERE id = ?", (target_id, event.id))
            sql.execute(
                f"UPDATE events SET bulk = (SELECT bulk FROM events WHERE id = ?1) WHERE id = ?2 AND bulk = {BULK}",
                (event.id, target_id),
            )
        return True

    def erase(self, ids: Sequence[str]) -> None:
        """Keep only the ids, so that the same events are not accepted again."""
        self.select(
            f"UPDATE events SET state = {FORGOTTEN}, body = '{{}}', error = NULL WHERE id {AMONG}", as_json(ids)
        )
        self.unscrubbed |= bool(ids)

    def replace_body(self, event_id: str, body: dict[str, Any]) -> None:
        self.select("UPDATE events SET body = ? WHERE id = ?", encode(body), event_id)

    def records_before(self, position: int, project: str, session: str | None = None) -> list[str]:
        """The ids of what the project, or one session in it, accepted before `position`."""
        rows = self.select(
            "SELECT id FROM events WHERE position < ? AND project = ? AND kind NOT LIKE 'forget%' "
            "AND (? IS NULL OR json_extract(body, '$.session') = ?)",
            position,
            project,
            session,
            session,
        )
        return [row[0] for row in rows]

    def move_queued(self, position: int, project: str, into: str) -> None:
        """Send what a project had still queued before `position` after it, to its new name."""
        self.select(
            f"UPDATE events SET project = ? WHERE project = ? AND position < ? AND state = {QUEUED}",
            into,
            project,
            position,
        )

    def compact(self) -> None:
        """Writes the file anew, without the scraps of text that moving rows about leaves in a page's free room."""
        self.select("VACUUM")
        self.scrub()
        if self.unscrubbed:
            raise SetupError(f"Another program is reading {self._path}, which keeps old text in its log.")

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds the pages that erased text was on. A reader prevents it."""
        with self._lock:
            self.unscrubbed = True
            usual = self.select("PRAGMA busy_timeout")[0][0]
            self.select(f"PRAGMA busy_timeout = {_SCRUB_WAIT_MILLISECONDS}")
            try:
                self.unscrubbed = bool(self.select("PRAGMA wal_checkpoint(TRUNCATE)")[0][0])
            finally:
                self.select(f"PRAGMA busy_timeout = {usual}")


def as_json(ids: Sequence[str]) -> str:
    return json.dumps(list(ids))
