"""Looking into the outbox for a person, and acting on the events that the graph refused."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

from ...schema.errors import NotFound
from ...schema.events import Event
from .connection import BULK, DELIVERED, HELD, PARKED, QUEUED
from .store import AMONG, EVENT_COLUMNS, Outbox, as_json, event_from

_NEARLY_FULL = 0.9


@dataclass(frozen=True)
class Counts:
    queued: int
    # Of those, the ones that belong to an import.
    importing: int
    parked: int
    retained: int
    oldest_queued_at: int | None
    bytes: int

    def is_nearly_full(self, most_mb: int) -> bool:
        return self.bytes > most_mb * 1_000_000 * _NEARLY_FULL


@dataclass(frozen=True)
class Entry:
    event: Event
    state: int
    error_code: str | None
    error: str | None


def counts(outbox: Outbox) -> Counts:
    queued = outbox.select(f"SELECT bulk, count(*), min(position) FROM events WHERE state = {QUEUED} GROUP BY bulk")
    oldest = outbox.select(
        "SELECT accepted_at FROM events WHERE position = ?", min((row[2] for row in queued), default=0)
    )
    return Counts(
        queued=sum(count for _, count, _ in queued),
        importing=sum(count for lane, count, _ in queued if lane == BULK),
        parked=outbox.count(PARKED),
        retained=outbox.count(DELIVERED),
        oldest_queued_at=oldest[0][0] if oldest else None,
        bytes=outbox.used_bytes(),
    )


def parked(outbox: Outbox, most: int) -> list[Entry]:
    """Those that the graph refused, and after them those that are held."""
    return _entries(outbox, f"state IN ({PARKED}, {HELD}) ORDER BY state, position LIMIT ?", most)


def containing(outbox: Outbox, text: str, most: int) -> list[Entry]:
    """Newest first. It reads the whole outbox."""
    encoded = json.dumps(text, ensure_ascii=False)[1:-1]
    return _entries(outbox, "instr(lower(body), lower(?)) ORDER BY position DESC LIMIT ?", encoded, most)


def retry_parked(outbox: Outbox, ids: Sequence[str] | None) -> int:
    """None stands for all of them."""
    chosen = _chosen(outbox, ids)
    outbox.select(
        f"UPDATE events SET state = {QUEUED}, error = NULL, error_code = NULL, waits_for = NULL "
        f"WHERE state = {PARKED} AND id {AMONG}",
        as_json(chosen),
    )
    return len(chosen)


def drop_parked(outbox: Outbox, ids: Sequence[str] | None) -> int:
    """A held event goes only when it is named."""
    held = [each for each, outcome in outbox.outcomes(ids or ()).items() if outcome.state == HELD]
    chosen = [*held, *_chosen(outbox, ids and [each for each in ids if each not in held])]
    outbox.drop(chosen)
    outbox.scrub()
    return len(chosen)


def _chosen(outbox: Outbox, ids: Sequence[str] | None) -> list[str]:
    known = [row[0] for row in outbox.select(f"SELECT id FROM events WHERE state = {PARKED}")]
    for unknown in sorted(set(ids or ()) - set(known)):
        raise NotFound(f"No parked event has the id {unknown!r}. `everwhen sync parked` lists them.")
    return known if ids is None else list(dict.fromkeys(ids))


def _entries(outbox: Outbox, condition: str, *parameters: object) -> list[Entry]:
    rows = outbox.select(f"SELECT {EVENT_COLUMNS}, state, error_code, error FROM events WHERE {condition}", *parameters)
    return [Entry(event_from(row[:-3]), *row[-3:]) for row in rows]
