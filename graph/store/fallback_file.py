"""The SQLite file that answers during an outage. It is a copy, so it is never synced, and is remade when damaged."""

import json
import logging
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...extractors.terms import terms
from ...schema.events import Event
from ...schema.version import FALLBACK_FORMAT
from ..outbox.store import AMONG, as_json
from .database import Row

_SCHEMA = f"""
BEGIN;
CREATE TABLE docs (number INTEGER PRIMARY KEY, version TEXT NOT NULL UNIQUE, project TEXT NOT NULL,
    is_fact INTEGER NOT NULL, queued INTEGER NOT NULL, slot TEXT, at INTEGER NOT NULL,
    is_tool INTEGER NOT NULL, session TEXT, row TEXT NOT NULL);
CREATE INDEX docs_by_project ON docs (project, is_fact, at);
CREATE INDEX docs_by_age ON docs (queued, is_fact, is_tool, at);
CREATE INDEX docs_by_slot ON docs (project, slot) WHERE slot IS NOT NULL;
CREATE TABLE links (id TEXT NOT NULL, doc INTEGER NOT NULL, own INTEGER NOT NULL, PRIMARY KEY (id, doc)) WITHOUT ROWID;
CREATE INDEX links_by_doc ON links (doc);
CREATE VIRTUAL TABLE words USING fts5(terms, tokenize = "ascii tokenchars '-./_+#'");
CREATE TRIGGER unindex AFTER DELETE ON docs BEGIN
    DELETE FROM words WHERE rowid = old.number; DELETE FROM links WHERE doc = old.number;
END;
CREATE TABLE projects (name TEXT PRIMARY KEY, through INTEGER NOT NULL, loaded_at INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE snapshots (project TEXT, name TEXT, value TEXT NOT NULL, PRIMARY KEY (project, name));
CREATE TABLE cursors (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
PRAGMA user_version = {FALLBACK_FORMAT};
COMMIT;
"""
# These change or add records without giving them a new recorded time.
_MOVING = ("finish_restore", "move_project")
_REWRITING = ("replace_records", "consolidate", "undo_consolidation", "reextract")
_SEARCHED = ("title", "author", "text", "reason", "predicate")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Doc:
    """An observation or one version of a fact, as the graph's properties."""

    row: Row
    terms: str
    # The ids that name it, and those of the records whose erasure takes it along.
    own_ids: Sequence[str]
    other_ids: Sequence[str]

    @classmethod
    def of(cls, row: Row, own_ids: Iterable[str] = (), other_ids: Iterable[str | None] = ()) -> "Doc":
        text = " ".join([*(row.get(name) or "" for name in _SEARCHED), *row.get("tags", ())])
        return cls(row, " ".join(terms(text)), [row["id"], *own_ids], [each for each in other_ids if each])


class Fallback:
    """Threads may share it."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._lock = threading.RLock()
        self._connection: sqlite3.Connection | None = None
        # Rises with each change that rows fetched from the graph before it must not undo.
        self.generation = 0
        # On a shared server, the projects that were used since the start. Those that were mirrored before stay so.
        self.wanted: set[str] = set()
        # Counts the imported batches that the copy does not show yet.
        self.imports_behind = 0
        # Held while queued events are taken in, which must happen in order.
        self.catching_up = threading.Lock()

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None

    @contextmanager
    def open(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        with self._lock:
            try:
                self._connection = self._connection or self._connect()
                with self._connection:
                    yield self._connection
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    log.warning("The fallback is damaged (%s), and will be made again.", error)
                    self.discard()
                raise

    def select(self, sql: str, *parameters: object) -> list[Any]:
        with self.open() as connection:
            return connection.execute(sql, parameters).fetchall()

    def cursor(self, name: str) -> int:
        return int(self.select("SELECT coalesce(max(value), 0) FROM cursors WHERE name = ?", name)[0][0])

    def note_applied(self, events: Sequence[Event], recorded_at: int) -> None:
        kind, project = events[0].kind, events[0].project
        self.wanted.add(events[0].body["into"] if kind == "move_project" else project)
        self.imports_behind += events[0].bulk
        if kind in _MOVING:
            self.reload_all()
        elif kind in _REWRITING:
            with self.open() as sql:
                self.generation += 1
                mark_stale(sql, [project])

    def reload_all(self) -> None:
        """Have every project copied afresh. Until then the old copy answers."""
        with self.open() as sql:
            self.generation += 1
            sql.execute("UPDATE projects SET through = 0")

    def discard(self) -> None:
        with self._lock:
            self.generation += 1
            self.close()
            for suffix in ("", "-journal"):
                Path(self._path + suffix).unlink(missing_ok=True)

    def erase(self, projects: Sequence[str], ids: Sequence[str]) -> None:
        """Leaves nothing of these records in the file, nor of whatever was derived from them."""
        try:
            with self.open() as sql:
                self.generation += 1
                remove_linked(sql, ids)
                # A queued copy may be all that there is of a record whose id only the graph knew.
                sql.execute(f"DELETE FROM docs WHERE queued AND project {AMONG}", (as_json(projects),))
                sql.execute("DELETE FROM cursors WHERE name <> 'through'")
                mark_stale(sql, projects)
                sql.execute(f"DELETE FROM snapshots WHERE project {AMONG}", (as_json(projects),))
                scrub(sql)
        except sqlite3.Error:  # Such as a full disk. Forgetting matters more than the copy.
            self.discard()

    def compact(self) -> None:
        try:
            self.select("VACUUM")
        except sqlite3.Error:
            self.discard()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self._path, check_same_thread=False)
        try:
            connection.executescript("PRAGMA auto_vacuum = FULL; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON")
            found = connection.execute("PRAGMA user_version").fetchone()[0]
            if not found:
                connection.executescript(_SCHEMA)
        except BaseException:
            connection.close()
            raise
        if found in (0, FALLBACK_FORMAT):
            return connection
        connection.close()
        self.discard()
        return self._connect()


def put(sql: sqlite3.Connection, doc: Doc, queued: bool) -> None:
    row = doc.row
    version, is_fact = row.get("version_id", row["id"]), "version_id" in row
    at, is_tool = row["said_at" if is_fact else "at"], row["role"] == "TOOL"
    sql.execute("DELETE FROM docs WHERE version = ?", (version,))
    number = sql.execute(
        "INSERT INTO docs (version, project, is_fact, queued, slot, at, is_tool, session, row) "
        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (version, row["project"], is_fact, queued, row.get("slot"), at, is_tool, row.get("session"), encode(row)),
    ).lastrowid
    sql.execute("INSERT INTO words (rowid, terms) VALUES (?, ?)", (number, doc.terms))
    links = [(each, number, True) for each in doc.own_ids] + [(each, number, False) for each in doc.other_ids]
    sql.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", links)


def encode(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def set_cursor(sql: sqlite3.Connection, name: str, value: int) -> None:
    sql.execute("INSERT OR REPLACE INTO cursors VALUES (?, ?)", (name, value))


def remove_linked(sql: sqlite3.Connection, ids: Sequence[str]) -> None:
    sql.execute(f"DELETE FROM docs WHERE number IN (SELECT doc FROM links WHERE id {AMONG})", (as_json(ids),))


def mark_stale(sql: sqlite3.Connection, projects: Sequence[str]) -> None:
    sql.execute(f"UPDATE projects SET through = 0 WHERE name {AMONG}", (as_json(projects),))


def scrub(sql: sqlite3.Connection) -> None:
    """FTS5 keeps a deleted row's terms until its segments are merged."""
    sql.execute("INSERT INTO words (words) VALUES ('optimize')")
