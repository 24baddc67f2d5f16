from collections.abc import Sequence

from ....schema.events import Event
from ...records.merges import unmerge
from ...records.write import Write

ALONE = True


def apply(write: Write, events: Sequence[Event]) -> None:
    for event in events:
        unmerge(write, event.body["name"], event.body.get("reviewer", False))
