"""Stops a memory's decay."""

from collections.abc import Sequence

from ....schema.events import Event
from ....schema.weight import SignalKind
from ...records.write import Write
from ...upkeep.signals import record_signals


def apply(write: Write, events: Sequence[Event]) -> None:
    record_signals(write, SignalKind.PIN, events)
