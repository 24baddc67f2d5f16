"""A fact was never true."""

from collections.abc import Sequence

from ....schema.events import Event
from ...records.facts.endings import retract_assertions
from ...records.facts.slots import refresh_slots
from ...records.facts.targets import assertions_of, require_changeable
from ...records.write import Write


def apply(write: Write, events: Sequence[Event]) -> None:
    slots: set[str] = set()
    for event in events:
        assertions = assertions_of(write, event.body["id"])
        require_changeable(assertions, event.body.get("reviewer", False))
        slots |= retract_assertions(write, assertions)
    refresh_slots(write, slots)
