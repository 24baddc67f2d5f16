"""The fields that lead from one record to others. Each costs one read a level, however many rows ask for it."""

from collections.abc import Callable, Mapping

import strawberry

from ....graph.queries import entities, facts, observations, provenance
from ....graph.queries.paging import resume
from ....graph.store.database import Row
from ....schema.kinds import Role, Trust
from ....schema.limits import check_count
from ..context import Info, required
from ..extend import field_of
from ..records import (
    Entity,
    Fact,
    FactPage,
    Observation,
    Origin,
    Record,
    as_entity,
    as_fact,
    as_fact_page,
    as_observation,
    picked,
)
from ..scalars import DateTime, unless_open


@strawberry.type(description="One time that a fact was stated. Its id is the one on the receipt.")
class Statement(Origin):
    id: strawberry.ID = required("Accepted wherever the fact's id is.")
    text: str = required("As it was stated.")
    role: Role = required("Who or what said it.")
    trust: Trust = required("Whose word it is.")
    rule: str | None = required("The extraction rule or importer that found it.")
    said_at: DateTime = required("When it was said.")
    valid_from: DateTime = required("The start that it stated, or else when it was said.")
    valid_to: DateTime | None = required("The end that it stated.")
    recorded_at: DateTime = required("When the graph learned of it.")
    observation_id: strawberry.ID | None = required("The observation that it came from.")


async def _linked(
    info: Info, batch: Callable[..., Mapping[str, list[Row]]], root: Record, key: str, first: int
) -> list[Row]:
    check_count("first", first)
    return await info.context.load(batch, root.view, root.row[key], first) or []


@field_of(Fact, "The observations that stated it, oldest first.")
async def evidence(root: Fact, info: Info, first: int = 20) -> list[Observation]:
    return [
        as_observation(root.view, row) for row in await _linked(info, provenance.evidence, root, "version_id", first)
    ]


@field_of(Fact, "Each time that it was stated, oldest first.")
async def statements(root: Fact, info: Info, first: int = 20) -> list[Statement]:
    return [
        Statement(
            role=Role(row["role"]),
            trust=Trust(row["trust"]),
            valid_to=unless_open(row["valid_to"]),
            **picked(row, "id", "text", "said_at", "valid_from", "recorded_at", "observation_id"),
            **picked(row, "rule", "session", "host", "branch", "source", "machine", "recorded_by"),
        )
        for row in await _linked(info, provenance.statements, root, "version_id", first)
    ]


@field_of(Fact, "The versions of other facts that ended because of this one.")
async def replaces(root: Fact, info: Info, first: int = 20) -> list[Fact]:
    return [as_fact(root.view, row) for row in await _linked(info, provenance.replaced, root, "id", first)]


@field_of(Fact, "The facts that ended this version.")
async def replaced_by(root: Fact, info: Info, first: int = 20) -> list[Fact]:
    return [as_fact(root.view, row) for row in await _linked(info, provenance.replaced_by, root, "version_id", first)]


@field_of(Fact, "Further entities that it affects.")
async def about(root: Fact, info: Info, first: int = 20) -> list[Entity]:
    return [as_entity(root.view, row) for row in await _linked(info, provenance.about, root, "version_id", first)]


@field_of(Entity, "Such as file, service or person.")
async def kind(root: Entity, info: Info) -> str | None:
    row = root.row if "kind" in root.row else await info.context.load(entities.details, root.view, root.id)
    return row["kind"] if row else None


@field_of(Entity, "Its other names, those of entities merged into it included.")
async def aliases(root: Entity, info: Info) -> list[str]:
    row = await info.context.load(entities.details, root.view, root.id)
    return row["aliases"] if row else []


@field_of(Entity, "The facts that hold and have it as subject or object, by start.", name="facts")
async def facts_of_entity(root: Entity, info: Info, first: int = 100, after: str | None = None) -> FactPage:
    view, (last,) = resume(root.view, first, after, [""])
    page = await info.context.load(facts.facts_of_entities, view, (root.row["key"], last), first)
    assert page is not None
    return as_fact_page(page)


@field_of(Entity, "The newest observations that name it.")
async def mentions(root: Entity, info: Info, first: int = 20) -> list[Observation]:
    return [as_observation(root.view, row) for row in await _linked(info, entities.mentioning, root, "id", first)]


@field_of(Observation, "The entities that it names.", name="entities")
async def entities_of_observation(root: Observation, info: Info, first: int = 50) -> list[Entity]:
    return [as_entity(root.view, row) for row in await _linked(info, entities.mentioned_in, root, "id", first)]


@field_of(Observation, "The facts that it is evidence for, ended ones included.", name="facts")
async def facts_of_observation(root: Observation, info: Info, first: int = 50) -> list[Fact]:
    return [as_fact(root.view, row) for row in await _linked(info, provenance.facts_from, root, "id", first)]


@field_of(Observation, "True if a fact that it stated no longer holds.")
async def outdated(root: Observation, info: Info) -> bool:
    return bool(await info.context.load(provenance.outdated, root.view, root.id))


async def _around(root: Observation, info: Info, direction: str, count: int) -> list[Observation]:
    check_count("count", count)
    rows = await info.context.load(observations.around, root.view, root.id, direction, count)
    return [as_observation(root.view, row) for row in rows or ()]


@field_of(Observation, "What came just before it in its session, in order.")
async def before(root: Observation, info: Info, count: int = 3) -> list[Observation]:
    return await _around(root, info, "before", count)


@field_of(Observation, "What came just after it in its session, in order.")
async def after(root: Observation, info: Info, count: int = 3) -> list[Observation]:
    return await _around(root, info, "after", count)
