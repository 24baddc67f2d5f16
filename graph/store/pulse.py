"""The few values that say whether the store is still the one that this daemon connected to, and has changed."""

from dataclasses import dataclass

from .database import Graph, Row

STORE_CHANGED = "The graph was restored, emptied or migrated, and the daemon is connecting to it again"
LOCK_CLOCK = "MATCH (clock:Clock {id: 'clock'}) SET clock.id = 'clock'"
# While a migration runs, the store already counts as having the next format.
FORMAT = "coalesce(store.migrating_to, store.version, 0)"
# The model whose vectors may be written and searched.
VECTORS = "CASE WHEN store.clearing THEN null ELSE store.embedding_model END"
# The projects in which observations lack their exchange. One that is being restored waits until it is whole.
AWAITS_PLACING = (
    "MATCH (p:Project) WHERE p.placing_from IS NOT NULL AND p.restoring IS NULL "
    "AND NOT p.name STARTS WITH '@restoring:'"
)
_READ = f"""
OPTIONAL MATCH (store:Store {{id: 'store'}})
OPTIONAL MATCH (clock:Clock {{id: 'clock'}})
OPTIONAL MATCH (outbox:Outbox {{id: $outbox}})
RETURN store.identity AS identity, {FORMAT} AS format, {VECTORS} AS vectors,
  coalesce(clock.at, 0) AS clock, coalesce(outbox.recorded_at, 0) AS watermark,
  EXISTS {{ {AWAITS_PLACING} }} AS placing, EXISTS {{ (:Observation {{awaits_reading: true}}) }} AS awaits_reading
"""


@dataclass(frozen=True)
class Pulse:
    identity: str | None
    format: int
    vectors: str | None
    # The last recorded time, from any machine.
    clock: int
    # The last recorded time from this outbox.
    watermark: int
    # Whether exchanges are still to be cut, which any machine may do.
    placing: bool
    awaits_reading: bool


def read_store(graph: Graph) -> Row:
    """Its properties and `format`; empty in a new database. One statement for all, since a start pays to plan each."""
    rows = graph.administer(f"MATCH (store:Store {{id: 'store'}}) RETURN store {{.*, format: {FORMAT}}} AS store")
    return dict(rows[0]["store"]) if rows else {}


def read_pulse(graph: Graph, outbox_id: str) -> Pulse:
    return Pulse(**graph.probe(_READ, outbox=outbox_id)[0])


def machines(graph: Graph) -> list[Row]:
    return graph.read(
        "MATCH (o:Outbox) RETURN o.id AS id, o.machine AS machine, o.recorded_at AS recorded_at "
        "ORDER BY recorded_at DESC LIMIT 1000"
    )
