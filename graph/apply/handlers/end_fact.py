"""A fact was true, and stopped being true at `at`."""

from collections.abc import Sequence

from ....schema.errors import BadInput
from ....schema.events import Event
from ....schema.kinds import Trust
from ....schema.times import format_instant
from ...records.facts.endings import end_fact
from ...records.facts.slots import refresh_slots
from ...records.facts.targets import assertions_of, require_changeable
from ...records.write import Write
from ...settings import zone_of


def apply(write: Write, events: Sequence[Event]) -> None:
    refresh_slots(write, {_end(write, event) for event in events})


def _end(write: Write, event: Event) -> str:
    assertions = assertions_of(write, event.body["id"])
    by_reviewer = event.body.get("reviewer", False)
    require_changeable(assertions, by_reviewer)
    at, start = event.body.get("at", event.accepted_at), min(assertion["valid_from"] for assertion in assertions)
    if at < start:
        zone = zone_of(write.backend.home)
        raise BadInput(
            f"The end {format_instant(at, zone)} is before the fact's start {format_instant(start, zone)}. "
            "If it was never true, retract it."
        )
    return end_fact(write, event.id, assertions, at, int(Trust.APPROVED if by_reviewer else Trust.USER))
