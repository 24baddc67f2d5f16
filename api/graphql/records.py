"""The kinds of record, built from rows of the graph. Each keeps its view, which nested fields inherit.

The fields that need another read are added in `operations/links.py` and `operations/exchanges.py`.
"""

import strawberry

from ...graph.queries.paging import Page
from ...graph.queries.traversal import entity_at
from ...graph.queries.view import View, shown_project
from ...graph.store.database import Row
from ...schema.kinds import ExchangeKind, FactKind, Role, Tier, Trust
from .context import required
from .scalars import DateTime, unless_open

_ORIGIN = ("session", "host", "branch", "source", "machine", "recorded_by")


@strawberry.interface(description="Anything that has an id, and that `forget` can erase.")
class Record:
    id: strawberry.ID = required("Unique in the store.")
    project: str = required("The project that it belongs to.")
    view: strawberry.Private[View]
    row: strawberry.Private[Row]


@strawberry.interface(description="Where a record came from.")
class Origin:
    session: str | None = required("The session's key.")
    host: str | None = required("The agent that it came through, such as claude-code.")
    branch: str | None = required("The git branch at the time.")
    source: str | None = required("The file, commit or address that it was read from.")
    machine: str | None = required("The machine that accepted it.")
    recorded_by: str | None = required("The person, or the token, that wrote it.")


@strawberry.type(description="Something that was said or done, verbatim after redaction.")
class Observation(Record, Origin):
    key: str | None = required("The caller's own id.")
    text: str = required("All of it.")
    role: Role = required("Who or what said it.")
    author: str | None = required("The speaker's name, if one was given.")
    title: str | None = required("What a document is about.")
    tier: Tier = required("Which kind of memory it is.")
    tags: list[str] = required("The caller's labels.")
    tool: str | None = required("For a tool call: the tool.")
    command: str | None = required("For a tool call: the command that it ran.")
    files: list[str] = required("For a tool call: the files that it touched.")
    failed: bool | None = required("For a tool call: whether it failed, where that is known.")
    at: DateTime = required("When it happened.")
    recorded_at: DateTime = required("When the graph learned of it.")


@strawberry.type(description="A run of turns on one subject, a commit, or a decision record.")
class Exchange(Record):
    kind: ExchangeKind = required("Which of the three it is.")
    session: str | None = required("For a conversation: the session's key.")
    commit: str | None = required("For a commit: its hash.")


@strawberry.type(description="A thing that facts and observations name: a file, tool, service, person and so on.")
class Entity(Record):
    name: str = required("As it was first written.")


@strawberry.type(
    description="`id` is the same in every version. The four times are those of the version seen at `asOf`; "
    "null means open."
)
class Fact(Record, Origin):
    kind: FactKind = required("What sort of thing it records.")
    text: str = required("A sentence that makes sense alone.")
    subject: Entity | None = required("Null for a sentence with no triple.")
    predicate: str | None = required("How the subject relates to the object or value.")
    object: Entity | None = required("Null if it has a `value`, or no triple.")
    value: str | None = required("A plain value such as a port, in place of an object.")
    negated: bool = required("True if it says that the triple does not hold.")
    exclusive: bool = required("True if the subject has one such object at a time.")
    reason: str | None = required("Why, where that was stated.")
    alternatives: list[str] = required("What was considered and rejected.")
    tags: list[str] = required("The caller's labels.")
    tier: Tier = required("Which kind of memory it is.")
    trust: Trust = required("The highest trust among its statements.")
    confidence: float | None = required("From 0 to 1, for an extracted or imported fact.")
    rule: str | None = required("The extraction rule or importer that found it.")
    holds: bool = required("Whether this version is true and believed at `asOf`.")
    valid_from: DateTime = required("When it became true.")
    valid_to: DateTime | None = required("When it stopped being true.")
    recorded_from: DateTime = required("When the graph began to believe this version.")
    recorded_to: DateTime | None = required("When the graph stopped believing it, if that was by `knownAt`.")


@strawberry.type(description="Where a page ends.")
class PageInfo:
    has_next_page: bool = required("Whether there is more.")
    end_cursor: str | None = required("Pass it as `after` to go on, at the same point in time.")


@strawberry.type(description="Some facts.")
class FactPage:
    nodes: list[Fact] = required("This page.")
    page_info: PageInfo = required("How to go on.")


def picked(row: Row, *names: str) -> Row:
    """Neo4j leaves out a property that is null."""
    return {name: row.get(name) for name in names}


def as_observation(view: View, row: Row) -> Observation:
    return Observation(
        view=view,
        row=row,
        project=shown_project(row["project"]),
        role=Role(row["role"]),
        tier=Tier(row.get("tier", Tier.EPISODIC)),
        **picked(row, "id", "text", "at", "recorded_at"),
        tags=row.get("tags", []),
        files=row.get("files", []),
        **picked(row, "key", "author", "title", "tool", "command", "failed", *_ORIGIN),
    )


def as_exchange(view: View, row: Row) -> Exchange:
    return Exchange(
        view=view,
        row=row,
        project=shown_project(row["project"]),
        kind=ExchangeKind(row["kind"]),
        **picked(row, "id", "session", "commit"),
    )


def as_entity(view: View, row: Row) -> Entity:
    return Entity(view=view, row=row, id=row["id"], project=shown_project(row["project"]), name=row["name"])


def as_fact(view: View, row: Row) -> Fact:
    return Fact(
        view=view,
        row=row,
        project=shown_project(row["project"]),
        kind=FactKind(row["kind"]),
        tier=Tier(row["tier"]),
        trust=Trust(row["trust"]),
        subject=as_entity(view, entity_at(row, "subject")) if "subject_id" in row else None,
        object=as_entity(view, entity_at(row, "object")) if "object_id" in row else None,
        holds=view.holds(row),
        valid_to=unless_open(row["valid_to"]),
        recorded_to=row["recorded_to"] if row["recorded_to"] <= view.known_at else None,
        **picked(row, "id", "text", "negated", "exclusive", "valid_from", "recorded_from"),
        tags=row.get("tags", []),
        alternatives=row.get("alternatives", []),
        **picked(row, "predicate", "value", "reason", "confidence", "rule", *_ORIGIN),
    )


def page_info(page: Page) -> PageInfo:
    return PageInfo(has_next_page=page.has_next, end_cursor=page.end_cursor)


def as_fact_page(page: Page) -> FactPage:
    return FactPage(nodes=[as_fact(page.view, row) for row in page.rows], page_info=page_info(page))
