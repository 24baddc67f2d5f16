"""Describing entities, merging them and parting them again."""

from ....schema import bodies
from ....schema.bodies import Events
from ....schema.drafts import Mention
from ....schema.errors import Conflict
from ....schema.names import entity_key
from ...records.entities import ensure_entities, set_kinds
from ...records.merges import merge, unmerge
from ...records.write import Write


def describe(write: Write, events: Events[bodies.DescribeEntity]) -> None:
    """Gives an entity a kind or further names, making it if it is new."""
    for event in events:
        name, aliases = event.body["name"], tuple(event.body.get("aliases", ()))
        ensure_entities(write, [Mention(name)])
        entities = ensure_entities(write, [Mention(name, aliases=aliases)])
        entity = entities[entity_key(name)]
        for alias in aliases:
            if entities[entity_key(alias)].id != entity.id:
                raise Conflict(
                    f"{alias!r} already names another entity. To make them one, use `everwhen entities merge`."
                )
        if event.body.get("kind") not in (None, entity.kind):
            set_kinds(write, {entity.id: event.body["kind"]})


def merge_entities(write: Write, events: Events[bodies.MergeEntities]) -> None:
    for event in events:
        merge(write, event.body["name"], event.body["into"], event.body.get("reviewer", False))


def unmerge_entity(write: Write, events: Events[bodies.OneEntity]) -> None:
    for event in events:
        unmerge(write, event.body["name"], event.body.get("reviewer", False))
