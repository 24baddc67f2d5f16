"""A project as seen from one point on both clocks. Every read goes through one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ...schema import limits
from ...schema.branches import BranchState, is_abandoned, retired_on
from ...schema.errors import BadInput
from ...schema.names import mend
from ...schema.rows import FactRow
from ...schema.times import OPEN
from ..outbox.append import now
from ..store.database import Graph, Row

USER_PROJECT = "@user"
STAGING_PREFIX = "@restoring:"
# `doctor` writes to such a project, and forgets it again.
PROBE_PREFIX = "everwhen-doctor-"

_OPEN_VIEW = """
MATCH (clock:Clock {id: 'clock'})
RETURN clock.at AS at, COLLECT { MATCH (p:Project) WHERE p.name IN $names RETURN [p.name, p.authors] } AS projects
"""


def stored_project(person: str, name: str) -> str:
    """On a shared server each person's `@user` is stored under a name of their own."""
    if not name.strip():
        raise BadInput("The project's name is empty.")
    limits.check_at_most("The length of the project's name", len(name), limits.NAME_CHARS)
    if name.startswith((USER_PROJECT + ":", STAGING_PREFIX)):
        raise BadInput(f"Project names that start with {name.partition(':')[0]}: are reserved.")
    return f"{USER_PROJECT}:{person}" if name == USER_PROJECT else mend(name)


def shown_project(stored: str) -> str:
    return USER_PROJECT if stored.startswith(USER_PROJECT + ":") else stored


def holds(fact: str, or_abandoned: bool = False) -> str:
    """Cypher: this version is true at `$v` as known at `$k`, for a reader who is `$on_branch`."""
    times = [f"{fact}.retired_times[4 * nth + {place}]" for place in range(4)]
    retired = (
        f"any(nth IN range(0, size({fact}.retired_on) - 1) WHERE {fact}.retired_on[nth] = $on_branch "
        f"AND {times[0]} <= $v AND {times[1]} > $v AND {times[2]} <= $k AND {times[3]} > $k)"
    )
    alive = "" if or_abandoned else f" AND coalesce({fact}.branch_state, '') <> '{BranchState.ABANDONED}'"
    return f"{in_its_times(fact)} AND CASE WHEN {fact}.retired_on IS NULL THEN true ELSE NOT {retired} END{alive}"


def in_force(fact: str) -> str:
    """Cypher: this version has landed, or is of the reader's branch. Only then may it outdate anything."""
    state = f"{fact}.branch_state"
    return f"({state} IS NULL OR {state} = '{BranchState.OPEN}' AND $on_branch IN {fact}.unlanded_on)"


def in_its_times(node: str) -> str:
    """Cypher: both intervals of this version or passage contain the view's point."""
    return f"{node}.valid_from <= $v AND {node}.valid_to > $v AND {believed(node)}"


def believed(node: str) -> str:
    return f"{node}.recorded_from <= $k AND {node}.recorded_to > $k"


def not_overridden(fact: str) -> str:
    """Cypher: false for a fact that is only read along, and whose slot the project fills too."""
    return (
        f"(NOT {fact}.project IN $yielding OR NOT EXISTS {{ "
        "MATCH (own:Fact) USING INDEX own:Fact(project, slot, ordinal) WHERE own.project = $project "
        f"AND own.slot = {fact}.slot AND own.ordinal IS NOT NULL AND {holds('own')} "
        f"AND {in_force('own')} }})"
    )


@dataclass(frozen=True)
class View:
    graph: Graph = field(compare=False)
    project: str
    # The project first, then whatever is read along with it.
    projects: tuple[str, ...]
    valid_at: int
    known_at: int
    valid_at_given: bool = False
    authors: tuple[str, ...] = field(default=(), compare=False)
    # The other projects are searched as equals, so only `@user` gives way.
    among_equals: bool = False
    # The reader's, if it is not a main line.
    branch: str | None = None

    @property
    def is_of_the_fallback(self) -> bool:
        """No view of the graph is known later than its clock."""
        return self.known_at == OPEN - 1

    @property
    def yielding(self) -> list[str]:
        return [name for name in self.projects[1:] if not self.among_equals or shown_project(name) == USER_PROJECT]

    def read(self, query: str, /, **parameters: Any) -> list[Row]:
        """`$project`, `$projects`, `$v`, `$k`, `$before` (which is `happened_before`) and `$OPEN` are bound."""
        bound = {
            "project": self.project,
            "projects": self.projects,
            "yielding": self.yielding,
            "on_branch": self.branch or "",
            "v": self.valid_at,
            "k": self.known_at,
            "before": self.happened_before,
            "OPEN": OPEN,
        }
        return self.graph.read(query, **bound | parameters)

    def column(self, query: str, /, **parameters: Any) -> list[Any]:
        """The values of a query that returns one column."""
        return [value for (value,) in (row.values() for row in self.read(query, **parameters))]

    def by_id(self, ids: Sequence[str], query: str, /, **parameters: Any) -> dict[str, Any]:
        """Runs the query for each `id`. It returns `id` and `found`.

        Neo4j plans a statement anew when a list grows tenfold, but not for a list inside a map.
        """
        rows = self.read(f"UNWIND $given.ids AS id {query}", given={"ids": list(ids)}, **parameters)
        return {row["id"]: row["found"] for row in rows}

    def collect(self, ids: Sequence[str], subquery: str, first: int) -> dict[str, list[Any]]:
        """For each `id`, the first values that the subquery returns."""
        return self.by_id(ids, f"RETURN id, COLLECT {{ {subquery} LIMIT $first }} AS found", first=first)

    def visible(self, fact: str, or_abandoned: bool = False) -> str:
        """Cypher: the version holds in this view."""
        held = holds(fact, or_abandoned)
        return held if len(self.projects) == 1 else f"{held} AND {not_overridden(fact)}"

    def holds(self, version: FactRow) -> bool:
        if is_abandoned(version) or self.branch in retired_on(version, self.valid_at, self.known_at):
            return False
        valid = version["valid_from"] <= self.valid_at < version["valid_to"]
        return valid and version["recorded_from"] <= self.known_at < version["recorded_to"]

    @property
    def happened_before(self) -> int:
        """Observations are cut by their own time only on request, since another machine's clock may run ahead."""
        return self.valid_at + 1 if self.valid_at_given else OPEN


def open_view(
    graph: Graph, project: str, also: tuple[str, ...] = (), valid_at: int | None = None, known_at: int | None = None
) -> View:
    """Names are stored names."""
    state = graph.read(_OPEN_VIEW, names=[project, *also])[0]
    if known_at is not None and known_at > state["at"]:
        state["at"] = _after_writes_in_flight(graph)
    authors = dict(state["projects"])
    return View(
        graph,
        project,
        (project, *(name for name in also if name in authors and name != project)),
        now() if valid_at is None else valid_at,
        state["at"] if known_at is None else min(known_at, state["at"]),
        valid_at is not None,
        tuple(author for listed in authors.values() for author in listed or ()),
    )


def _after_writes_in_flight(graph: Graph) -> int:
    """A write may hold a recorded time before `knownAt` without having committed. Its lock says when it has."""
    with graph.write() as transaction:
        at = transaction.run(
            "MATCH (clock:Clock {id: 'clock'}) SET clock.id = 'clock' WITH clock RETURN clock.at AS at"
        )
        transaction.driver_transaction.rollback()
    return int(at[0]["at"])
