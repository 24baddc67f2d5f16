"""Ending and retracting facts, and settling their conflicts."""

from collections.abc import Sequence

from ....schema import bodies
from ....schema.bodies import Events, EventWith
from ....schema.branches import waits_for_landing
from ....schema.errors import BadInput, Conflict, Forbidden
from ....schema.kinds import Trust
from ....schema.rows import FactRow
from ....schema.times import OPEN, format_instant
from ...records.facts.endings import add_gaps, end_fact, reinstate_assertions, retract_assertions
from ...records.facts.slots import refresh_slots
from ...records.facts.targets import assertions_of, require_changeable, versions_of
from ...records.write import Write
from ...settings import zone_of


def end(write: Write, events: Events[bodies.EndFact]) -> None:
    """A fact was true, and stopped being true at `at`."""
    refresh_slots(write, {_end(write, event) for event in events})


def _end(write: Write, event: EventWith[bodies.EndFact]) -> str:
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
    if event.body.get("awaited"):
        _require_holding(write, versions_of(write, assertions), at)
    stamp = None
    if (branch := event.body.get("branch")) and not by_reviewer and waits_for_landing(assertions[0]):
        stamp = {"unlanded": True, "branch": branch, "said_at": event.accepted_at, "machine": event.machine}
    return end_fact(write, event.id, assertions, at, int(Trust.APPROVED if by_reviewer else Trust.USER), stamp=stamp)


def _require_holding(write: Write, versions: Sequence[FactRow], at: int) -> None:
    """The same end may be sent again."""
    if any(each["valid_from"] < at <= each["valid_to"] for each in versions):
        return
    zone = zone_of(write.backend.home)
    if ended := [each["valid_to"] for each in versions if each["valid_to"] <= at]:
        raise Conflict(f"The fact already ended at {format_instant(max(ended), zone)}. To move its end, correct it.")
    raise Conflict(f"The fact does not hold before {format_instant(at, zone)}. If it was never true, retract it.")


def retract(write: Write, events: Events[bodies.OneRecord]) -> None:
    """A fact was never true."""
    slots: set[str] = set()
    for event in events:
        assertions = assertions_of(write, event.body["id"])
        require_changeable(assertions, event.body.get("reviewer", False))
        slots |= retract_assertions(write, assertions)
    refresh_slots(write, slots)


def reinstate(write: Write, events: Events[bodies.OneRecord]) -> None:
    """A fact was retracted by mistake. Nothing happens to one that is not retracted."""
    slots: set[str] = set()
    for event in events:
        assertions = assertions_of(write, event.body["id"])
        when = max(each.get("retracted_at", 0) for each in assertions)
        # If any statement outlived that moment, only some were set aside, as by a correction.
        if any("retracted_at" not in each and each["recorded_at"] <= when for each in assertions):
            continue
        retracted = [each for each in assertions if each.get("retracted_at") == when]
        if not event.body.get("reviewer") and any(each["trust"] == Trust.APPROVED for each in retracted):
            raise Forbidden(f"The fact {event.body['id']} was approved, so reinstating it takes the review token.")
        slots |= reinstate_assertions(write, retracted)
    refresh_slots(write, slots)


def resolve_conflict(write: Write, events: Events[bodies.ResolveConflict]) -> None:
    """Settles a conflict: the later fact replaces the earlier, or was never true, or both hold."""
    for event in events:
        body, by_reviewer = event.body, event.body.get("reviewer", False)
        if body["keep"] == "BOTH":
            query = "CREATE (:Dismissal {id: $id, project: $project, conflict: $conflict, recorded_at: $now})"
            write.run(query, id=event.id, conflict=body["conflict"])
            continue
        loser = assertions_of(write, body["earlier"] if body["keep"] == "LATER" else body["later"])
        require_changeable(loser, by_reviewer)
        since = [each for each in loser if each["valid_from"] >= body["at"]]
        if body["keep"] == "LATER":
            # An ending covers only what starts before it, and the earlier fact may have been said again since.
            add_gaps(write, {each["id"]: [(body["at"], OPEN)] for each in since})
            trust = Trust.APPROVED if by_reviewer else Trust.USER
            refresh_slots(write, [end_fact(write, event.id, loser, body["at"], int(trust), body["later_lead"])])
        else:
            refresh_slots(write, retract_assertions(write, since))
