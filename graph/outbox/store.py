"""The daemon's side of the outbox: what to apply next, and what became of each event."""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from ...schema.errors import EverwhenError
from ...schema.events import Event
from .append import encode, insert, used_bytes
from .connection import BULK, DELIVERED, FORGOTTEN, PARKED, QUEUED, connect

EVENT_COLUMNS = "id, kind, project, body, accepted_at, machine, author, bulk, version, position"
AMONG = "IN (SELECT value FROM json_each(?))"
_DELIVERED_THROUGH = "delivered_through"


@dataclass(frozen=True)
class Outcome:
    state: int
    recorded_at: int | None
    error_code: str | None
    error: str | None


def event_from(row: Sequence[Any]) -> Event:
    id_, kind, project, body, accepted_at, machine, author, bulk, version, position = row
    return Event(id_, kind, project, json.loads(body), accepted_at, machine, author, bool(bulk), version, position)


class Outbox:
    """Threads may share it."""

    def __init__(self, path: str) -> None:
        self._connection = connect(path)
        self._lock = threading.RLock()
        self.id: str = self.meta("outbox_id")
        # The graph's watermark for this outbox is at least this, unless the graph has lost something.
        self.delivered_through: int = self.meta(_DELIVERED_THROUGH, 0)

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def select(self, sql: str, *parameters: object) -> list[Any]:
        with self._lock:
            return self._connection.execute(sql, parameters).fetchall()

    @contextmanager
    def reading(self, sql: str, *parameters: object) -> Iterator[sqlite3.Cursor]:
        """For stopping early. Writers wait meanwhile."""
        with self._lock, closing(self._connection.execute(sql, parameters)) as cursor:
            yield cursor

    def used_bytes(self) -> int:
        with self._lock:
            return used_bytes(self._connection)

    def release_free_pages(self) -> None:
        with self._lock:
            # `execute` would stop after the first page.
            self._connection.executescript("PRAGMA incremental_vacuum")

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            delivered_through = self.delivered_through
            try:
                with self._connection:
                    self._connection.execute("BEGIN IMMEDIATE")
                    yield self._connection
            except BaseException:
                self.delivered_through = delivered_through
                raise

    def meta(self, key: str, default: Any = None) -> Any:
        rows = self.select("SELECT value FROM meta WHERE key = ?", key)
        return rows[0][0] if rows else default

    def set_meta(self, key: str, value: str | int) -> None:
        self.select("INSERT OR REPLACE INTO meta VALUES (?, ?)", key, value)

    def append(self, events: Sequence[Event]) -> None:
        with self._lock:
            insert(self._connection, events)

    def count(self, state: int) -> int:
        return int(self.select("SELECT count(*) FROM events WHERE state = ?", state)[0][0])

    def events(self, ids: Sequence[str]) -> list[Event]:
        return [
            event_from(row) for row in self.select(f"SELECT {EVENT_COLUMNS} FROM events WHERE id {AMONG}", as_json(ids))
        ]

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

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds the pages that erased text was on."""
        self.select("PRAGMA wal_checkpoint(TRUNCATE)")


def as_json(ids: Sequence[str]) -> str:
    return json.dumps(list(ids))
