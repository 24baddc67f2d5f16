"""Noticing that the graph has lost what this outbox delivered, as after a restore, and delivering it again."""

import json
import logging
from dataclasses import dataclass
from datetime import tzinfo

from ...schema.times import format_instant
from ..outbox.connection import BACKLOG, DELIVERED, LIVE, PRUNED_THROUGH, QUEUED
from ..outbox.store import Outbox
from ..store.backend import Backend
from ..store.pulse import Pulse

# What is left to do about forgetting: once before the refilled events are applied, and once after.
REFILL_STAGE = "refill_stage"
DONE, BEFORE_REPLAY, AFTER_REPLAY = range(3)
PURGED_THROUGH = "purged_through"
# How far the store was searched for secrets. A backup may bring back those that were erased.
SECRETS_SOUGHT = "secrets_sought"
_IDENTITY, _ADDRESS, _GAPS = "store_identity", "store_address", "gaps"
_MOST_GAPS = 20

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Gap:
    """This home's writes that were recorded after `after`, up to `through`, are in neither the graph nor the outbox."""

    after: int
    through: int

    def span(self, zone: tzinfo | None) -> str:
        end = f"until {format_instant(self.through, zone)}"
        return f"from {format_instant(self.after, zone)} {end}" if self.after else end


def reconcile(backend: Backend, pulse: Pulse) -> None:
    """Run on each connection, before anything is applied."""
    outbox, address = backend.outbox, store_address(backend)
    identity, earlier_address = outbox.meta(_IDENTITY), outbox.meta(_ADDRESS)
    if identity not in (None, pulse.identity) and earlier_address != address:
        _start_over(backend, pulse)
    elif pulse.watermark < outbox.delivered_through or _lost_a_tombstone(backend):
        _refill(backend, pulse)
    if (identity, earlier_address) != (pulse.identity, address):
        with outbox.transaction():
            outbox.set_meta(_IDENTITY, pulse.identity or "")
            outbox.set_meta(_ADDRESS, address)


def switched_from(backend: Backend) -> str | None:
    """The address of the store that this home last connected to, if that was another."""
    earlier: str | None = backend.outbox.meta(_ADDRESS)
    return None if earlier == store_address(backend) else earlier


def store_address(backend: Backend) -> str:
    given = backend.graph.address
    return "managed" if given.managed else f"{given.uri}/{given.database}"


def gaps(outbox: Outbox) -> list[Gap]:
    return [Gap(*pair) for pair in json.loads(outbox.meta(_GAPS, "[]"))]


def dismiss_gaps(outbox: Outbox) -> None:
    outbox.set_meta(_GAPS, "[]")


def _lost_a_tombstone(backend: Backend) -> bool:
    newest = backend.outbox.select("SELECT id FROM tombstones ORDER BY recorded_at DESC LIMIT 1")
    return bool(newest) and not backend.graph.administer("MATCH (t:Tombstone {id: $id}) RETURN 1", id=newest[0][0])


def _refill(backend: Backend, pulse: Pulse) -> None:
    outbox = backend.outbox
    backend.fallback.reload_all()
    with outbox.transaction() as sql:
        sql.execute(f"UPDATE events SET bulk = {BACKLOG} WHERE state = {QUEUED} AND bulk = {LIVE}")
        # A forget is not replayed, since it would also take what was written after it. Its tombstones are.
        count = sql.execute(
            f"UPDATE events SET state = {QUEUED}, bulk = {BACKLOG}, recorded_at = NULL "
            f"WHERE state = {DELIVERED} AND recorded_at > ? AND kind NOT IN ('forget', 'forget_project', 'retention')",
            (pulse.watermark,),
        ).rowcount
        pruned_through = outbox.meta(PRUNED_THROUGH, 0)
        if pruned_through > pulse.watermark:
            known = [[gap.after, gap.through] for gap in gaps(outbox)]
            outbox.set_meta(_GAPS, json.dumps([*known, [pulse.watermark, pruned_through]][-_MOST_GAPS:]))
            outbox.set_meta(PRUNED_THROUGH, pulse.watermark)
        outbox.set_meta(REFILL_STAGE, BEFORE_REPLAY)
        outbox.set_meta(PURGED_THROUGH, 0)
        outbox.set_meta(SECRETS_SOUGHT, "")
        outbox.set_delivered_through(pulse.watermark)
    log.warning("The graph is older than what was delivered to it. Delivering %d events again.", count)


def _start_over(backend: Backend, pulse: Pulse) -> None:
    """The home was pointed at another store. What it wrote to the last one is not for this one's readers."""
    outbox = backend.outbox
    backend.fallback.discard()
    with outbox.transaction() as sql:
        sql.execute(f"DELETE FROM events WHERE state = {DELIVERED}")
        sql.execute("DELETE FROM tombstones")
        outbox.set_meta(PRUNED_THROUGH, pulse.watermark)
        outbox.set_meta(PURGED_THROUGH, 0)
        outbox.set_meta(REFILL_STAGE, DONE)
        dismiss_gaps(outbox)
        outbox.set_delivered_through(pulse.watermark)
    log.info("This is another store than the last. Only what is still queued goes to it.")
