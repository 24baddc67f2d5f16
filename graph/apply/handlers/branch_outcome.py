"""Records what became of a branch, and brings up to date whatever was said on it."""

from ....schema import bodies
from ....schema.bodies import Events
from ...records.facts.endings import slots_with_objects
from ...records.facts.slots import refresh_slots
from ...records.write import Write

_CREATE = """
CREATE (b:BranchOutcome {project: $project, recorded_at: $now}) SET b += row
WITH b MATCH (p:Project {name: $project}) SET p.branches_changed_at = $now
"""
_RENAMES = """
MATCH (b:BranchOutcome {project: $project}) WHERE b.into IS NOT NULL RETURN DISTINCT b.branch AS old, b.into AS new
"""
_SAID_ON = """
CALL (row) {
  MATCH (n:Assertion {project: $project, branch: row}) WHERE n.unlanded RETURN n.slot AS slot, null AS key
  UNION MATCH (n:Ending {project: $project, branch: row}) WHERE n.unlanded RETURN n.slot AS slot, n.object_key AS key
}
RETURN slot, key
"""


def apply(write: Write, events: Events[bodies.BranchOutcome]) -> None:
    told = ("branch", "state", "through", "at", "into")
    rows = [
        {name: event.body.get(name) for name in told}
        | {"id": event.id, "machine": event.machine, "found_at": event.accepted_at}
        for event in events
    ]
    write.each(rows, _CREATE)
    refresh_slots(write, slots_said_on(write, {event.body["branch"] for event in events}))


def slots_said_on(write: Write, names: set[str]) -> set[str]:
    """On these branches, or on those that went into them."""
    renames = write.run(_RENAMES)
    while earlier := {each["old"] for each in renames if each["new"] in names} - names:
        names = names | earlier
    said = write.each(sorted(names), _SAID_ON)
    withdrawn = slots_with_objects(write, [row["key"] for row in said if row["key"]])
    return withdrawn | {row["slot"] for row in said if row["slot"]}
