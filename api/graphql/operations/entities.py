"""Entities and files, the ways between them, and merging them."""

from typing import Annotated

import strawberry

from ....extractors.entities.code_names import path_name
from ....graph.queries import entities, impact, traversal
from ....graph.queries.traversal import Direction
from ....schema.errors import BadInput
from ....schema.limits import ITEMS_PER_LIST, NAME_CHARS, check_at_most, check_count
from ....schema.names import entity_key, mend
from ..context import AsOf, Info, Receipt, Wait, required
from ..types.parts import Paged
from ..types.records import Entity, Fact, Observation, as_entity, as_fact, as_observation


@strawberry.type(description="A chain of facts. The fact at each index joins the entities at that index and the next.")
class Path:
    entities: list[Entity] = required("From the start to the end.")
    facts: list[Fact] = required("One for each hop.")


@strawberry.type(description="What lies around an entity.")
class Neighbourhood:
    entities: list[Entity] = required("The entity itself first; empty if there is none of that name.")
    facts: list[Fact] = required("The affirmed facts that hold, nearest first.")
    truncated: bool = required("True if there are more facts than `first`.")


@strawberry.type(description="Some entities.")
class EntityPage(Paged[Entity]): ...


def _check_names(*names: str) -> None:
    for key in map(entity_key, names):
        if not key:
            raise BadInput("A name is empty.")
        check_at_most("The length of a name", len(key), NAME_CHARS)


@strawberry.type(description="What is known of a file or folder.")
class FileKnowledge:
    entities: list[Entity] = required("The names that it goes by: its path, and shorter or longer forms of that.")
    facts: list[Fact] = required("The facts that hold and name it, newest first.")
    folder_facts: list[Fact] = required("Those that name a folder that it is in.")
    observations: list[Observation] = required("What was said about it or done to it, newest first.")


@strawberry.type
class Query:
    @strawberry.field(description="The entity with this name or alias. Letter case does not matter.")
    async def entity(self, info: Info, project: str, name: str, as_of: AsOf | None = None) -> Entity | None:
        view = await info.context.view(project, as_of)
        (found,) = await info.context.in_thread(entities.resolve, view, [name])
        return as_entity(view, found[0]) if found else None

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

    @strawberry.field(description="Shortest chains of affirmed facts, in either direction, that all hold at `asOf`.")
    async def paths(
        self,
        info: Info,
        project: str,
        from_: Annotated[str, strawberry.argument(name="from")],
        to: str,
        max_hops: int = 4,
        as_of: AsOf | None = None,
        first: int = 10,
    ) -> list[Path]:
        view = await info.context.view(project, as_of)
        return [
            Path(
                entities=[as_entity(view, row) for row in path.entities],
                facts=[as_fact(view, row) for row in path.facts],
            )
            for path in await info.context.in_thread(traversal.shortest_paths, view, from_, to, max_hops, first)
        ]

    @strawberry.field(description="The facts within `hops` of an entity that hold at `asOf`.")
    async def neighbourhood(
        self,
        info: Info,
        project: str,
        name: str,
        direction: Direction = Direction.BOTH,
        predicates: list[str] | None = None,
        hops: int = 1,
        as_of: AsOf | None = None,
        first: int = 100,
    ) -> Neighbourhood:
        view = await info.context.view(project, as_of)
        found = await info.context.in_thread(
            traversal.neighbourhood, view, name, direction, predicates or None, hops, first
        )
        return Neighbourhood(
            entities=[as_entity(view, row) for row in found.entities],
            facts=[as_fact(view, row) for row in found.facts],
            truncated=found.truncated,
        )

    @strawberry.field(description="What is known of a file or folder. `path` is relative to the project's root.")
    async def file(
        self, info: Info, project: str, path: str, as_of: AsOf | None = None, first: int = 20
    ) -> FileKnowledge:
        check_count("first", first)
        check_at_most("The length of the path", len(path), NAME_CHARS)
        if not (name := path_name(mend(path).strip())):
            raise BadInput("The path is empty.")
        view = await info.context.view(project, as_of)
        info.context.count_records(3 * first)
        own, facts, of_folders, naming = await info.context.in_thread(impact.file_knowledge, view, name, first)
        return FileKnowledge(
            entities=[as_entity(view, row) for row in own],
            facts=[as_fact(view, row) for row in facts],
            folder_facts=[as_fact(view, row) for row in of_folders],
            observations=[as_observation(view, row) for row in naming],
        )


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
