"""Records how useful a memory was."""

from collections.abc import Sequence

from ....schema.events import Event
from ....schema.weight import SignalKind
from ...upkeep.signals import record_signals
from ..write import Write


def apply(write: Write, events: Sequence[Event]) -> None:
    record_signals(write, SignalKind.FEEDBACK, events)
