"""Looking into the outbox from outside the daemon, without making or migrating it."""

import contextlib
import os

from ..home import Home
from .connection import HELD, PARKED, QUEUED, connect_as_it_is
from .damage import Damaged, Visiting
from .spool import read_spooled, spooled


def count_waiting(home: Home) -> tuple[int, int]:
    """How many events are queued, and how many parked."""
    beside = sum(len(read_spooled(file)) for file in spooled(home.outbox_path))
    if not os.path.exists(home.outbox_path):
        return beside, 0
    with Visiting(home.outbox_path), contextlib.closing(connect_as_it_is(home.outbox_path, 5)) as connection:
        if not connection.execute("PRAGMA user_version").fetchone()[0]:
            return beside, 0
        count = "SELECT count(*) FROM events WHERE state = ?"
        queued, parked = (connection.execute(count, (state,)).fetchone()[0] for state in (QUEUED, PARKED))
    return queued + beside, parked


def check_whole(home: Home) -> None:
    """Reads every page, and raises what SQLite would on meeting the damage."""
    if os.path.exists(home.outbox_path):
        with Visiting(home.outbox_path), contextlib.closing(connect_as_it_is(home.outbox_path, 5)) as connection:
            if (verdict := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
                raise Damaged(verdict)


def count_held(home: Home) -> dict[str, int]:
    """By project, the events that wait for it to be shared."""
    if not os.path.exists(home.outbox_path):
        return {}
    with Visiting(home.outbox_path), contextlib.closing(connect_as_it_is(home.outbox_path, 5)) as connection:
        return dict(connection.execute(f"SELECT project, count(*) FROM events WHERE state = {HELD} GROUP BY project"))
