"""Looking into the outbox from outside the daemon, without making or migrating it."""

import contextlib
import os
import sqlite3

from ..home import Home
from .connection import HELD, PARKED, QUEUED
from .spool import read_spooled, spooled


def count_waiting(home: Home) -> tuple[int, int]:
    """How many events are queued, and how many parked."""
    if not os.path.exists(home.outbox_path):
        return 0, 0
    with contextlib.closing(sqlite3.connect(home.outbox_path, timeout=5)) as connection:
        if not connection.execute("PRAGMA user_version").fetchone()[0]:
            return 0, 0
        count = "SELECT count(*) FROM events WHERE state = ?"
        queued, parked = (connection.execute(count, (state,)).fetchone()[0] for state in (QUEUED, PARKED))
    return queued + sum(len(read_spooled(file)) for file in spooled(home.outbox_path)), parked


def count_held(home: Home) -> dict[str, int]:
    """By project, the events that wait for it to be shared."""
    if not os.path.exists(home.outbox_path):
        return {}
    with contextlib.closing(sqlite3.connect(home.outbox_path, timeout=5)) as connection:
        return dict(connection.execute(f"SELECT project, count(*) FROM events WHERE state = {HELD} GROUP BY project"))
