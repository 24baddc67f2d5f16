"""Merging entities and parting them again. Facts move by closing versions, so earlier answers stay as they were."""

from ...schema.errors import BadInput, NotFound
from ...schema.names import entity_key
from ...schema.rows import AssertionRow
from .entities import find_entities
from .facts.slots import refresh_slots
from .facts.statements import placement
from .facts.targets import require_changeable
from .write import Write

ASSERTIONS_NAMING = """
CALL () {
  MATCH (a:Assertion {project: $project, subject_key: $key}) RETURN a
  UNION MATCH (a:Assertion {project: $project, object_key: $key}) WHERE a.value IS NULL RETURN a
}
RETURN properties(a) AS assertion
"""
_SET_CANONICAL = """
MATCH (member:Entity) (()-[link:MERGED_INTO WHERE link.recorded_to = $OPEN]->())* (:Entity {project: $project,
  key: $key})
SET member.canonical = $canonical
"""


def assertions_naming(write: Write, key: str) -> list[AssertionRow]:
    return [row["assertion"] for row in write.run(ASSERTIONS_NAMING, key=key)]


def canonical_key(write: Write, name: str) -> str:
    found = find_entities(write, [entity_key(name)])
    if not found:
        raise NotFound(f"The entity {name!r} was not found in project {write.project!r}.")
    return found[entity_key(name)].key


def merge(write: Write, name: str, into: str, by_reviewer: bool = False) -> None:
    key, target = canonical_key(write, name), canonical_key(write, into)
    if key == target:
        return
    write.run(
        "MATCH (e:Entity {project: $project, key: $key}), (target:Entity {project: $project, key: $target}) "
        "CREATE (e)-[:MERGED_INTO {recorded_from: $now, recorded_to: $OPEN}]->(target)",
        key=key,
        target=target,
    )
    write.run(_SET_CANONICAL, key=key, canonical=target)
    write.run(
        "MATCH (e:Ending {project: $project, object_key: $key}) "
        "SET e.stated_key = coalesce(e.stated_key, e.object_key), e.object_key = $target",
        key=key,
        target=target,
    )
    moved = assertions_naming(write, key)
    require_changeable(moved, by_reviewer)
    _place_again(write, moved + assertions_naming(write, target))


def unmerge(write: Write, name: str, by_reviewer: bool = False) -> None:
    key, former = entity_key(name), canonical_key(write, name)
    if key == former:
        raise BadInput(f"{name!r} is not merged into another entity. Give the name that was merged, or an alias.")
    write.run(
        "MATCH (:Entity {project: $project, key: $key})-[link:MERGED_INTO {recorded_to: $OPEN}]->() "
        "SET link.recorded_to = $now",
        key=key,
    )
    write.run(_SET_CANONICAL, key=key, canonical=key)
    write.run(
        "MATCH (e:Ending {project: $project, object_key: $former}) "
        "MATCH (named:Entity {project: $project, key: e.stated_key}) SET e.object_key = named.canonical",
        former=former,
    )
    _place_again(write, assertions_naming(write, former))
    require_changeable(assertions_naming(write, key), by_reviewer)


def _place_again(write: Write, assertions: list[AssertionRow]) -> None:
    names = (entity_key(each[end]) for each in assertions for end in ("subject", "object") if end in each)
    entities = find_entities(write, names)
    placed = [(each, placement(each, entities)) for each in assertions]
    write.each(
        [[each["id"], place] for each, place in placed if not place.items() <= each.items()],
        "MATCH (a:Assertion {id: row[0]}) SET a += row[1]",
    )
    refresh_slots(write, {slot for each, place in placed for slot in (each["slot"], place["slot"])})
