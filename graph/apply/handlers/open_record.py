"""Records that a memory was opened by its id."""

from collections.abc import Sequence

from ....schema.events import Event
from ....schema.weight import SignalKind
from ...upkeep.signals import record_signals
from ..write import Write

RECORD_LABEL = "Signal"


def apply(write: Write, events: Sequence[Event]) -> None:
    record_signals(write, SignalKind.OPEN, events)
