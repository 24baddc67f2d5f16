"""The outbox's part in importing an export."""

from .connection import DELIVERED
from .pruning import note_pruned
from .store import Outbox

_BATCHES = f"FROM events WHERE kind = 'restore' AND project = ? AND state = {DELIVERED}"


def drop_delivered_batches(outbox: Outbox, project: str) -> None:
    """They hold text that `forget` could not find again by id. A refill that would need them reports a gap."""
    with outbox.transaction() as sql:
        if latest := sql.execute(f"SELECT max(recorded_at) {_BATCHES}", (project,)).fetchone()[0]:
            sql.execute(f"DELETE {_BATCHES}", (project,))
            note_pruned(outbox, latest)
