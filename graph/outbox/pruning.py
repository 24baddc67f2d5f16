"""Dropping delivered events once they are no longer worth their room. The ids of forgotten ones stay."""

from ...schema.settings import Outages
from ...schema.times import DAY
from .append import MOST_BYTES, now
from .connection import DELIVERED, PRUNED_THROUGH
from .store import Outbox

_DELIVERED_SHARE = 1 / 8
# Writers wait for one pass.
_EVENTS_PER_PASS = 200
_BATCHES = f"FROM events WHERE kind = 'restore' AND project = ? AND state = {DELIVERED}"


def set_size_limit(outbox: Outbox, settings: Outages) -> None:
    if outbox.meta(MOST_BYTES) != settings.outbox_mb * 1_000_000:
        outbox.set_meta(MOST_BYTES, settings.outbox_mb * 1_000_000)


def prune(outbox: Outbox, settings: Outages) -> int:
    """Oldest first: by age, and then while the outbox is large. Returns how many went."""
    expired, room = now() - int(settings.keep_days * DAY), settings.outbox_mb * 1_000_000 * _DELIVERED_SHARE
    total = 0
    while count := _prune_oldest(outbox, outbox.delivered_through if outbox.used_bytes() > room else expired):
        total += count
    if total:
        outbox.release_free_pages()
    return total


def note_pruned(outbox: Outbox, through: int) -> None:
    outbox.set_meta(PRUNED_THROUGH, max(through, outbox.meta(PRUNED_THROUGH, 0)))


def _prune_oldest(outbox: Outbox, through: int) -> int:
    oldest = (
        f"FROM events INDEXED BY events_by_delivery WHERE state = {DELIVERED} AND recorded_at <= ? "
        f"ORDER BY recorded_at LIMIT {_EVENTS_PER_PASS}"
    )
    times = outbox.select(f"SELECT recorded_at {oldest}", through)
    if times:
        with outbox.transaction() as sql:
            sql.execute(f"DELETE FROM events WHERE position IN (SELECT position {oldest})", (through,))
            note_pruned(outbox, times[-1][0])
    return len(times)


def drop_delivered_batches(outbox: Outbox, project: str) -> None:
    """They hold text that `forget` could not find again by id. A refill that would need them reports a gap."""
    with outbox.transaction() as sql:
        if latest := sql.execute(f"SELECT max(recorded_at) {_BATCHES}", (project,)).fetchone()[0]:
            sql.execute(f"DELETE {_BATCHES}", (project,))
            note_pruned(outbox, latest)
