"""Reading exchanges. One is in a view while any of its observations is, with the links that were recorded by then."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...schema.rows import EntityRow, ExchangeRow, ObservationRow
from ...schema.times import OPEN
from .entities import ENTITY, STANDS_FOR
from .paging import Page, page, resume
from .view import View

# Cypher, with `$before` bound to the view's `happened_before`: the link `held` and its observation `o` are in the view.
HELD = (
    "held.recorded_at <= $k AND o.recorded_at <= $k AND o.recorded_to > $k AND o.at < $before "
    "AND coalesce(o.expires_at, $OPEN) > $v"
)


def in_view(exchange: str) -> str:
    """Cypher. It needs `$before` too."""
    return f"EXISTS {{ MATCH ({exchange})-[held:HOLDS]->(o) WHERE {HELD} }}"


@dataclass(frozen=True)
class ExchangeFilter:
    session: str | None = None
    kinds: Sequence[str] | None = None
    since: int | None = None
    until: int | None = None


def list_exchanges(view: View, wanted: ExchangeFilter, first: int, after: str | None) -> Page[ExchangeRow]:
    """Newest first, by when they began."""
    view, last = resume(view, first, after, [OPEN, ""])
    rows = view.read(
        "MATCH (x:Exchange) WHERE x.project = $project AND x.at >= $since AND x.at < $until AND [x.at, x.id] < $last "
        f"AND ($session IS NULL OR x.session = $session) AND ($kinds IS NULL OR x.kind IN $kinds) AND {in_view('x')} "
        "WITH x ORDER BY x.project DESC, x.at DESC, x.id DESC LIMIT $most RETURN properties(x) AS x",
        session=wanted.session,
        kinds=wanted.kinds or None,
        since=-OPEN if wanted.since is None else wanted.since,
        until=OPEN if wanted.until is None else wanted.until,
        last=last,
        before=view.happened_before,
        most=first + 1,
    )
    return page(view, [row["x"] for row in rows], first, lambda each: [each["at"], each["id"]])


def exchanges_by_id(view: View, ids: Sequence[str]) -> dict[str, ExchangeRow]:
    return _each(view, ids, f"MATCH (x:Exchange {{id: id}}) WHERE x.project IN $projects AND {in_view('x')}")


def exchanges_of(view: View, observation_ids: Sequence[str]) -> dict[str, ExchangeRow]:
    return _each(view, observation_ids, f"MATCH (x:Exchange)-[held:HOLDS]->(o:Observation {{id: id}}) WHERE {HELD}")


def session_exchanges(view: View, session_ids: Sequence[str], first: int) -> dict[str, list[ExchangeRow]]:
    """In order."""
    found = f"MATCH (:Session {{id: id}})-[:HAS]->(x:Exchange) WHERE {in_view('x')} WITH x ORDER BY x.at, x.id"
    return _collect(view, session_ids, f"{found} RETURN properties(x)", first)


def held_observations(
    view: View, ids: Sequence[str], first: int, with_tools: bool = True
) -> dict[str, list[ObservationRow]]:
    """In order."""
    roles = "" if with_tools else "AND o.role <> 'TOOL'"
    found = (
        f"MATCH (:Exchange {{id: id}})-[held:HOLDS]->(o) WHERE {HELD} {roles} WITH o ORDER BY o.at, o.position, o.id"
    )
    return _collect(view, ids, f"{found} RETURN properties(o)", first)


def spans(view: View, ids: Sequence[str]) -> dict[str, list[int]]:
    """The times of each one's first and last observation."""
    rows = view.read(
        f"UNWIND $ids AS id MATCH (:Exchange {{id: id}})-[held:HOLDS]->(o) WHERE {HELD} "
        "RETURN id, [min(o.at), max(o.at)] AS span",
        ids=list(ids),
        before=view.happened_before,
    )
    return {row["id"]: row["span"] for row in rows}


def touched(view: View, ids: Sequence[str], first: int) -> dict[str, list[EntityRow]]:
    found = (
        "MATCH (x:Exchange {id: id})-[touch:TOUCHED]->(named) WHERE touch.recorded_at <= $k "
        f"AND EXISTS {{ MATCH (x)-[held:HOLDS]->(o)-[m:MENTIONS]->(named) WHERE m.recorded_at <= $k AND {HELD} }} "
        f"{STANDS_FOR} WITH DISTINCT e ORDER BY e.key"
    )
    return _collect(view, ids, f"{found} RETURN {ENTITY}", first)


def linked(view: View, ids: Sequence[str], first: int, kind: str, outgoing: bool) -> dict[str, list[ExchangeRow]]:
    """The exchanges at the other end of LED_TO, REVERTS or REVISITS, newest first."""
    link = f"-[link:{kind}]->" if outgoing else f"<-[link:{kind}]-"
    found = f"MATCH (own:Exchange {{id: id}}){link}(x) WHERE link.recorded_at <= $k AND {in_view('x')}"
    if kind == "REVISITS":
        # A commit can arrive before the call that made it, and until then only shares its subject.
        found += " AND NOT EXISTS { MATCH (own)-[closer:LED_TO|REVERTS]-(x) WHERE closer.recorded_at <= $k }"
    return _collect(view, ids, f"{found} WITH x ORDER BY x.at DESC, x.id RETURN properties(x)", first)


def _each(view: View, ids: Sequence[str], match: str) -> dict[str, ExchangeRow]:
    query = f"UNWIND $ids AS id {match} RETURN id, properties(x) AS found"
    return {row["id"]: row["found"] for row in view.read(query, ids=list(ids), before=view.happened_before)}


def _collect(view: View, ids: Sequence[str], subquery: str, first: int) -> dict[str, list[Any]]:
    query = f"UNWIND $ids AS id RETURN id, COLLECT {{ {subquery} LIMIT $first }} AS found"
    rows = view.read(query, ids=list(ids), first=first, before=view.happened_before)
    return {row["id"]: row["found"] for row in rows}
