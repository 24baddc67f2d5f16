"""Projects, sessions and observations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...schema.errors import NotFound
from ...schema.rows import ObservationRow
from ...schema.times import OPEN
from ..store.database import Graph, Row
from .history import fact_ids
from .names import member_ids
from .paging import Page, counting, page, resume
from .view import PROBE_PREFIX, View, holds, open_view, shown_project

_KNOWN = "o.recorded_at <= $k AND o.recorded_to > $k AND o.at < $before AND coalesce(o.expires_at, $OPEN) > $v"


@dataclass(frozen=True)
class ObservationFilter:
    session: str | None = None
    since: int | None = None
    until: int | None = None
    roles: Sequence[str] | None = None
    tiers: Sequence[str] | None = None
    branch: str | None = None
    source: str | None = None
    about: str | None = None
    exchange: str | None = None
    evidence_for: str | None = None


def project_names(graph: Graph, with_forgotten: bool = False) -> list[str]:
    """A project that was forgotten whole is left only in its tombstones."""
    forgotten = " UNION MATCH (t:Tombstone) RETURN DISTINCT t.project AS name" if with_forgotten else ""
    rows = graph.read("MATCH (p:Project) RETURN p.name AS name" + forgotten)
    return sorted(row["name"] for row in rows if not row["name"].startswith(PROBE_PREFIX))


def require_projects(wanted: Sequence[str], present: Sequence[str]) -> None:
    for name in wanted:
        if name not in present:
            raise NotFound(f"The project {shown_project(name)!r} was not found. `everwhen projects` lists them.")


def list_projects(graph: Graph, visible: Callable[[list[str]], list[str]], first: int, after: str | None) -> Page[Row]:
    view, (last,) = resume(open_view(graph, ""), first, after, [""])
    every = visible(project_names(graph))
    names = [name for name in every if name > last][: first + 1]
    counts = project_counts(view, names)
    return page(view, [counts[name] for name in names], first, lambda row: [row["name"]], lambda: len(every))


def project_counts(view: View, names: Sequence[str]) -> dict[str, Row]:
    rows = view.read(
        "UNWIND $names AS name RETURN name, "
        "COLLECT { MATCH (p:Project {name: name}) UNWIND p.known_as AS other RETURN other } AS known_as, "
        "COUNT { MATCH (o:Observation) WHERE o.project = name AND o.recorded_at <= $k } AS observations, "
        "COUNT { MATCH (s:Session) WHERE s.project = name AND s.key IS NOT NULL } AS sessions, "
        f"COUNT {{ MATCH (f:Fact) WHERE f.project = name AND f.ordinal IS NOT NULL AND {holds('f')} }} AS facts, "
        "head(COLLECT { MATCH (o:Observation) WHERE o.project = name AND o.at IS NOT NULL "
        "               RETURN o.at ORDER BY o.project DESC, o.at DESC LIMIT 1 }) AS last_at",
        names=list(names),
    )
    return {row["name"]: row for row in rows}


def list_sessions(view: View, first: int, after: str | None) -> Page[Row]:
    """Newest first."""
    view, last = resume(view, first, after, [OPEN, ""])
    matching = "MATCH (s:Session) WHERE s.project = $project AND s.started_at < $before AND s.recorded_at <= $k"
    rows = view.read(
        f"{matching} AND [s.started_at, s.id] < $last RETURN properties(s) AS session "
        "ORDER BY s.started_at DESC, s.id DESC LIMIT $most",
        last=last,
        most=first + 1,
    )
    return page(
        view,
        [row["session"] for row in rows],
        first,
        lambda session: [session["started_at"], session["id"]],
        counting(view, matching),
    )


def session_details(view: View, ids: Sequence[str]) -> dict[str, Row]:
    rows = view.read(
        "UNWIND $ids AS id MATCH (s:Session {id: id}) RETURN id, COUNT { (s)-[:HAS]->(o:Observation) "
        f"WHERE {_KNOWN} }} AS count, "
        f"head(COLLECT {{ MATCH (s)-[:HAS]->(o:Observation {{role: 'USER'}}) WHERE {_KNOWN} "
        "RETURN left(o.text, 200) ORDER BY o.at, o.position LIMIT 1 }) AS opening",
        ids=list(ids),
    )
    return {row["id"]: row for row in rows}


def find_session(view: View, id_or_key: str) -> Row | None:
    rows = view.read(
        "CALL () { MATCH (s:Session {id: $name}) RETURN s UNION MATCH (s:Session {project: $project, "
        "key: $name}) RETURN s } "
        "WITH s WHERE s.project IN $projects AND s.recorded_at <= $k RETURN properties(s) AS session",
        name=id_or_key,
    )
    return rows[0]["session"] if rows else None


def list_observations(
    view: View, wanted: ObservationFilter, newest_first: bool, first: int, after: str | None
) -> Page[ObservationRow]:
    view, last = resume(view, first, after, [OPEN if newest_first else -OPEN, 0, ""])
    beyond, order = ("<", " DESC") if newest_first else (">", "")
    # Without a link, this is the order of an index.
    leading = ["project", *([] if wanted.session is None else ["session"])]
    is_linked = (wanted.about, wanted.exchange, wanted.evidence_for) != (None, None, None)
    columns = [*([] if is_linked else leading), "at", "position", "id"]
    since = -OPEN if wanted.since is None else wanted.since
    until = min(view.happened_before, OPEN if wanted.until is None else wanted.until)
    matching, given = _matching(view, wanted)
    rows = view.read(
        f"{matching} AND [o.at, o.position, o.id] {beyond} $last "
        f"WITH o ORDER BY {', '.join(f'o.{column}{order}' for column in columns)} LIMIT $most "
        "RETURN properties(o) AS o",
        since=since if newest_first else max(since, last[0]),
        before=min(until, last[0] + 1) if newest_first else until,
        last=last,
        most=first + 1,
        **given,
    )
    total = counting(view, matching, since=since, before=until, **given)
    return page(view, [row["o"] for row in rows], first, lambda each: [each["at"], each["position"], each["id"]], total)


def _matching(view: View, wanted: ObservationFilter) -> tuple[str, Row]:
    """A link is followed from its other end, so that it costs no more than it finds."""
    about = None if wanted.about is None else member_ids(view, wanted.about)
    facts = None if wanted.evidence_for is None else fact_ids(view, wanted.evidence_for)
    links = {
        "exchange": ("(x:Exchange {id: $exchange})-[held:HOLDS]->(o) WHERE held.recorded_at <= $k", wanted.exchange),
        "facts": ("(f:Fact)-[shown:EVIDENCE]->(o) WHERE f.id IN $facts AND shown.recorded_at <= $k", facts),
        "about": ("(e:Entity)<-[m:MENTIONS]-(o) WHERE e.id IN $about AND m.recorded_at <= $k", about),
    }
    tests = {
        "session": ("o.session = $session", wanted.session),
        "roles": ("o.role IN $roles", wanted.roles),
        "tiers": ("o.tier IN $tiers", wanted.tiers),
        "said_on": ("o.branch = $said_on", wanted.branch),
        "source": ("o.source STARTS WITH $source", wanted.source),
    }
    given = {name: value for name, (_, value) in (links | tests).items() if value is not None}
    start = "".join(f"MATCH {links[name][0]} WITH DISTINCT o " for name in links if name in given)
    conditions = ["o.at >= $since", _KNOWN, *(tests[name][0] for name in tests if name in given)]
    found = f"{start}WHERE o.project IN $projects" if start else "MATCH (o:Observation) WHERE o.project = $project"
    return f"{found} AND {' AND '.join(conditions)}", given


def observations_by_id(view: View, ids: Sequence[str]) -> dict[str, ObservationRow]:
    found = "MATCH (o:Observation {id: id}) WHERE o.project IN $projects AND o.recorded_at <= $k"
    return view.by_id(ids, f"{found} RETURN id, properties(o) AS found")


def around(view: View, ids: Sequence[str], direction: str, count: int) -> dict[str, list[ObservationRow]]:
    """The observations just "before" or "after" each one in its session, in the session's order."""
    beyond, order = ("<", " DESC") if direction == "before" else (">", "")
    rows = view.read(
        "UNWIND $ids AS id MATCH (this:Observation {id: id}) RETURN id, COLLECT { "
        f"MATCH (o:Observation) WHERE o.project = this.project AND o.session = this.session AND o.at {beyond}= this.at "
        f"AND [o.at, o.position, o.id] {beyond} [this.at, this.position, this.id] AND {_KNOWN} "
        f"WITH o ORDER BY o.at{order}, o.position{order}, o.id{order} LIMIT $count RETURN properties(o) }} AS found",
        ids=list(ids),
        count=count,
    )
    return {row["id"]: row["found"][:: -1 if order else 1] for row in rows}
