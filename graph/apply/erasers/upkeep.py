"""Signals, duplicate links and stored summaries go with the records that they came from."""

from ...records.doomed import Doomed
from ...records.write import Write

LABELS = ("Summary",)


def erase(write: Write, doomed: Doomed) -> None:
    changed = [*doomed.observations, *doomed.cuts]
    touched = write.each(changed, "MATCH (o:Observation {id: row}) RETURN DISTINCT o.session AS session")
    sessions = {each.get("session") for each in (*touched, *doomed.assertions.values())} | doomed.session_keys
    # A model may have put any sentence of a session into its own words, so the whole summary goes.
    if keys := [key for key in sessions if key is not None]:
        write.run(
            "MATCH (s:Summary {project: $project}) WHERE any(key IN s.sessions WHERE key IN $keys) DETACH DELETE s",
            keys=keys,
        )
    write.each(list(doomed.cuts), "MATCH (:Observation {id: row})-[link:DUPLICATE_OF]-() DELETE link")
    # A fact keeps its id, and so its signals, while any other statement supports it.
    fact_ids = {each.get("inherited_id", each["id"]) for each in doomed.assertions.values()} | set(doomed.assertions)
    write.each(
        [*doomed.observations, *fact_ids],
        "MATCH (s:Signal {record: row}) WHERE NOT EXISTS { "
        "  MATCH (:Fact {id: row})-[:STATED_BY]->(a) WHERE NOT a.id IN $doomed } DELETE s",
        doomed=list(doomed.assertions),
    )
