from collections.abc import Sequence

from ....schema.events import Event
from ...records.merges import merge
from ...records.write import Write

ALONE = True


def apply(write: Write, events: Sequence[Event]) -> None:
    for event in events:
        merge(write, event.body["name"], event.body["into"], event.body.get("reviewer", False))
