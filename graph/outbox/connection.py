"""Opening the outbox file, and its numbered migrations. Hooks import this, so it stays light."""

from __future__ import annotations

import sqlite3
import time

from ...schema.errors import StoreTooNew
from .damage import note_made, refuse_emptied

QUEUED, DELIVERED, PARKED, FORGOTTEN, HELD = range(5)
# The values of the column `bulk`. See lanes.py.
LIVE, BULK, BACKLOG = range(3)
# In `meta`: delivered events up to this recorded time are no longer here.
PRUNED_THROUGH = "pruned_through"

# `user_version` counts those that have run. A released entry never changes.
MIGRATIONS = (
    (
        """CREATE TABLE events (
            position INTEGER PRIMARY KEY AUTOINCREMENT,
            id TEXT NOT NULL UNIQUE,
            kind TEXT NOT NULL,
            version INTEGER NOT NULL,
            project TEXT NOT NULL,
            accepted_at INTEGER NOT NULL,
            machine TEXT NOT NULL,
            author TEXT NOT NULL,
            bulk INTEGER NOT NULL,
            state INTEGER NOT NULL DEFAULT 0,
            waits_for TEXT,
            recorded_at INTEGER,
            error_code TEXT,
            error TEXT,
            body TEXT NOT NULL)""",
        "CREATE INDEX events_by_state ON events (state, bulk, position)",
        "CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID",
        "INSERT INTO meta VALUES ('outbox_id', lower(hex(randomblob(10))))",
    ),
    (
        # A copy of the graph's, so that a restore cannot bring back what any machine forgot.
        "CREATE TABLE tombstones (id TEXT PRIMARY KEY, project TEXT NOT NULL, key_digest TEXT, "
        "recorded_at INTEGER NOT NULL) WITHOUT ROWID",
        "CREATE INDEX tombstones_by_time ON tombstones (recorded_at)",
        f"CREATE INDEX events_by_delivery ON events (recorded_at) WHERE state = {DELIVERED}",
    ),
)


def connect(path: str, busy_seconds: float = 30) -> sqlite3.Connection:
    """Statements commit by themselves unless a transaction was begun, and a commit returns only after fsync."""
    connection = connect_as_it_is(path, busy_seconds)
    try:
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA journal_size_limit = 8388608")
        if _version(connection) != len(MIGRATIONS):
            _migrate(connection, path, busy_seconds)
    except BaseException:
        connection.close()
        raise
    note_made(path)
    return connection


def connect_as_it_is(path: str, busy_seconds: float) -> sqlite3.Connection:
    """Without migrating. Even a reader writes: whoever closes the file last moves the write-ahead log into it."""
    refuse_emptied(path)
    connection = sqlite3.connect(path, timeout=busy_seconds, isolation_level=None, check_same_thread=False)
    # On macOS a plain fsync does not reach the disk. Elsewhere these change nothing.
    connection.executescript("PRAGMA fullfsync = ON; PRAGMA checkpoint_fullfsync = ON")
    return connection


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _migrate(connection: sqlite3.Connection, path: str, busy_seconds: float) -> None:
    if _version(connection) > len(MIGRATIONS):
        raise StoreTooNew(f"The outbox {path} was written by a newer everwhen. Upgrade everwhen to open it.")
    _use_write_ahead_log(connection, busy_seconds)
    with connection:
        connection.execute("BEGIN IMMEDIATE")
        for number in range(_version(connection), len(MIGRATIONS)):
            for statement in MIGRATIONS[number]:
                connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {number + 1}")


def _use_write_ahead_log(connection: sqlite3.Connection, busy_seconds: float) -> None:
    # SQLite does not wait for the lock that this switch needs, and hooks race to make the file.
    deadline = time.monotonic() + busy_seconds
    while True:
        try:
            connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
