"""Reading slots, and writing the difference that their timelines ask for."""

from collections import defaultdict
from collections.abc import Iterable

from ....schema.names import entity_key
from ....schema.times import OPEN
from ...queries.branches import OUTCOMES
from ..entities import find_entities
from ..passages import index_facts
from ..write import Write
from .plan import Plan, Slot, plan_slot

_LOAD = """
RETURN row AS slot,
  COLLECT { MATCH (a:Assertion {project: $project, slot: row}) RETURN properties(a) } AS assertions,
  COLLECT {
    MATCH (f:Fact) USING INDEX f:Fact(project, slot, ordinal)
    WHERE f.project = $project AND f.slot = row AND f.ordinal IS NOT NULL AND f.recorded_to = $OPEN
    RETURN f {.version_id, .digest, .lead, .retired_on, .retired_times, support: [(f)-[:STATED_BY]->(a) | a.id]}
  } AS current
"""
_LOAD_ENDINGS = """
CALL () {
  UNWIND $claims AS claim MATCH (e:Ending {project: $project, claim: claim}) RETURN e
  UNION ALL UNWIND $objects AS object MATCH (e:Ending {project: $project, object_key: object}) RETURN e
}
WITH e WHERE e.retracted_at IS NULL AND e.guessed IS NULL RETURN properties(e) AS ending
"""
_CLOSE = """
MATCH (f:Fact {version_id: row}) SET f.recorded_to = $now, f.changed_at = $now
WITH f MATCH (p:Passage)-[:PART_OF]->(f) SET p.recorded_to = $now
"""
_CREATE = """
CREATE (f:Fact) SET f = row.version
WITH f, row
CALL (f) { MATCH (e:Entity {id: f.subject_id}) CREATE (e)-[:SUBJECT_OF]->(f) }
CALL (f) { MATCH (e:Entity {id: f.object_id}) CREATE (f)-[:OBJECT]->(e) }
CALL (f, row) { UNWIND row.about AS id MATCH (e:Entity {id: id}) CREATE (f)-[:ABOUT]->(e) }
"""
_SUPPORT = """
MATCH (f:Fact {version_id: row[0]}), (a:Assertion {id: row[1]}) CREATE (f)-[:STATED_BY {recorded_at: $now}]->(a)
WITH f, a MATCH (a)-[:SAID_IN|DRAWS_ON]->(o)
MERGE (f)-[evidence:EVIDENCE]->(o) ON CREATE SET evidence.recorded_at = $now
"""
_SUCCEED = """
MATCH (:Assertion {id: row[0]})<-[:STATED_BY]-(successor:Fact), (old:Fact {version_id: row[1]})
WHERE successor.recorded_to = $OPEN AND successor.id <> old.id
MERGE (successor)-[link:SUPERSEDES {displaced: row[2]}]->(old) ON CREATE SET link.recorded_at = $now
"""


def load_slots(write: Write, keys: Iterable[str]) -> dict[str, Slot]:
    slots = {row["slot"]: Slot(row["assertions"], [], row["current"]) for row in write.each(sorted(keys), _LOAD)}
    by_claim, by_object = defaultdict(set), defaultdict(set)
    for key, slot in slots.items():
        for assertion in slot.assertions:
            by_claim[assertion["claim"]].add(key)
            if "object_key" in assertion:
                by_object[assertion["object_key"]].add(key)
    for row in write.run(_LOAD_ENDINGS, claims=list(by_claim), objects=list(by_object)) if by_claim else ():
        ending = row["ending"]
        for key in by_claim[ending["claim"]] if "claim" in ending else by_object[ending["object_key"]]:
            slots[key].endings.append(ending)
    if branched := [
        each for each in slots.values() if any(said.get("unlanded") for said in (*each.assertions, *each.endings))
    ]:
        outcomes = [row["outcome"] for row in write.run(OUTCOMES, projects=[write.project], k=OPEN)]
        for slot in branched:
            slot.outcomes = outcomes
    return slots


def refresh_slots(write: Write, keys: Iterable[str]) -> None:
    plan = Plan()
    for slot in load_slots(write, keys).values():
        plan_slot(slot, write.recorded_at, plan)
    write.each(plan.close, _CLOSE)
    write.each(plan.retirements, "MATCH (f:Fact {version_id: row[0]}) SET f += row[1], f.changed_at = $now")
    _create_versions(write, plan)
    write.each(plan.support, _SUPPORT)
    write.each(plan.successions, _SUCCEED)


def _create_versions(write: Write, plan: Plan) -> None:
    def ends(version: dict[str, str]) -> list[str]:
        entity_ends = ("subject",) if "value" in version else ("subject", "object")
        return [end for end in entity_ends if f"{end}_key" in version]

    keys = [version[f"{end}_key"] for version in plan.create for end in ends(version)]
    keys += [entity_key(name) for version in plan.create for name in version.get("about", ())]
    entities = find_entities(write, keys)
    rows = []
    for version in plan.create:
        for end in ends(version):
            entity = entities[version[f"{end}_key"]]
            version |= {end: entity.name, f"{end}_id": entity.id}
        about = {entities[key].id for key in map(entity_key, version.get("about", ())) if key in entities}
        rows.append({"version": version, "about": sorted(about)})
    write.each(rows, _CREATE)
    index_facts(write, plan.create)
