"""Copying the graph's current facts and recent observations into the fallback, while the graph is up."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass

from ...schema.settings import Outages
from ...schema.times import OPEN, SECOND
from ..outbox.append import now
from ..outbox.store import AMONG, as_json
from ..queries.branches import standing
from ..queries.view import View
from ..store.backend import Backend
from ..store.database import Row
from ..store.fallback_file import Doc, Fallback, encode, put, set_cursor
from .library import REVISITING

# Gives a small JSON value with a project's open work. It is taken again whenever the project has changed,
# and dropped when anything in it is forgotten.
Snapshot = Callable[[View], Row]

_OBSERVATION_CHARS = 16_000
# Some changes leave no trace that an index could find, such as an observation that was replaced.
_RELOAD_AFTER = 3_600 * SECOND

_PROJECTS = """
MATCH (clock:Clock {id: 'clock'})
RETURN clock.at AS at, COLLECT {
  MATCH (p:Project) WHERE $names IS NULL OR p.name IN $names
  RETURN [p.name, [coalesce(p.changed_at, p.recorded_at, 1), coalesce(p.placed_at, 0),
    coalesce(p.branches_changed_at, 0)]]
} AS projects
"""
_OLDEST = "SELECT at FROM docs WHERE queued = 0 AND is_fact = 0 AND is_tool = ? ORDER BY at DESC LIMIT 1 OFFSET ?"
_FACTS = """
MATCH (f:Fact) WHERE f.project = $project AND f.changed_at > $since
  AND ($since > 0 OR f.recorded_to = $OPEN AND f.valid_to > $v)
WITH f ORDER BY f.said_at DESC LIMIT $most
RETURN properties(f) AS fact, [(f)-[:STATED_BY]->(a) | [a.id, a.start_stated]] AS statements,
  [(f)-[:EVIDENCE]->(o) | o.id] AS evidence
"""
_OBSERVATIONS = f"""
MATCH (o:Observation) USING INDEX o:Observation(project, recorded_at)
WHERE o.project = $project AND o.recorded_at > $since AND o.recorded_to = $OPEN
  AND (o.role = 'TOOL') = $is_tool AND o.at >= $oldest
WITH o ORDER BY o.at DESC LIMIT $most
RETURN o {{.*, text: left(o.text, {_OBSERVATION_CHARS})}} AS observation,
  [(o)<-[:SAID_IN]-(a) | [a.id, a.span, coalesce(a.object, a.value), a.host]] AS statements,
  [(o)<-[:HAS|HOLDS]-(holder) | [holder.id, holder.kind]] AS holders,
  [(o)<-[:HOLDS]-()-[:REVISITS]->(earlier) | earlier.id] AS revisits,
  [(o)<-[:HOLDS]-()<-[:REVISITS]-(later) | [later.id, later.at]] AS later
"""


@dataclass(frozen=True)
class Changes:
    """With `whole`, they stand for everything that the project has."""

    whole: bool
    docs: list[Doc]
    closed_versions: list[str]
    snapshot: Row


def refresh(backend: Backend, settings: Outages, snapshot: Snapshot) -> bool:
    """False if it was overtaken by a forget or an outage, and must be done again."""
    fallback = backend.fallback
    generation = fallback.generation
    known = {name: (through, at) for name, through, at in fallback.select("SELECT * FROM projects")}
    names = None if backend.graph.address.managed else [*known, *fallback.wanted.copy()]
    state = backend.graph.read(_PROJECTS, names=names)[0]
    changed_at = dict(state["projects"])
    # A project that is gone may have been merged into any of the others.
    gone = [name for name in known if name not in changed_at]
    for name, (changed, *rewritten_at) in changed_at.items():
        since, loaded_at = known.get(name, (0, 0))
        if gone or changed > since:
            view = View(backend.graph, name, (name,), now(), state["at"])
            afresh = gone or max(rewritten_at) > since or loaded_at < now() - _RELOAD_AFTER
            changes = _fetch(fallback, view, 0 if afresh else since, settings, snapshot)
            with fallback.open() as sql:
                if fallback.generation != generation:
                    return False
                _store(sql, view, changes, loaded_at)
                _evict(sql, settings)
    with fallback.open() as sql:
        if fallback.generation != generation:
            return False
        for table, column in (("docs", "project"), ("snapshots", "project"), ("projects", "name")):
            sql.execute(f"DELETE FROM {table} WHERE {column} {AMONG}", (as_json(gone),))
        _drop_queued(sql)
        set_cursor(sql, "through", state["at"])
    return True


def _fetch(fallback: Fallback, view: View, since: int, settings: Outages, snapshot: Snapshot) -> Changes:
    facts = view.read(_FACTS, since=since, most=settings.fallback_facts)
    if since and len(facts) == settings.fallback_facts:
        return _fetch(fallback, view, 0, settings, snapshot)
    docs, closed, most = list[Doc](), [], settings.fallback_observations
    for is_tool in (False, True):
        # Whatever is older than a full fallback's oldest would be evicted at once.
        (oldest,) = next(iter(fallback.select(_OLDEST, is_tool, most - 1)), [-OPEN])
        found = view.read(_OBSERVATIONS, since=since, is_tool=is_tool, oldest=oldest, most=most)
        docs += map(_observation, found, standing(view, [row["observation"] for row in found]))
    for row in facts:
        if row["fact"]["recorded_to"] == OPEN and row["fact"]["valid_to"] > view.valid_at:
            docs.append(_fact(row["fact"], dict(row["statements"]), row["evidence"]))
        else:
            closed.append(row["fact"]["version_id"])
    return Changes(not since, docs, closed, snapshot(view))


def _observation(found: Row, branch_label: Row) -> Doc:
    exchange, kind = next((holder for holder in found["holders"] if holder[1]), (None, None))
    row = (
        found["observation"]
        | branch_label
        | {
            "exchange": exchange,
            "exchange_kind": kind,
            # Whichever of two exchanges is copied last knows of their link.
            "later": found["later"],
            "states": [statement for statement, *_ in found["statements"]],
            # That a file or a dependency has changed since does not take back what a commit says.
            "stated": [statement for *statement, host in found["statements"] if host != "git"],
        }
    )
    links = [*(holder for holder, _ in found["holders"]), *(REVISITING + each for each in found["revisits"])]
    return Doc.of(row, other_ids=links)


def _fact(row: Row, start_stated_by_assertion: dict[str, bool], evidence: list[str]) -> Doc:
    row |= {"evidence": evidence, "start_stated": start_stated_by_assertion.get(row["lead"], True)}
    return Doc.of(row, start_stated_by_assertion, [*evidence, row.get("subject_id"), row.get("object_id")])


def _store(sql: sqlite3.Connection, view: View, changes: Changes, loaded_at: int) -> None:
    _drop_queued(sql)
    if changes.whole:
        sql.execute("DELETE FROM docs WHERE project = ?", (view.project,))
    sql.execute(f"DELETE FROM docs WHERE version {AMONG}", (as_json(changes.closed_versions),))
    for doc in changes.docs:
        put(sql, doc, queued=False)
    sql.execute("INSERT OR REPLACE INTO snapshots VALUES (?, 'work', ?)", (view.project, encode(changes.snapshot)))
    sql.execute(
        "INSERT OR REPLACE INTO projects VALUES (?, ?, ?)",
        (view.project, view.known_at, now() if changes.whole else loaded_at),
    )


def _drop_queued(sql: sqlite3.Connection) -> None:
    """The next outage takes in again whatever is queued then."""
    sql.execute("DELETE FROM docs WHERE queued = 1")
    sql.execute("DELETE FROM cursors WHERE name <> 'through'")


def _evict(sql: sqlite3.Connection, settings: Outages) -> None:
    """Tool calls are counted apart, or a few sessions' worth of them would push out all that was said."""
    observations = settings.fallback_observations
    for group in ((True, False, settings.fallback_facts), (False, False, observations), (False, True, observations)):
        sql.execute(
            "DELETE FROM docs WHERE number IN (SELECT number FROM docs "
            "WHERE queued = 0 AND is_fact = ? AND is_tool = ? ORDER BY at DESC LIMIT -1 OFFSET ?)",
            group,
        )
