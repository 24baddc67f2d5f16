"""Finding or making the entity for a name.

An alias is an entity that was merged into another. `canonical` holds the key at the end of that chain as of now;
reads of the past follow the `MERGED_INTO` relationships instead.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from ...schema.drafts import Mention
from ...schema.ids import derived_id
from ...schema.limits import NAME_CHARS
from ...schema.names import entity_key
from ..store.database import Row
from .write import Write


@dataclass(frozen=True)
class EntityRef:
    id: str
    key: str
    name: str
    kind: str | None


def find_entities(write: Write, keys: Iterable[str]) -> dict[str, EntityRef]:
    """The canonical entity for each key that has one."""
    rows = write.each(
        sorted(set(keys)),
        "MATCH (named:Entity {project: $project, key: row}) MATCH (e:Entity {project: $project, key: named.canonical}) "
        "RETURN row AS asked, [e.id, e.key, e.name, e.kind] AS entity",
    )
    return {row["asked"]: EntityRef(*row["entity"]) for row in rows}


def ensure_entities(write: Write, mentions: Iterable[Mention]) -> dict[str, EntityRef]:
    """The canonical entity for each name and alias, by key. A new name joins an entity that has one of its aliases."""
    usable = [each for each in dict.fromkeys(mentions) if 0 < len(entity_key(each.name)) <= NAME_CHARS]
    known = find_entities(write, (entity_key(name) for each in usable for name in (each.name, *each.aliases)))
    created: list[Row] = []
    kinds: dict[str, str] = {}
    for mention in sorted(usable, key=lambda each: not each.aliases):
        names = {entity_key(name): name.strip() for name in (mention.name, *mention.aliases) if name.strip()}
        entity = next((known[key] for key in names if key in known), None)
        for key, name in names.items():
            if key not in known:
                # The time keeps the id unique when a renamed project's old name is used again.
                entity_id = derived_id("ent", write.project, key, str(write.recorded_at))
                known[key] = entity = entity or EntityRef(entity_id, key, name, None)
                created.append({"id": entity_id, "key": key, "name": name, "canonical": entity.key})
        entity = known[entity_key(mention.name)]
        if mention.kind and entity.kind is None:
            kinds.setdefault(entity.id, mention.kind)
    write.each(created, "CREATE (e:Entity {project: $project, recorded_at: $now}) SET e += row")
    write.each(
        [row for row in created if row["canonical"] != row["key"]],
        "MATCH (alias:Entity {id: row.id}), (e:Entity {project: $project, key: row.canonical}) "
        "CREATE (alias)-[:MERGED_INTO {recorded_from: $now, recorded_to: $OPEN}]->(e)",
    )
    set_kinds(write, kinds)
    return known


def set_kinds(write: Write, kind_by_id: dict[str, str]) -> None:
    """The two lists let a read of the past see the kind it had then."""
    write.each(
        list(kind_by_id.items()),
        "MATCH (e:Entity {id: row[0]}) SET e.kind = row[1], "
        "e.kinds = coalesce(e.kinds, []) + row[1], e.kinds_since = coalesce(e.kinds_since, []) + $now",
    )
