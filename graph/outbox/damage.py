"""Knowing that the outbox file is damaged, and keeping out of it until it is replaced. Hooks import this."""

from __future__ import annotations

import json
import os
import sqlite3
import sys
import time

_MARK = "outbox-damaged"
# Ends the name of an empty file, which is there once the outbox has had content.
MADE = "-made"
_LEAST_PAGE_BYTES = 512
# What a value looks like whose page was overwritten, although SQLite finds the structure whole.
_GARBLED = ("Could not decode to UTF-8", "malformed JSON")


class Damaged(sqlite3.DatabaseError):
    """The file is known to be damaged, or is being replaced."""


def is_damage(error: BaseException) -> bool:
    if isinstance(error, Damaged | json.JSONDecodeError):
        return True
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    garbled = isinstance(error, sqlite3.Error) and str(error).startswith(_GARBLED)
    return garbled or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def damage_mark(outbox_path: str) -> str:
    return os.path.join(os.path.dirname(outbox_path), _MARK)


def mark_damaged(outbox_path: str) -> None:
    """The daemon may have the lost pages in memory, and would not notice by itself."""
    os.close(os.open(damage_mark(outbox_path), os.O_CREAT | os.O_WRONLY, 0o600))


def is_marked_damaged(outbox_path: str) -> bool:
    return os.path.exists(damage_mark(outbox_path))


def note_made(outbox_path: str) -> None:
    try:
        os.close(os.open(outbox_path + MADE, os.O_CREAT | os.O_WRONLY, 0o600))
    except OSError:  # The next opening tries again.
        return


def refuse_emptied(outbox_path: str) -> None:
    """SQLite would take a file that was cut to nothing, or deleted, for a new one, and discard its write-ahead log."""
    # The note is looked at first, since another process may be making the file.
    if os.path.exists(outbox_path + MADE) and (
        not os.path.exists(outbox_path) or os.path.getsize(outbox_path) < _LEAST_PAGE_BYTES
    ):
        mark_damaged(outbox_path)
        raise Damaged("it has lost its content")


class Visiting:
    """Held while another process than the daemon has the file open, so that it is not replaced meanwhile."""

    def __init__(self, outbox_path: str) -> None:
        self._path = outbox_path

    def __enter__(self) -> None:
        self._lock = FolderLock(self._path)
        if not self._lock.take(alone=False, seconds=0) or is_marked_damaged(self._path):
            self._lock.release()
            raise Damaged("it is damaged")

    def __exit__(self, *failure: object) -> None:
        self._lock.release()


class FolderLock:
    """On the home itself, since a full disk has no room for a lock file. Windows never renames a file that is open."""

    def __init__(self, outbox_path: str) -> None:
        self._descriptor = None if sys.platform == "win32" else os.open(os.path.dirname(outbox_path), os.O_RDONLY)

    def take(self, alone: bool, seconds: float) -> bool:
        if sys.platform == "win32" or self._descriptor is None:
            return True
        import fcntl

        deadline = time.monotonic() + seconds
        while True:
            try:
                fcntl.flock(self._descriptor, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
                return True
            except BlockingIOError:
                if time.monotonic() >= deadline:
                    return False
                time.sleep(0.01)

    def release(self) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
