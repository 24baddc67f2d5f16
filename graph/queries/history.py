"""Versions over time: of one fact, of a slot, and of a whole project between two instants."""

from collections.abc import Sequence
from enum import StrEnum

from ...schema.claims import triple_slot
from ...schema.errors import NotFound
from ...schema.names import predicate_key
from ...schema.rows import FactRow
from ...schema.times import OPEN
from ..store.database import Row
from .entities import resolve
from .paging import Page, counting, page, resume
from .view import View, shown_project

# The last branch serves an assertion that never held, so that no version points at it.
_FACT_IDS = """
CALL () {
  MATCH (f:Fact {id: $id}) WHERE f.recorded_from <= $k RETURN f, 0 AS rank
  UNION ALL MATCH (:Assertion {id: $id})<-[link:STATED_BY]-(f:Fact) WHERE link.recorded_at <= $k RETURN f, 0 AS rank
  UNION ALL MATCH (a:Assertion {id: $id}), (f:Fact) WHERE a.recorded_at <= $k AND f.recorded_from <= $k
    AND f.project = a.project AND f.slot = a.slot AND f.ordinal IS NOT NULL AND f.negated = a.negated
    AND coalesce(f.value, f.object_key, '') = coalesce(a.value, a.object_key, '') RETURN f, 1 AS rank
}
WITH f, rank WHERE f.project IN $projects RETURN DISTINCT f.id AS id, rank
"""
_IN_VALID_TIME = "(NOT $narrow OR (f.valid_from <= $v AND f.valid_to > $v))"


class ChangeKind(StrEnum):
    LEARNED = "LEARNED"
    ENDED = "ENDED"
    CORRECTED = "CORRECTED"
    RETRACTED = "RETRACTED"


def fact_ids(view: View, any_id: str) -> list[str]:
    """The fact that an id or receipt names: more than one only where entities were merged."""
    rows = view.read(_FACT_IDS, id=any_id)
    return sorted({row["id"] for row in rows if row["rank"] == min(each["rank"] for each in rows)})


def find_fact(view: View, any_id: str) -> FactRow | None:
    """The version that holds at the view's time, else the last one believed, else the last one ever."""
    rows = view.read(
        "MATCH (f:Fact) WHERE f.id IN $ids AND f.recorded_from <= $k "
        "RETURN properties(f) AS fact ORDER BY f.recorded_to > $k DESC, f.valid_from <= $v DESC, "
        "CASE WHEN f.recorded_to > $k THEN f.valid_from ELSE f.recorded_to END DESC, f.ordinal LIMIT 1",
        ids=fact_ids(view, any_id),
    )
    return rows[0]["fact"] if rows else None


def not_found(view: View, any_id: str) -> NotFound:
    return NotFound(f"The fact {any_id!r} was not found in project {shown_project(view.project)!r} at that time.")


def history(
    view: View, fact_id: str | None, subject: str | None, predicate: str | None, first: int, after: str | None
) -> Page[FactRow]:
    """Every version recorded by `knownAt`, in the order of recording. A given `validAt` keeps those that cover it."""
    view, last = resume(view, first, after, [0, ""])
    if fact_id is not None:
        if not (ids := fact_ids(view, fact_id)):
            raise not_found(view, fact_id)
        match, starts = "f.id = row[1]", [["", each] for each in ids]
    else:
        name = "subject_key" if predicate is None else "slot"
        match = f"f.project = row[0] AND f.{name} = row[1] AND f.ordinal IS NOT NULL"
        starts = [
            [each["project"], each["key"] if predicate is None else triple_slot(each["key"], predicate_key(predicate))]
            for each in resolve(view, [subject or ""])[0]
        ]
    matching = f"UNWIND $starts AS row MATCH (f:Fact) WHERE {match} AND f.recorded_from <= $k AND {_IN_VALID_TIME}"
    total = counting(view, matching, starts=starts, narrow=view.valid_at_given)
    rows = view.read(
        f"{matching} AND [f.recorded_from, f.ordinal] > $last "
        "WITH f ORDER BY f.recorded_from, f.ordinal LIMIT $most RETURN properties(f) AS fact",
        starts=starts,
        narrow=view.valid_at_given,
        last=last,
        most=first + 1,
    )
    return page(
        view, [row["fact"] for row in rows], first, lambda fact: [fact["recorded_from"], fact["ordinal"]], total
    )


def changes(view: View, since: int, first: int, after: str | None) -> Page[Row]:
    """How belief at `knownAt` differs from belief at `since`, a row for each fact, newest first."""
    view, last = resume(view, first, after, [OPEN, ""])
    matching = f"""
        UNWIND $projects AS project
        MATCH (f:Fact) WHERE f.project = project AND f.changed_at > $since AND f.recorded_from <= $k
          AND {_IN_VALID_TIME}
          AND (f.recorded_from > $since) = (f.recorded_to > $k)
        WITH f.id AS id, max(CASE WHEN f.recorded_to <= $k THEN f.recorded_to ELSE f.recorded_from END) AS at
        WHERE at > $since"""
    total = counting(view, matching, since=since, narrow=view.valid_at_given)
    rows = view.read(
        f"""{matching} AND [at, id] < $last
        WITH id, at ORDER BY at DESC, id DESC LIMIT $most
        RETURN id, at,
          COLLECT {{ MATCH (f:Fact {{id: id}}) WHERE f.recorded_from <= $since < f.recorded_to
            RETURN properties(f) ORDER BY f.ordinal }} AS before,
          COLLECT {{ MATCH (f:Fact {{id: id}}) WHERE f.recorded_from <= $k < f.recorded_to RETURN properties(f)
            ORDER BY f.ordinal }} AS after,
          EXISTS {{ MATCH (:Fact {{id: id}})-[:STATED_BY]->(a) WHERE $since < a.retracted_at <= $k
            OR any(nth IN range(0, size(coalesce(a.once_retracted, [])) - 1, 2)
              WHERE $since < a.once_retracted[nth] <= $k < a.once_retracted[nth + 1]) }} AS retracted
        """,
        since=since,
        narrow=view.valid_at_given,
        last=last,
        most=first + 1,
    )
    for row in rows:
        row["kind"] = change_kind(row["before"], row["after"], row["retracted"])
    return page(view, rows, first, lambda row: [row["at"], row["id"]], total)


def change_kind(before: Sequence[FactRow], after: Sequence[FactRow], retracted: bool) -> ChangeKind:
    if not before:
        return ChangeKind.LEARNED
    if not after:
        return ChangeKind.RETRACTED if retracted else ChangeKind.CORRECTED
    same_starts = [each["valid_from"] for each in before] == [each["valid_from"] for each in after]
    return ChangeKind.ENDED if same_starts and after[-1]["valid_to"] < before[-1]["valid_to"] else ChangeKind.CORRECTED
