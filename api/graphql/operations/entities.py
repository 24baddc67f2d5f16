"""Entities, and merging them."""

import strawberry

from ....graph.queries import entities
from ....graph.queries.names import things_named
from ....schema.errors import BadInput
from ....schema.limits import ITEMS_PER_LIST, NAME_CHARS, check_at_most
from ....schema.names import entity_key
from ..context import AsOf, Info, Receipt, Wait
from ..types.parts import Paged
from ..types.records import Entity, as_entity


@strawberry.type(description="Some entities.")
class EntityPage(Paged[Entity]): ...


def _check_names(*names: str) -> None:
    for key in map(entity_key, names):
        if not key:
            raise BadInput("A name is empty.")
        check_at_most("The length of a name", len(key), NAME_CHARS)


@strawberry.type
class Query:
    @strawberry.field(
        description="The entity with this name or alias, in any letter case. A file has its present path."
    )
    async def entity(self, info: Info, project: str, name: str, as_of: AsOf | None = None) -> Entity | None:
        view = await info.context.view(project, as_of)
        thing = await info.context.load(things_named, view, name)
        return as_entity(view, thing.entity) if thing else None

    @strawberry.field(
        name="entities", description="The project's entities by name, or those whose name starts with `prefix`."
    )
    async def list_entities(
        self,
        info: Info,
        project: str,
        prefix: str = "",
        kind: str | None = None,
        as_of: AsOf | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> EntityPage:
        view = await info.context.view(project, as_of)
        page = await info.context.in_thread(entities.list_entities, view, prefix, kind, first, after)
        return EntityPage.of(page, as_entity)


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Give an entity a kind or aliases, making it if it is new.")
    async def describe_entity(
        self,
        info: Info,
        project: str,
        name: str,
        kind: str | None = None,
        aliases: list[str] | None = None,
        wait: Wait = True,
    ) -> Receipt:
        check_at_most("The number of aliases", len(aliases or ()), ITEMS_PER_LIST)
        event = info.context.event("describe_entity", project, {"name": name, "kind": kind, "aliases": aliases})
        _check_names(event.body["name"], event.body.get("kind", name), *event.body.get("aliases", ()))
        return await info.context.submit([event], wait)

    @strawberry.mutation(
        description="Make `name` an alias of `into`, from now on in recorded time. Their facts share slots."
    )
    async def merge_entities(self, info: Info, project: str, name: str, into: str, wait: Wait = True) -> Receipt:
        _check_names(name, into)
        event = info.context.event("merge_entities", project, {"name": name, "into": into})
        return await info.context.submit([event], wait)

    @strawberry.mutation(
        description="Make an alias or a merged entity stand alone again, with the facts stated under its name."
    )
    async def unmerge_entity(self, info: Info, project: str, name: str, wait: Wait = True) -> Receipt:
        _check_names(name)
        return await info.context.submit([info.context.event("unmerge_entity", project, {"name": name})], wait)
