"""Following links: between entities, from a file or an error to what is known of it, and from a decision onward."""

import re
from typing import Annotated, Any

import strawberry

from ....extractors.entities.code_names import path_name
from ....graph.links import impact, traversal
from ....graph.links.changes import find_commit
from ....graph.links.files import File, files_of_error
from ....graph.links.kinds import ENTITY, EXCHANGE, FACT, OBSERVATION, TASK, USUAL_KINDS, Direction, LinkKind
from ....graph.links.landmarks import landmarks
from ....graph.links.stops import why
from ....graph.queries import history
from ....graph.queries.view import View
from ....schema.errors import BadInput
from ....schema.kinds import FactKind
from ....schema.limits import NAME_CHARS, OBSERVATION_BYTES, check_at_most, check_count
from ....schema.names import mend
from ....schema.rows import FactRow
from ..context import AsOf, Info, required
from ..types.records import Entity, Exchange, Fact, Observation, as_entity, as_exchange, as_fact, as_observation
from ..types.tasks import Task, as_task

_Linked = Annotated[
    Entity | Fact | Observation | Exchange | Task, strawberry.union("Linked", description="An end of a link.")
]
_Via = Annotated[
    list[LinkKind] | None, strawberry.argument(description="The kinds of link to follow. Default: all but CODE.")
]
_BUILDERS: dict[str, Any] = {
    ENTITY: as_entity,
    FACT: as_fact,
    OBSERVATION: as_observation,
    EXCHANGE: as_exchange,
    TASK: as_task,
}
# What a read of several statements counts for, against the limit on a response's records.
COSTLY = 100


@strawberry.type(description="One link that was followed.")
class Link:
    kind: LinkKind = required("What sort of link it is.")
    why: str = required("Why it exists, as a sentence that names both ends.")
    from_: _Linked = strawberry.field(name="from", description="The end that is nearer the start.")
    to: _Linked = required("The other end.")
    verb: str = required("The words of `why` that stand between the two ends.")
    forward: bool = required("True if it reads as `from`, `verb`, `to`, and false if the other way round.")


@strawberry.type(description="A chain of links. Where all are triples, each fact joins the entities beside its index.")
class Path:
    entities: list[Entity] = required("From the start to the end.")
    facts: list[Fact] = required("Those on the way, in order. One that was replaced does not hold.")
    links: list[Link] = required("In order.")


@strawberry.type(description="What lies around an entity.")
class Neighbourhood:
    entities: list[Entity] = required("The entity itself first; empty if there is none of that name.")
    facts: list[Fact] = required("The affirmed facts that hold, nearest first.")
    links: list[Link] = required("How each was reached, and the turns, exchanges and tasks around it, nearest first.")
    truncated: bool = required("True if there is more than `first` allows.")


@strawberry.type(description="What is known of a file or folder.")
class FileKnowledge:
    file: strawberry.Private[File]
    first: strawberry.Private[int]
    path: str = required("Its whole, present path.")
    entities: list[Entity] = required("The names that it goes by: its path, other spellings, and former paths.")

    @strawberry.field(
        description="The facts that hold and name it or are tied to it, newest first, and then those from a turn "
        "that names it."
    )
    async def facts(self, info: Info, kinds: list[FactKind] | None = None) -> list[Fact]:
        return _facts(self.file.view, await info.context.in_thread(self.file.facts, self.first, kinds))

    @strawberry.field(description="Those that name a folder that it is in.")
    async def folder_facts(self, info: Info) -> list[Fact]:
        return _facts(self.file.view, await info.context.in_thread(self.file.folder_facts, self.first))

    @strawberry.field(description="What was said about it or done to it, newest first.")
    async def observations(self, info: Info) -> list[Observation]:
        rows = await info.context.in_thread(self.file.observations, self.first)
        return [as_observation(self.file.view, row) for row in rows]


@strawberry.type(description="What rests on a fact.")
class Impact:
    fact: Fact = required("Ask for its `affects`, `dependents`, `code` and `replaces`.")
    tasks: list[Task] = required("Those that rest on it.")
    revisited_by: list[Exchange] = required("The later exchanges that came back to its subject, newest first.")


def _facts(view: View, rows: list[FactRow]) -> list[Fact]:
    return [as_fact(view, row) for row in rows]


def _parts(view: View, found: traversal.Subgraph) -> dict[str, Any]:
    built = {node: _BUILDERS[stop.label](view, stop.row) for node, stop in found.stops.items()}
    return {
        "entities": [record for node, record in built.items() if node.label == ENTITY],
        "facts": [record for node, record in built.items() if node.label == FACT],
        "links": [
            Link(
                kind=link.kind,
                why=why(link, found.stops),
                from_=built[near],
                to=built[link.other(near)],
                verb=link.verb,
                forward=near == link.source,
            )
            for near, link in found.links
        ],
    }


def _neighbourhood(view: View, found: traversal.Subgraph) -> Neighbourhood:
    parts = _parts(view, found)
    parts["facts"] = [fact for fact in parts["facts"] if fact.holds]
    return Neighbourhood(**parts, truncated=found.truncated)


def checked_path(path: str) -> str:
    check_at_most("The length of the path", len(path), NAME_CHARS)
    if not (name := path_name(mend(path).strip())):
        raise BadInput("The path is empty.")
    return name


def _knowledge(file: File, first: int) -> FileKnowledge:
    entities = [as_entity(file.view, row) for row in file.entities]
    return FileKnowledge(file=file, first=first, path=file.path, entities=entities)


def checked_hash(given: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{4,64}", found := given.strip().lower()):
        raise BadInput(f"{given[:80]!r} is not a commit's hash. Give at least its first four digits.")
    return found


@strawberry.type
class Query:
    @strawberry.field(
        description="The shortest chains between two entities at `asOf`, those by the surest links first. "
        "A hop is one fact, turn, exchange or task, and the id of one of those may stand for either end."
    )
    async def paths(
        self,
        info: Info,
        project: str,
        from_: Annotated[str, strawberry.argument(name="from")],
        to: str,
        max_hops: int = 4,
        via: _Via = None,
        as_of: AsOf | None = None,
        first: int = 10,
    ) -> list[Path]:
        view, kinds = await info.context.view(project, as_of), via or USUAL_KINDS
        found = await info.context.in_thread(traversal.shortest_paths, view, from_, to, kinds, max_hops, first)
        return [Path(**_parts(view, path)) for path in found]

    @strawberry.field(
        description="What lies within `hops` of an entity at `asOf`, or of the fact, turn, exchange or task whose id "
        "is given as `name`. With a `direction` or `predicates`, only triples are followed."
    )
    async def neighbourhood(
        self,
        info: Info,
        project: str,
        name: str,
        direction: Direction = Direction.BOTH,
        predicates: list[str] | None = None,
        hops: int = 1,
        via: _Via = None,
        as_of: AsOf | None = None,
        first: int = 100,
    ) -> Neighbourhood:
        view, kinds = await info.context.view(project, as_of), via or USUAL_KINDS
        found = await info.context.in_thread(
            traversal.neighbourhood, view, name, kinds, direction, predicates or None, hops, first
        )
        return _neighbourhood(view, found)

    @strawberry.field(
        description="The project's `first` most connected facts, decisions before others, with the code and other "
        "entities that they share, most connected first, and the exchanges, commits and tasks that join them."
    )
    async def landmarks(self, info: Info, project: str, as_of: AsOf | None = None, first: int = 12) -> Neighbourhood:
        view = await info.context.view(project, as_of)
        info.context.count_records(10 * COSTLY)
        return _neighbourhood(view, await info.context.in_thread(landmarks, view, first))

    @strawberry.field(description="What is known of a file or folder. `path` is relative to the project's root.")
    async def file(
        self, info: Info, project: str, path: str, as_of: AsOf | None = None, first: int = 20
    ) -> FileKnowledge:
        check_count("first", first)
        name, view = checked_path(path), await info.context.view(project, as_of)
        info.context.count_records(3 * first + COSTLY)
        return _knowledge(await info.context.in_thread(File.at, view, name), first)

    @strawberry.field(
        description="The files that an error's text names, and those whose editing made it go away before. "
        "`first` bounds them, and each one's lists."
    )
    async def files_of_error(
        self, info: Info, project: str, error: str, as_of: AsOf | None = None, first: int = 10
    ) -> list[FileKnowledge]:
        check_count("first", first)
        check_at_most("The length of the error", len(error), OBSERVATION_BYTES)
        view = await info.context.view(project, as_of)
        files = await info.context.in_thread(files_of_error, view, mend(error), first)
        info.context.count_records((1 + len(files)) * (3 * first + COSTLY))
        return [_knowledge(file, first) for file in files]

    @strawberry.field(description="What rests on a decision, or on any other fact.")
    async def impact(self, info: Info, project: str, id: strawberry.ID, as_of: AsOf | None = None) -> Impact:
        view = await info.context.view(project, as_of)
        if not (row := await info.context.in_thread(history.find_fact, view, id)):
            raise history.not_found(view, id)
        tasks, later = await info.context.in_thread(impact.work_resting_on, view, row)
        return Impact(
            fact=as_fact(view, row),
            tasks=[as_task(view, task) for task in tasks],
            revisited_by=[as_exchange(view, each) for each in later],
        )

    @strawberry.field(description="The stored commit whose hash starts so. Ask for what `held` at it.")
    async def commit(self, info: Info, project: str, hash: str, as_of: AsOf | None = None) -> Exchange | None:
        view = await info.context.view(project, as_of)
        row = await info.context.in_thread(find_commit, view, checked_hash(hash))
        return row and as_exchange(view, row)
