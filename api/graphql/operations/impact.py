"""Two questions that would otherwise take several reads."""

import strawberry

from ....extractors.entities.code_names import path_name
from ....graph.queries import impact
from ....schema.errors import BadInput
from ....schema.limits import NAME_CHARS, check_at_most, check_count
from ....schema.names import mend
from ..context import AsOf, Info, required
from ..extend import field_of
from ..records import Entity, Fact, Observation, as_entity, as_fact, as_observation


@field_of(Fact, "The entities that it bears on: its subject, its object and those it is about.")
async def affects(root: Fact, info: Info) -> list[Entity]:
    found = await info.context.in_thread(impact.affected_entities, root.view, root.row)
    info.context.count_records(len(found) + 100)
    return [as_entity(root.view, row) for row in found]


@field_of(Fact, "The facts that hold about what it affects, then about whatever depends on that.")
async def dependents(root: Fact, info: Info, first: int = 50) -> list[Fact]:
    check_count("first", first)
    info.context.count_records(first + 100)
    entities = await info.context.in_thread(impact.affected_entities, root.view, root.row)
    found = await info.context.in_thread(impact.dependent_facts, root.view, root.row, entities, first)
    return [as_fact(root.view, row) for row in found]


@strawberry.type(description="What is known of a file or folder.")
class FileKnowledge:
    entities: list[Entity] = required("The names that it goes by: its path, and shorter or longer forms of that.")
    facts: list[Fact] = required("The facts that hold and name it, newest first.")
    folder_facts: list[Fact] = required("Those that name a folder that it is in.")
    observations: list[Observation] = required("What was said about it or done to it, newest first.")


@strawberry.type
class Query:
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

        def read() -> FileKnowledge:
            own, folders = impact.file_entities(view, name.split("/"))
            facts = impact.facts_about(view, own, first)
            of_folders = impact.facts_about(view, folders, first, [row["id"] for row in facts])
            return FileKnowledge(
                entities=[as_entity(view, row) for row in own],
                facts=[as_fact(view, row) for row in facts],
                folder_facts=[as_fact(view, row) for row in of_folders],
                observations=[as_observation(view, row) for row in impact.observations_naming(view, own, first)],
            )

        return await info.context.in_thread(read)
