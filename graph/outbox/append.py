"""Adding events to the outbox. Hooks import this, so it stays light."""

from __future__ import annotations

import json
import sqlite3
import time

from ...schema.errors import EverwhenError, OutboxFull
from ...schema.events import Event
from ...schema.ids import observation_id
from .connection import connect
from .damage import Damaged, Visiting, is_damage, mark_damaged
from .spool import read_spooled, remove_spooled, spool, spooled
from .trouble import note_loss

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from ..home import Home

_HOOK_BUSY_SECONDS = 3
_BUSY_AGAIN_SECONDS = 0.1
# The daemon copies the setting here, because hooks cannot afford to read the settings file.
MOST_BYTES = "most_bytes"
# A full outbox must not stand in the way of forgetting, nor of what applying its own events gives rise to.
_ALWAYS_TAKEN = ("forget", "fix", "read_imported")


class DiskFull(OutboxFull):
    """As opposed to the outbox's own limit."""


def now() -> int:
    return time.time_ns() // 1_000


def insert(connection: sqlite3.Connection, events: Sequence[Event]) -> None:
    """Store all the events durably or none of them. One whose id is already there is ignored.

    What hooks have left in the spool goes in ahead of them.
    """
    rows = [_row(event) for event in events]
    path = connection.execute("PRAGMA database_list").fetchone()[2]
    try:
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            files = spooled(path)
            connection.executemany(
                "INSERT INTO events (id, kind, version, project, accepted_at, machine, author, bulk, body) "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
                [_row(event) for file in files for event in read_spooled(file)] + rows,
            )
            if any(not event.kind.startswith(_ALWAYS_TAKEN) for event in events):
                _require_room(connection)
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            raise
        raise DiskFull(
            f"The outbox cannot take this write ({error}). Earlier writes are kept. Free some disk space and try again."
        ) from error
    remove_spooled(files)


def _row(e: Event) -> tuple[object, ...]:
    return e.id, e.kind, e.version, e.project, e.accepted_at, e.machine, e.author, e.bulk, encode(e.body)


def used_bytes(connection: sqlite3.Connection) -> int:
    pages, free, size = (
        connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
    )
    return int((pages - free) * size)


def _require_room(connection: sqlite3.Connection) -> None:
    most = connection.execute("SELECT value FROM meta WHERE key = ?", (MOST_BYTES,)).fetchone()
    if most and used_bytes(connection) > most[0]:
        raise OutboxFull(
            f"The outbox is full ({most[0] // 1_000_000:,} MB), so this write was refused. Earlier writes are kept. "
            "See `everwhen sync status` for why they are waiting, or raise [outages] outbox_mb."
        )


def encode(body: dict[str, Any]) -> str:
    return json.dumps(body, ensure_ascii=False, separators=(",", ":"), allow_nan=False)


def append_events(home: Home, events: Sequence[Event]) -> Exception | None:
    """Returns the fault for which they had to be spooled, if any. If it raises they are lost, and `status` says so."""
    try:
        home.ensure()
        try:
            _append(home.outbox_path, events)
        except (sqlite3.Error, DiskFull) as error:
            if not events:
                raise
            spool(home.outbox_path, events)
            if is_damage(error) and not isinstance(error, Damaged):
                mark_damaged(home.outbox_path)
            return None if getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY else error
    except (OSError, EverwhenError):
        note_loss(home)
        raise
    return None


def _append(path: str, events: Sequence[Event]) -> None:
    # Once one hook has waited in vain, the next need not hold up its host as long.
    seconds = _BUSY_AGAIN_SECONDS if spooled(path) else _HOOK_BUSY_SECONDS
    with Visiting(path):
        connection = connect(path, seconds)
        try:
            insert(connection, events)
        finally:
            connection.close()


def append_observations(home: Home, project: str, bodies: Sequence[dict[str, Any]]) -> Exception | None:
    """Each body holds the redacted fields of an observation draft, `key` among them."""
    accepted_at = now()
    events = [
        Event(observation_id(project, body["key"]), "observe", project, body, accepted_at, home.machine)
        for body in bodies
    ]
    return append_events(home, events)
