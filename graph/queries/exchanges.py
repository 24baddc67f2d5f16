"""Reading exchanges. One is in a view while any of its observations is, with the links that were recorded by then."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...schema.rows import EntityRow, ExchangeRow, ObservationRow
from ...schema.times import OPEN
from .entities import ENTITY, STANDS_FOR
from .paging import Page, counting, page, resume
from .view import View

_HOLDS = (
    "{link}.recorded_at <= $k AND {turn}.recorded_at <= $k AND {turn}.recorded_to > $k AND {turn}.at < $before "
    "AND coalesce({turn}.expires_at, $OPEN) > $v"
)
# Cypher: the link `held` and its observation `o` are in the view.
HELD = _HOLDS.format(link="held", turn="o")


def in_view(exchange: str) -> str:
    """Cypher: the view has one of its observations. Its variables have names that no statement around it uses."""
    held = _HOLDS.format(link="in_view_link", turn="in_view_turn")
    return f"EXISTS {{ MATCH ({exchange})-[in_view_link:HOLDS]->(in_view_turn) WHERE {held} }}"


@dataclass(frozen=True)
class ExchangeFilter:
    session: str | None = None
    kinds: Sequence[str] | None = None
    since: int | None = None
    until: int | None = None


def list_exchanges(view: View, wanted: ExchangeFilter, first: int, after: str | None) -> Page[ExchangeRow]:
    """Newest first, by when they began."""
    view, last = resume(view, first, after, [OPEN, ""])
    matching = (
        "MATCH (x:Exchange) WHERE x.project = $project AND x.at >= $since AND x.at < $until AND [x.at, x.id] < $last "
        f"AND ($session IS NULL OR x.session = $session) AND ($kinds IS NULL OR x.kind IN $kinds) AND {in_view('x')}"
    )
    given = {
        "session": wanted.session,
        "kinds": wanted.kinds or None,
        "since": -OPEN if wanted.since is None else wanted.since,
        "until": OPEN if wanted.until is None else wanted.until,
    }
    rows = view.column(
        f"{matching} WITH x ORDER BY x.project DESC, x.at DESC, x.id DESC LIMIT $most RETURN properties(x) AS x",
        last=last,
        most=first + 1,
        **given,
    )
    total = counting(view, matching, last=[OPEN, ""], **given)
    return page(view, rows, first, lambda each: [each["at"], each["id"]], total)


def exchanges_by_id(view: View, ids: Sequence[str]) -> dict[str, ExchangeRow]:
    found = f"MATCH (x:Exchange {{id: id}}) WHERE x.project IN $projects AND {in_view('x')}"
    return view.by_id(ids, f"{found} RETURN id, properties(x) AS found")


def exchanges_of(view: View, observation_ids: Sequence[str]) -> dict[str, ExchangeRow]:
    found = f"MATCH (x:Exchange)-[held:HOLDS]->(o:Observation {{id: id}}) WHERE {HELD}"
    return view.by_id(observation_ids, f"{found} RETURN id, properties(x) AS found")


def session_exchanges(view: View, session_ids: Sequence[str], first: int) -> dict[str, list[ExchangeRow]]:
    """In order."""
    found = f"MATCH (:Session {{id: id}})-[:HAS]->(x:Exchange) WHERE {in_view('x')} WITH x ORDER BY x.at, x.id"
    return view.collect(session_ids, f"{found} RETURN properties(x)", first)


def held_observations(
    view: View, ids: Sequence[str], first: int, with_tools: bool = True
) -> dict[str, list[ObservationRow]]:
    """In order."""
    roles = "" if with_tools else "AND o.role <> 'TOOL'"
    found = f"MATCH (:Exchange {{id: id}})-[held:HOLDS]->(o) WHERE {HELD} {roles}"
    return view.collect(ids, f"{found} WITH o ORDER BY o.at, o.position, o.id RETURN properties(o)", first)


def spans(view: View, ids: Sequence[str]) -> dict[str, list[int]]:
    """The times of each one's first and last observation."""
    held = f"MATCH (:Exchange {{id: id}})-[held:HOLDS]->(o) WHERE {HELD}"
    return view.by_id(ids, f"{held} RETURN id, [min(o.at), max(o.at)] AS found")


def touched(view: View, ids: Sequence[str], first: int) -> dict[str, list[EntityRow]]:
    found = (
        "MATCH (x:Exchange {id: id})-[touch:TOUCHED]->(named) WHERE touch.recorded_at <= $k "
        f"AND EXISTS {{ MATCH (x)-[held:HOLDS]->(o)-[m:MENTIONS]->(named) WHERE m.recorded_at <= $k AND {HELD} }} "
        f"{STANDS_FOR} WITH DISTINCT e ORDER BY e.key"
    )
    return view.collect(ids, f"{found} RETURN {ENTITY}", first)


def linked(view: View, ids: Sequence[str], first: int, kind: str, outgoing: bool) -> dict[str, list[ExchangeRow]]:
    """The exchanges at the other end of LED_TO, REVERTS or REVISITS, newest first."""
    link = f"-[link:{kind}]->" if outgoing else f"<-[link:{kind}]-"
    found = f"MATCH (own:Exchange {{id: id}}){link}(x) WHERE link.recorded_at <= $k AND {in_view('x')}"
    if kind == "REVISITS":
        # A commit can arrive before the call that made it, and until then only shares its subject.
        found += " AND NOT EXISTS { MATCH (own)-[closer:LED_TO|REVERTS]-(x) WHERE closer.recorded_at <= $k }"
    return view.collect(ids, f"{found} WITH x ORDER BY x.at DESC, x.id RETURN properties(x)", first)
