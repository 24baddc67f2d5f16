"""From an id to the fact that it names."""

from collections.abc import Iterable

from ....schema.errors import Forbidden
from ....schema.kinds import Trust
from ....schema.rows import AssertionRow, FactRow
from ...store.database import Row
from ..write import MissingTarget, Write
from .plan import fact_identity

# A fact's id outlives its first assertion when the observation behind that one is forgotten.
ASSERTIONS_IN_SLOT_OF_ID = """
CALL () {
  MATCH (a:Assertion {id: $id}) RETURN a
  UNION ALL MATCH (:Fact {id: $id})-[:STATED_BY]->(a:Assertion) RETURN a
}
WITH a AS named WHERE named.project = $project LIMIT 1
MATCH (a:Assertion {project: $project, slot: named.slot})
RETURN properties(a) AS assertion, a = named AS named
"""


def same_fact(rows: list[Row]) -> list[AssertionRow]:
    """Of the rows of `ASSERTIONS_IN_SLOT_OF_ID`, the assertions of the named fact, retracted ones included."""
    named = {fact_identity(row["assertion"]) for row in rows if row["named"]}
    return [row["assertion"] for row in rows if fact_identity(row["assertion"]) in named]


def assertions_of(write: Write, fact_id: str) -> list[AssertionRow]:
    assertions = same_fact(write.run(ASSERTIONS_IN_SLOT_OF_ID, id=fact_id))
    if not assertions:
        raise MissingTarget(f"The fact {fact_id!r} was not found in project {write.project!r}.", fact_id)
    return assertions


def versions_of(write: Write, assertions: Iterable[AssertionRow]) -> list[FactRow]:
    """Those that they support and that are believed now, by start."""
    rows = write.each(
        [each["id"] for each in assertions],
        "MATCH (:Assertion {id: row})<-[:STATED_BY]-(f:Fact) WHERE f.recorded_to = $OPEN "
        "WITH DISTINCT f RETURN properties(f) AS fact",
    )
    return sorted((row["fact"] for row in rows), key=lambda fact: fact["ordinal"])


def require_changeable(assertions: Iterable[AssertionRow], by_reviewer: bool) -> None:
    for assertion in assertions:
        if not by_reviewer and assertion["trust"] == Trust.APPROVED and "retracted_at" not in assertion:
            raise Forbidden(f"The fact {assertion['id']} is approved, and changes only through `everwhen review`.")
