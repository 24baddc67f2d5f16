"""Which queued events go next. Each of the three lanes keeps its order.

Live events go first and an import's go last. When live events pile up, as in an outage, they become the backlog, in
between. A new write then overtakes the backlog only where that cannot change the outcome.
"""

from collections.abc import Iterable
from typing import Any

from ...schema.events import Event
from .connection import BACKLOG, BULK, LIVE, QUEUED
from .store import EVENT_COLUMNS, Outbox, event_from

# A backlog's batches are cut further, by the time that they take.
_BATCH_EVENTS = 400
_BATCH_CHARS = 70_000
_MOST_LIVE_EVENTS = 200
# How far to look past other projects' events for more of one batch.
_MOST_SKIPPED = 2_000

_IN_LANE = f"state = {QUEUED} AND bulk = ?"
_NOT_WAITING = (
    f"(waits_for IS NULL OR NOT EXISTS (SELECT 1 FROM events t WHERE t.id = events.waits_for AND t.state = {QUEUED}))"
)
_SUPERSEDES = "(kind = 'remember' AND json_extract(body, '$.supersedes') IS NOT NULL)"
# These give the same facts in any order.
_ONLY_ADDS = f"(kind IN ('observe', 'remember') AND NOT {_SUPERSEDES})"
# These act on "everything recorded so far", so not even an addition may pass them.
_ACTS_ON_EARLIER = (
    f"(kind IN ('retract_fact', 'move_project', 'replace_records') OR kind LIKE 'forget%' OR {_SUPERSEDES})"
)
# The one kind that concerns two projects.
_CROSSES_PROJECTS = "move_project"


def next_live(outbox: Outbox) -> list[Event]:
    """Consecutive events of one kind and project."""
    _extend_backlog(outbox)
    return _batch(outbox, LIVE, 0)


def next_slow(outbox: Outbox, following: Event | None = None) -> list[Event]:
    """Events of one kind that are consecutive in their project. `following` looks ahead, past that event."""
    after = following.position if following else 0
    return _batch(outbox, BACKLOG, after) or _batch(outbox, BULK, after)


def has_backlog(outbox: Outbox) -> bool:
    return bool(_count_up_to(outbox, BACKLOG, 1))


def imports_at_least(outbox: Outbox, count: int) -> bool:
    return _count_up_to(outbox, BULK, count) == count


def _batch(outbox: Outbox, lane: int, after: int) -> list[Event]:
    sql = f"SELECT {EVENT_COLUMNS} FROM events WHERE {_IN_LANE} AND position > ? AND {_NOT_WAITING} ORDER BY position"
    with outbox.reading(sql, lane, after) as cursor:
        rows = _leading_run(cursor, 0 if lane == LIVE else _MOST_SKIPPED)
        return [event_from(row) for row in rows]


def _leading_run(rows: Iterable[Any], may_skip: int) -> list[Any]:
    run: list[Any] = []
    chars = 0
    for row in rows:
        _, kind, project, body = row[:4]
        if run and project != run[0][2] and may_skip and kind != _CROSSES_PROJECTS:
            may_skip -= 1
            continue
        if run and (kind, project) != run[0][1:3]:
            break
        run.append(row)
        chars += len(body)
        if len(run) >= _BATCH_EVENTS or chars >= _BATCH_CHARS:
            break
    return run


def _extend_backlog(outbox: Outbox) -> None:
    to_backlog = f"UPDATE events SET bulk = {BACKLOG} WHERE {_IN_LANE}"
    live, backlog = (_count_up_to(outbox, lane, _MOST_LIVE_EVENTS + 1) for lane in (LIVE, BACKLOG))
    if live > _MOST_LIVE_EVENTS:
        outbox.select(to_backlog, LIVE)
    elif live and backlog:
        for project, only_adds in outbox.select(
            f"SELECT project, min({_ONLY_ADDS}) FROM events WHERE {_IN_LANE} GROUP BY project", LIVE
        ):
            ahead = _ACTS_ON_EARLIER if only_adds else "1"
            if outbox.select(
                f"SELECT 1 FROM events WHERE {_IN_LANE} AND (project = ? AND {ahead} OR kind = ?) LIMIT 1",
                *(BACKLOG, project, _CROSSES_PROJECTS),
            ):
                outbox.select(f"{to_backlog} AND project = ?", LIVE, project)


def _count_up_to(outbox: Outbox, lane: int, most: int) -> int:
    return int(outbox.select(f"SELECT count(*) FROM (SELECT 1 FROM events WHERE {_IN_LANE} LIMIT ?)", lane, most)[0][0])
