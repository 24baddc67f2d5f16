"""The interfaces and plain values that several types share."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Generic, Self, TypeVar

import strawberry

from ....graph.checks import picked
from ....graph.queries.paging import Page
from ....graph.queries.view import View
from ....schema.branches import BranchState, note_of
from ....schema.kinds import Role, Trust
from ....schema.limits import check_count
from ....schema.rows import AssertionRow
from ..context import Info, required
from ..scalars import DateTime, unless_open

Built = TypeVar("Built")
Found = TypeVar("Found")

ORIGIN = ("session", "host", "branch", "source", "machine", "recorded_by")
# The highest budget of an answer that quotes its sources in depth.
MOST_TOKENS = 1_000_000


@strawberry.interface(description="Anything that has an id, and that `forget` can erase.")
class Record:
    id: strawberry.ID = required("Unique in the store.")
    project: str = required("The project that it belongs to.")
    view: strawberry.Private[View]
    row: strawberry.Private[Mapping[str, Any]]


@strawberry.interface(description="Where a record came from.")
class Origin:
    session: str | None = required("The session's key.")
    host: str | None = required("The agent that it came through, such as claude-code.")
    branch: str | None = required("The git branch at the time.")
    source: str | None = required("The file, commit or address that it was read from.")
    machine: str | None = required("The machine that accepted it.")
    recorded_by: str | None = required("The person, or the token, that wrote it.")


strawberry.enum(
    BranchState,
    description="A branch is OPEN until it has LANDED, or is deleted without that and so ABANDONED. "
    "It is UNKNOWN if it is gone and git cannot tell which.",
)


@strawberry.type(description="The branch of something that has not landed.")
class Unlanded:
    branches: list[str] = required("By their latest names. Several if each of them states the fact.")
    state: BranchState = required("What has become of them.")
    note: str = required("Both in a few words, as agents are told.")


def as_unlanded(label: Mapping[str, Any]) -> Unlanded | None:
    if not (note := note_of(label)):
        return None
    return Unlanded(branches=label["unlanded_on"], state=BranchState(label["branch_state"]), note=note)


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


@strawberry.type(description="A model's short account of a long observation.")
class Summary:
    title: str | None = required("A few words.")
    gist: str | None = required("A few sentences.")


@strawberry.type(description="How much a memory matters at `asOf`. It is worked out from its history when it is read.")
class Standing:
    weight: float = required("From 0.1 to 5: its start, its independent evidence and its feedback.")
    decay: float = required("From 0 to 1: the share that is left after the days since `confirmedAt`.")
    strength: float = required("`weight` times `decay`, and at least 0.1.")
    confirmed_at: DateTime = required("When it was last stated independently, or found useful.")
    occasions: int = required("In how many sessions or sources it was stated, echoes by an agent left out.")
    pinned: bool = required("A pinned memory does not decay, leads the brief, and is spared by retention.")
    kept: bool = required("A person has looked at it and vouches for it.")


@strawberry.type(description="Where a page ends.")
class PageInfo:
    has_next_page: bool = required("Whether there is more.")
    end_cursor: str | None = required("Pass it as `after` to go on, at the same point in time.")


@strawberry.type
class Paged(Generic[Built]):
    """The fields of a page. Each listing has a subclass, which gives the schema its name and description."""

    nodes: list[Built] = required("This page.")
    page_info: PageInfo = required("How to go on.")
    count: strawberry.Private[Callable[[], int]]

    @strawberry.field(description="How many there are on all pages.")
    async def total(self, info: Info) -> int:
        info.context.count_records(100)
        return await info.context.in_thread(self.count)

    @classmethod
    def of(cls, page: Page[Found], build: Callable[[View, Found], Built]) -> Self:
        return cls(nodes=[build(page.view, row) for row in page.rows], page_info=page_info(page), count=page.total)


@strawberry.type(description="How many there are of something.")
class NamedCount:
    name: str = required("What was counted.")
    count: int = required("How many.")


def page_info(page: Page[Any]) -> PageInfo:
    return PageInfo(has_next_page=page.has_next, end_cursor=page.end_cursor)


def named_counts(counts: Iterable[tuple[str, int]]) -> list[NamedCount]:
    return [NamedCount(name=name, count=count) for name, count in counts]


def as_statement(view: View, row: AssertionRow) -> Statement:
    return Statement(
        role=Role(row["role"]),
        trust=Trust(row["trust"]),
        valid_to=unless_open(row["valid_to"]),
        **picked(row, "id", "text", "said_at", "valid_from", "recorded_at", "observation_id", "rule", *ORIGIN),
    )


async def linked(
    info: Info,
    record: Record,
    build: Callable[[View, Found], Built],
    batch: Callable[..., Mapping[str, list[Found]]],
    first: int,
    *arguments: Hashable,
    by: str = "id",
) -> list[Built]:
    """What a record leads to. It costs one read a level of the query, however many records ask for it."""
    check_count("first", first)
    rows = await info.context.load(batch, record.view, record.row[by], first, *arguments)
    return [build(record.view, row) for row in rows or ()]
