"""After a restore: putting back the tombstones that this home has seen, and erasing what came back with the backup."""

import logging
import uuid
from collections import defaultdict

from ....schema.errors import NotFound
from ....schema.events import Event
from ....schema.forgotten import MARK
from ...outbox.append import now
from ...store.backend import Backend
from ..batch import Unfinished, apply_batch, tick
from .derived import OTHER_LABELS
from .purge import purge_outbox

_PER_PASS = 1_000
_BURY = """
UNWIND $rows AS row MERGE (t:Tombstone {id: row[0]})
ON CREATE SET t.project = row[1], t.key_digest = row[2], t.recorded_at = $now
"""
# An observation that already lost the sentence numbers its facts anew, so one of the others may have the id now.
_ANOTHER_FACT = (
    f"n.span IS NOT NULL AND EXISTS {{ (n)-[:SAID_IN]->(o) WHERE o.text CONTAINS '{MARK}' AND o.recorded_at > row[3] }}"
)

log = logging.getLogger(__name__)


def forget_again(backend: Backend) -> None:
    purge_outbox(backend)
    labels = ["Observation", "Assertion", *OTHER_LABELS]
    lookups = " UNION ALL ".join(f"MATCH (n:{label} {{id: row[0]}}) RETURN n" for label in labels)
    alive = (
        f"UNWIND $rows AS row CALL (row) {{ {lookups} }} WITH n, row WHERE NOT ({_ANOTHER_FACT}) "
        "RETURN n.id AS id, n.project AS project"
    )
    last = ""
    while rows := backend.outbox.select(
        "SELECT id, project, key_digest, recorded_at FROM tombstones WHERE id > ? ORDER BY id LIMIT ?", last, _PER_PASS
    ):
        last = rows[-1][0]
        with backend.graph.write() as transaction:
            transaction.run(_BURY, rows=rows, now=tick(backend, transaction))
            found = transaction.run(alive, rows=rows)
        by_project = defaultdict(list)
        for record in found:
            by_project[record["project"]].append(record["id"])
        for project, ids in by_project.items():
            _forget(backend, project, ids)


def _forget(backend: Backend, project: str, ids: list[str]) -> None:
    body = {"ids": ids, "reviewer": True}
    event = Event(f"evt_{uuid.uuid4().hex[:20]}", "forget", project, body, now(), backend.home.machine)
    try:
        apply_batch(backend, [event])
    except NotFound:
        log.info("Another machine has forgotten the same records meanwhile.")
    except Unfinished as unfinished:
        raise unfinished.error from None
