"""A fact was never true."""

from collections.abc import Sequence

from ....schema.events import Event
from ..facts.endings import retract_assertions
from ..facts.slots import refresh_slots
from ..facts.targets import assertions_of, require_changeable
from ..write import Write


def apply(write: Write, events: Sequence[Event]) -> None:
    slots: set[str] = set()
    for event in events:
        assertions = assertions_of(write, event.body["id"])
        require_changeable(assertions, event.body.get("reviewer", False))
        slots |= retract_assertions(write, assertions)
    refresh_slots(write, slots)
