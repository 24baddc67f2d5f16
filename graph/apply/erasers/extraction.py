"""Forgetting reaches what a model wrote about an observation, and bars it from being extracted again."""

from ....schema.model_findings import event_id_for
from ...records.doomed import Doomed
from ...records.withheld import withhold
from ...records.write import Write

_MEMBERS = """
MATCH (member:Entity)-[:MERGED_INTO*0..]->(:Entity {project: $project, key: row})
RETURN member.key AS key, [(o:Observation)-[:MENTIONS]->(member) WHERE o.extracted IS NOT NULL | o.id] AS observations
"""
_CLEAR = """
MATCH (o:Observation {id: row}) WHERE o.extracted IS NOT NULL
REMOVE o.summary_title, o.summary_gist, o.summarised_at RETURN o.extracted AS hashes
"""


def erase(write: Write, doomed: Doomed) -> None:
    members = write.each(sorted(doomed.entity_keys), _MEMBERS)
    # What went only because its observation did may well be said elsewhere.
    ids = list(doomed.assertions)
    sources = write.each(ids, "MATCH (:Assertion {id: row})-[:SAID_IN]->(o) RETURN row AS assertion, o.id AS id")
    incidental = {row["assertion"] for row in sources if row["id"] in doomed.observations}
    claims = (doomed.assertions[each]["claim"] for each in ids if each not in incidental)
    withhold(write, (member["key"] for member in members), claims)

    touched = {*doomed.observations, *doomed.cuts, *(row["id"] for row in sources)}
    touched.update(each for member in members for each in member["observations"])
    # A tombstone under an event's id empties that event in every home's outbox.
    write.each(
        [event_id_for(each) for row in write.each(sorted(touched), _CLEAR) for each in row["hashes"]],
        "MERGE (t:Tombstone {id: row}) SET t.project = $project, t.recorded_at = $now",
    )
