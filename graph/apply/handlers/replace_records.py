"""A source has changed: of the records under its key prefix, those that it no longer holds are replaced."""

from ....schema import bodies
from ....schema.bodies import Events
from ....schema.kinds import Trust
from ....schema.rows import AssertionRow
from ....schema.times import OPEN
from ...records.exchanges.mending import mend_after_replacing
from ...records.facts.endings import add_gaps, retract_assertions
from ...records.facts.slots import refresh_slots
from ...records.write import Write

_CLOSE_OBSERVATIONS = """
MATCH (o:Observation) USING INDEX o:Observation(project, key)
WHERE o.project = $project AND o.key STARTS WITH row.key_prefix AND o.recorded_to = $OPEN AND NOT o.key IN row.keep
SET o.recorded_to = $now
WITH o, row
CALL (o) { MATCH (p:Passage)-[:PART_OF]->(o) SET p.recorded_to = $now }
MATCH (a:Assertion)-[:SAID_IN]->(o) WHERE a.key IS NULL AND (a.span IS NOT NULL OR a.rule IS NOT NULL)
RETURN properties(a) AS assertion, row.at AS at
"""
_MARK_ASSERTIONS = """
MATCH (a:Assertion) USING INDEX a:Assertion(project, key)
WHERE a.project = $project AND a.key STARTS WITH row.key_prefix AND a.replaced_at IS NULL AND NOT a.key IN row.keep
SET a.replaced_at = $now
RETURN properties(a) AS assertion, row.at AS at
"""
_UNDO_SUPERSEDING = """
MATCH (e:Ending {by: row}) WHERE e.claim IS NOT NULL AND e.retracted_at IS NULL SET e.retracted_at = $now
WITH DISTINCT row MATCH (:Assertion {id: row})<-[:STATED_BY]-(:Fact)-[:SUPERSEDES]->(old:Fact)
RETURN DISTINCT old.slot AS slot
"""


def apply(write: Write, events: Events[bodies.ReplaceRecords]) -> None:
    groups = [event.body for event in events]
    found = [*write.each(groups, _CLOSE_OBSERVATIONS), *write.each(groups, _MARK_ASSERTIONS)]
    mend_after_replacing(write, [group["key_prefix"] for group in groups])
    found = [row for row in found if row["assertion"]["trust"] != Trust.APPROVED]
    mistaken = [row["assertion"] for row in found if _was_mistaken(row["assertion"], row["at"])]
    ended = [row for row in found if not _was_mistaken(row["assertion"], row["at"])]
    add_gaps(write, {row["assertion"]["id"]: [(row["at"], OPEN)] for row in ended})
    slots = {row["assertion"]["slot"] for row in found} | retract_assertions(write, mistaken)
    slots |= {row["slot"] for row in write.each([each["id"] for each in mistaken], _UNDO_SUPERSEDING)}
    refresh_slots(write, slots)


def _was_mistaken(assertion: AssertionRow, changed_at: int) -> bool:
    """A source that dates its own statements has corrected one. Otherwise it held for as long as the source said it."""
    return bool(("key" in assertion and assertion["start_stated"]) or changed_at <= assertion["valid_from"])
