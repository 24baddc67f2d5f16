"""Erasing records from the graph, history included."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from ....schema.bodies import draft_of
from ....schema.branching import revived
from ....schema.drafts import ObservationDraft
from ....schema.forgotten import MARK
from ....schema.names import entity_key
from ...records.doomed import Doomed
from ...records.entities import find_entities
from ...records.exchanges.mending import exchanges_holding, mend_exchanges
from ...records.facts.endings import add_gaps, slots_withdrawn_by
from ...records.facts.plan import Slot, by_fact, fact_id_of, first_recorded, timeline_of
from ...records.facts.slots import load_slots, refresh_slots
from ...records.findings import find_in_observations
from ...records.keys import key_digest
from ...records.passages import index_observations, passages_of
from ...records.sessions import relink
from ...records.write import Write
from .derived import erase_derived

_DELETE_PASSAGES = "CALL (n) { MATCH (p:Passage)-[:PART_OF]->(n) DETACH DELETE p }"
_DELETE_ENTITY = """
MATCH (e:Entity {project: $project, key: row})
WITH e, COLLECT { MATCH (member:Entity)-[:MERGED_INTO*0..]->(e) WHERE member.canonical = e.key
  RETURN DISTINCT member } AS members
WHERE $forced OR NOT (
  any(member IN members WHERE EXISTS { (member)-[:!MERGED_INTO]-() })
  OR EXISTS { (:Assertion {project: $project, subject_key: e.key}) }
  OR EXISTS { MATCH (a:Assertion {project: $project, object_key: e.key}) WHERE a.value IS NULL })
UNWIND members AS member DETACH DELETE member
"""


def erase(write: Write, doomed: Doomed) -> None:
    erase_derived(write, doomed)
    mentioned = write.each(
        [*doomed.observations, *doomed.cuts],
        "MATCH (:Observation {id: row})-[:MENTIONS]->(e) RETURN DISTINCT e.key AS key",
    )
    exchanges = exchanges_holding(write, [*doomed.observations, *doomed.cuts])
    _erase_assertions(write, doomed)
    _cut_sentences(write, doomed)
    _erase_observations(write, doomed)
    mend_exchanges(write, exchanges)
    for label, ids in doomed.others.items():
        bury(write, label, [{"id": each} for each in ids])
        write.each(ids, f"MATCH (n:{label} {{id: row}}) DETACH DELETE n")
    named = [
        name
        for each in doomed.assertions.values()
        for name in (each.get("subject"), each.get("object"), *each.get("about", ()))
    ]
    entities = find_entities(write, [row["key"] for row in mentioned] + [entity_key(name) for name in named if name])
    write.each(sorted(doomed.entity_keys), _DELETE_ENTITY, forced=True)
    delete_unused_entities(write, sorted({entity.key for entity in entities.values()}))


def delete_unused_entities(write: Write, keys: Sequence[str]) -> None:
    write.each(keys, _DELETE_ENTITY, forced=False)


def bury(write: Write, label: str, records: Iterable[Mapping[str, Any]], trimmed: Sequence[str] = ()) -> None:
    rows = [{"id": each["id"], "key_digest": each.get("key") and key_digest(label, each["key"])} for each in records]
    if rows and trimmed:
        rows[0]["trimmed"] = list(trimmed)
    write.each(rows, "MERGE (t:Tombstone {id: row.id}) SET t += row, t.project = $project, t.recorded_at = $now")


def _erase_assertions(write: Write, doomed: Doomed) -> None:
    ids = list(doomed.assertions)
    slots = load_slots(write, {each["slot"] for each in doomed.assertions.values()} | slots_withdrawn_by(write, ids))
    heirs: list[list[str]] = []
    claims_left: set[str] = set()
    for slot in slots.values():
        kept = [each for each in slot.assertions if each["id"] not in doomed.assertions]
        endings = [each for each in slot.endings if "claim" in each or each["by"] not in doomed.assertions]
        add_gaps(write, revived(timeline_of(slot), timeline_of(Slot(kept, endings, outcomes=slot.outcomes))))
        claims_left.update(each["claim"] for each in kept)
        before = by_fact(slot.assertions)
        heirs += [[first_recorded(rest)["id"], fact_id_of(before[fact])] for fact, rest in by_fact(kept).items()]
    write.each(
        [heir for heir in heirs if heir[0] != heir[1]], "MATCH (a:Assertion {id: row[0]}) SET a.inherited_id = row[1]"
    )
    write.each(ids, "MATCH (e:Ending {by: row}) WHERE e.object_key IS NOT NULL DELETE e")
    write.each(
        sorted({each["claim"] for each in doomed.assertions.values()} - claims_left),
        "MATCH (e:Ending {project: $project, claim: row}) DELETE e",
    )
    write.each(
        ids,
        "MATCH (a:Assertion {id: row})<-[:STATED_BY]-(n:Fact) "
        "WHERE n.lead = a.id OR n.reason = a.reason OR a.tags IS NOT NULL OR a.alternatives IS NOT NULL "
        f"WITH DISTINCT n {_DELETE_PASSAGES} DETACH DELETE n",
    )
    write.each(
        ids,
        "MATCH (a:Assertion {id: row}) OPTIONAL "
        "MATCH (a)<-[:STATED_BY]-(:Fact)-[evidence:EVIDENCE]->()<-[:SAID_IN|DRAWS_ON]-(a) "
        "DELETE evidence DETACH DELETE a",
    )
    bury(write, "Assertion", doomed.assertions.values(), list(doomed.cuts))
    refresh_slots(write, slots)


def cut(text: str, spans: Iterable[tuple[int, int]]) -> tuple[str, list[tuple[int, int]]]:
    """The text without the spans and, for each cut, where it ended and by how much it moved what follows."""
    pieces, moves, done = [], [], 0
    for start, end in sorted(spans):
        if end > done:
            mark = MARK if start >= done else ""
            pieces += [text[done:start], mark]
            moves.append((end, len(mark) - (end - max(start, done))))
            done = end
    return "".join(pieces) + text[done:], moves


def _cut_sentences(write: Write, doomed: Doomed) -> None:
    cuts = [[each, *cut(doomed.texts[each], spans)] for each, spans in doomed.cuts.items()]
    found = write.each(
        cuts,
        f"""
        MATCH (n:Observation {{id: row[0]}}) SET n.text = row[1] WITH n, row {_DELETE_PASSAGES}
        CALL (n, row) {{
          MATCH (a:Assertion)-[:SAID_IN]->(n) WHERE a.span IS NOT NULL
          WITH a, reduce(shift = 0, move IN row[2] | shift + CASE WHEN move[0] <= a.span[0] THEN move[1]
            ELSE 0 END) AS shift
          SET a.span = [a.span[0] + shift, a.span[1] + shift]
        }}
        RETURN properties(n) AS observation
        """,
    )
    if not found:
        return
    observations = [row["observation"] for row in found]
    index_observations(write, observations, {each["id"]: passages_of(each) for each in observations})
    drafts = [replace(draft_of(ObservationDraft, each), extract=False) for each in observations]
    still_named = []
    for observation, findings in zip(
        observations, find_in_observations(write.backend, write.project, drafts), strict=True
    ):
        entities = find_entities(write, (entity_key(mention.name) for mention in findings.mentions))
        still_named.append([observation["id"], [entity.key for entity in entities.values()]])
    write.each(
        still_named,
        "MATCH (:Observation {id: row[0]})-[m:MENTIONS]->(e) WHERE NOT m.about AND NOT e.canonical IN row[1] DELETE m",
    )


def _erase_observations(write: Write, doomed: Doomed) -> None:
    gone = write.each(
        sorted(doomed.observations),
        f"MATCH (n:Observation {{id: row}}) WITH n, n {{.id, .key, .session, .at}} AS was {_DELETE_PASSAGES} "
        "DETACH DELETE n RETURN was",
    )
    observations = [row["was"] for row in gone]
    bury(write, "Observation", observations)
    sessions = {each["session"] for each in observations if each["session"] is not None} | doomed.session_keys
    in_kept_sessions = [each for each in observations if each["session"] in sessions - doomed.session_keys]
    relink(write, [(each["session"], each["at"], each["at"]) for each in in_kept_sessions])
    write.each(
        sorted(sessions),
        "MATCH (s:Session {project: $project, key: row}) WHERE NOT EXISTS { (s)-[:HAS]->(:Observation) } "
        "DETACH DELETE s",
    )
