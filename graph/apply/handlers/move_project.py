"""Renames a project or, if the new name is in use, merges it into that one. It goes in passes of bounded size.

A rename keeps recorded times. A merge records everything anew, so that the target's earlier answers stay as they were.
"""

from dataclasses import replace

from ....schema import bodies
from ....schema.bodies import Events
from ....schema.drafts import Mention
from ....schema.names import entity_key
from ...context.journal import erase_texts
from ...records.entities import ensure_entities
from ...records.exchanges.placing import place_later
from ...records.facts.endings import slots_with_objects
from ...records.facts.slots import refresh_slots
from ...records.facts.statements import mentions_of, placement
from ...records.sessions import link_into_sessions, note_authors
from ...records.write import Write
from ...store.backend import Backend
from ...store.database import Row
from ...store.migrations.declared import project_labels
from ...store.search_indexes import scope_token
from ...work.task_nodes import refold_tasks
from .branch_outcome import slots_said_on

_NODES_PER_PASS = 2_000
_RESCOPE = "p.scope = replace(p.scope, $old_scope, $new_scope)"
# A version that was closed before now is then believed at no time.
_RECORD_ANEW = ", ".join(
    f"p.{name} = CASE WHEN p.{name} IS NOT NULL THEN $now END" for name in ("recorded_at", "recorded_from")
)
_BEGIN = """
MATCH (source:Project {name: $project})
MERGE (target:Project {name: $into}) ON CREATE SET target.recorded_at = source.recorded_at, source.renaming = NOT $merge
RETURN source.renaming AS renaming, coalesce(source.authors, []) AS authors
"""
# What both projects hold under one key is kept once, with the statements that the target drew from it.
_DROP_TWINS = """
MATCH (o:Observation) WHERE o.project = $source AND o.key IS NOT NULL
  AND EXISTS { (:Observation {project: $project, key: o.key}) }
WITH o LIMIT $most
WITH o, COLLECT { MATCH (n)-[:PART_OF|SAID_IN]->(o) WHERE n:Passage OR n.span IS NOT NULL RETURN n } AS derived
FOREACH (n IN derived + o | DETACH DELETE n)
RETURN count(*) AS n
"""
_MOVE_OBSERVATIONS = f"""
MATCH (o:Observation) WHERE o.project = $source AND o.at IS NOT NULL WITH o LIMIT $most
CALL (o) {{ MATCH (o)-[link:NEXT|NEXT_TURN|HAS|HOLDS]-() DELETE link }}
CALL (o) {{
  MATCH (p:Passage)-[:PART_OF]->(o) SET p.project = $project, p.recorded_from = $now, {_RESCOPE}
}}
SET o.project = $project, o.recorded_at = $now
RETURN o {{.id, .session, .at, .host}} AS observation
"""


def apply(write: Write, events: Events[bodies.MoveProject]) -> None:
    into = events[0].body["into"]
    source = write.run(_BEGIN, into=into, merge=events[0].body["merge"])[0]
    target = replace(write, project=into)
    bound = {
        "source": write.project,
        "most": _NODES_PER_PASS,
        "old_scope": scope_token("project", write.project),
        "new_scope": scope_token("project", into),
    }
    merging = not source["renaming"] and any(
        step(target, bound) for step in (_observations, _entities, _facts, _leftovers)
    )
    write.unfinished = merging or _relabel(target, bound, anew=not source["renaming"])
    if not write.unfinished:
        if not source["renaming"]:
            refold_tasks(target)
        place_later(target)
        note_authors(target, [{"author": author} for author in source["authors"]])
        write.run("MATCH (p:Project {name: $project}) DETACH DELETE p")


def committed(backend: Backend, events: Events[bodies.MoveProject]) -> None:
    backend.outbox.move_queued(events[0].position, events[0].project, events[0].body["into"])
    # They are kept under the old name, where no later `forget` would reach them.
    erase_texts(backend.home, events[0].project)


def _relabel(target: Write, bound: Row, anew: bool) -> bool:
    for label in project_labels():
        changes = _RESCOPE if label == "Passage" else _RECORD_ANEW if anew else "p.project = $project"
        query = f"MATCH (p:{label} {{project: $source}}) WITH p LIMIT $most SET p.project = $project, {changes}"
        if target.run(query + " RETURN count(p) AS n", **bound)[0]["n"] == _NODES_PER_PASS:
            return True
    return False


def _observations(target: Write, bound: Row) -> bool:
    if target.run(_DROP_TWINS, **bound)[0]["n"]:
        return True
    moved = target.run(_MOVE_OBSERVATIONS, **bound)
    link_into_sessions(target, [row["observation"] for row in moved])
    return bool(moved)


def _entities(target: Write, bound: Row) -> bool:
    groups = target.run(
        "MATCH (e:Entity {project: $source}) WHERE e.key = e.canonical WITH e LIMIT $most "
        "RETURN e.name AS name, e.kind AS kind, COLLECT { "
        "  MATCH (member:Entity)-[:MERGED_INTO*0..]->(e) WHERE member.canonical = e.key "
        "RETURN DISTINCT member {.id, .name} "
        "} AS members",
        **bound,
    )
    names = [
        Mention(group["name"], group["kind"], tuple(each["name"] for each in group["members"])) for group in groups
    ]
    entities = ensure_entities(target, names)
    target.each(
        [[each["id"], entities[entity_key(each["name"])].id] for group in groups for each in group["members"]],
        """
        MATCH (old:Entity {id: row[0]}), (new:Entity {id: row[1]})
        CALL (old, new) {
          MATCH (other:!Fact&!Entity&!Exchange)-[link]->(old)
          CREATE (other)-[moved:$(type(link))]->(new) SET moved = properties(link), moved.recorded_at = $now
        }
        DETACH DELETE old
        """,
    )
    return bool(groups)


def _facts(target: Write, bound: Row) -> bool:
    outcomes = target.run(
        "MATCH (b:BranchOutcome {project: $source}) SET b.project = $project, b.recorded_at = $now "
        "RETURN b.branch AS branch",
        **bound,
    )
    withdrawn = slots_said_on(target, {row["branch"] for row in outcomes})
    endings = target.run(
        "MATCH (e:Ending {project: $source}) SET e.project = $project, e.recorded_at = $now "
        "RETURN e.object_key AS key, e.slot AS slot",
        **bound,
    )
    moved = target.run(
        "MATCH (a:Assertion {project: $source}) WHERE a.slot IS NOT NULL "
        "WITH a ORDER BY a.recorded_at, a.position LIMIT $most "
        "SET a.project = $project, a.recorded_at = $now RETURN properties(a) AS a",
        **bound,
    )
    assertions = [row["a"] for row in moved]
    entities = ensure_entities(target, (mention for each in assertions for mention in mentions_of(each)))
    places = {each["id"]: placement(each, entities) for each in assertions}
    target.each(list(places.items()), "MATCH (a:Assertion {id: row[0]}) SET a += row[1]")
    withdrawn |= slots_with_objects(target, [row["key"] for row in endings if row["key"]])
    withdrawn |= {row["slot"] for row in endings if row["slot"]}
    refresh_slots(target, {place["slot"] for place in places.values()} | withdrawn)
    return bool(moved)


def _leftovers(target: Write, bound: Row) -> bool:
    for label in ("Passage", "Fact", "Session", "Gist", "Exchange"):
        query = f"MATCH (n:{label} {{project: $source}}) WITH n LIMIT $most DETACH DELETE n RETURN count(*) AS n"
        if target.run(query, **bound)[0]["n"]:
            return True
    return False
