"""Gives an entity a kind or further names, making it if it is new."""

from collections.abc import Sequence

from ....schema.drafts import Mention
from ....schema.errors import Conflict
from ....schema.events import Event
from ....schema.names import entity_key
from ...records.entities import ensure_entities, set_kinds
from ...records.write import Write

ALONE = True


def apply(write: Write, events: Sequence[Event]) -> None:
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
