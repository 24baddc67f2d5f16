"""Setting a damaged outbox aside, and making a new one of what can still be read in it.

Only the holder of the home's daemon lock may do so. If it is cut short, the next opening finishes it.
"""

import json
import logging
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ..home import replace_private_file, sync_folder
from .append import now
from .connection import DELIVERED, FORGOTTEN, PRUNED_THROUGH, connect
from .damage import MADE, FolderLock, damage_mark, mark_damaged
from .pages import Value, readable_rows
from .trouble import SALVAGE_NOTE, SET_ASIDE

_VISITORS_SECONDS = 20

log = logging.getLogger(__name__)


def salvage(outbox_path: str) -> None:
    """The caller has closed its connection. The new outbox has a new id, and learns the rest from the graph again."""
    mark_damaged(outbox_path)
    lock = FolderLock(outbox_path)
    try:
        if not lock.take(alone=True, seconds=_VISITORS_SECONDS):
            raise sqlite3.OperationalError("another process is still using it")
        _replace(Path(outbox_path))
    finally:
        lock.release()


def _replace(outbox: Path) -> None:
    home, ready = outbox.parent, Path(f"{outbox}.next")
    aside = home / SET_ASIDE / time.strftime("outbox-%Y%m%d-%H%M%S.sqlite")
    if not ready.exists():
        draft = Path(f"{outbox}.draft")
        try:
            waiting = _copy_events(outbox, draft)
            note = (
                f"The outbox was damaged, and was set aside in {aside.parent}. {waiting:,} waiting writes were saved "
                "from it; any in the part that could not be read are lost. What had reached the graph is unharmed."
            )
            replace_private_file(str(home / SALVAGE_NOTE), note)
            draft.rename(ready)
        finally:
            _remove(draft)
        log.warning("%s", note)
    aside.parent.mkdir(mode=0o700, exist_ok=True)
    for suffix in ("-wal", ""):
        if (part := Path(f"{outbox}{suffix}")).exists():
            part.replace(f"{aside}{suffix}")
    _remove(outbox)
    ready.rename(outbox)
    sync_folder(str(home))
    os.unlink(damage_mark(str(outbox)))


def _remove(database: Path) -> None:
    for suffix in ("", "-wal", "-shm", "-journal", MADE):
        Path(f"{database}{suffix}").unlink(missing_ok=True)


def _copy_events(outbox: Path, draft: Path) -> int:
    """Returns how many of them have yet to reach the graph."""
    _remove(draft)
    with closing(connect(str(draft))) as connection:
        columns = [(row[1], row[2]) for row in connection.execute("PRAGMA table_info(events)")]
        with connection:
            connection.execute("BEGIN")
            connection.executemany(
                f"INSERT OR IGNORE INTO events VALUES ({', '.join('?' * len(columns))})", _events(outbox, columns)
            )
            # Positions must only rise, and nothing says how far they had come. The time is beyond any count.
            connection.execute("DELETE FROM sqlite_sequence")
            connection.execute("INSERT INTO sqlite_sequence VALUES ('events', ?)", (now(),))
            # Delivered events may be missing too, so a refill from before now must report a gap.
            connection.execute("INSERT INTO meta VALUES (?, ?)", (PRUNED_THROUGH, now()))
        if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise sqlite3.OperationalError("its replacement is in use")
        waiting = f"SELECT count(*) FROM events WHERE state NOT IN ({DELIVERED}, {FORGOTTEN})"
        return int(connection.execute(waiting).fetchone()[0])


def _events(outbox: Path, columns: list[tuple[str, str]]) -> Iterator[list[Value]]:
    types = [int if declared == "INTEGER" else str for _, declared in columns]
    body = [name for name, _ in columns].index("body")
    for position, values in readable_rows(str(outbox)):
        # A row that is older than a column lacks its value.
        row = [position, *values[1:], *[None] * (len(columns) - len(values))]
        fits = len(row) == len(columns) and all(isinstance(v, kind | None) for v, kind in zip(row, types, strict=True))
        if fits and _is_object(row[body]):
            yield row


def _is_object(text: Value) -> bool:
    try:
        return isinstance(text, str) and isinstance(json.loads(text), dict)
    except ValueError:
        return False
