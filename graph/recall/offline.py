"""Reading the fallback. It knows only the present, and matches only words."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, cast

from ...schema import branching, timeline
from ...schema.branches import BranchState, Line, is_abandoned, is_in_force, retired_on, retirements, stored_retirements
from ...schema.claims import object_identity
from ...schema.errors import GraphUnavailable
from ...schema.kinds import Lane, Role
from ...schema.rows import FactRow, ObservationRow
from ...schema.times import OPEN, SECOND
from ..fallback.library import PASSAGE, Copied
from ..fallback.queued import catch_up
from ..outbox.append import now
from ..outbox.store import AMONG, as_json
from ..queries.view import View
from ..store.backend import Backend
from ..store.database import Row
from .asking import AskingPrompts
from .hits import Hit, coverage, fold_facts_into_their_sources, sink_outdated, without_asking_prompts
from .query import Query, read_query
from .replies import is_aside
from .scope import RecallFilter

# The daemon takes in the rest of a long queue in the background.
_CATCH_UP_SECONDS = 0.1
_SPARE_HITS = 10
# Sessions have no index here, so a reply is looked for only so far.
_LONGEST_WAIT = 4 * 86_400 * SECOND

_SNAPSHOT = "SELECT value FROM snapshots WHERE project = ? AND name = 'work'"
_MATCHES = f"""
SELECT row, score FROM (
  SELECT number, -bm25(words) AS score FROM words CROSS JOIN docs ON number = words.rowid
  WHERE words MATCH ? AND project {AMONG} ORDER BY score DESC, at DESC LIMIT -1
) CROSS JOIN docs USING (number)
"""


def offline_view(backend: Backend, project: str, also: Sequence[str] = (), branch: str | None = None) -> View:
    projects = (project, *(name for name in also if name != project))
    return View(backend.graph, project, projects, now(), OPEN - 1, branch=branch)


def search(
    backend: Backend, view: View, text: str, limit: int, wanted: RecallFilter, asking: AskingPrompts | None = None
) -> list[Hit]:
    query = read_query(text, (), None)
    if not query.terms or not limit:
        return []
    hits: dict[str, Hit] = {}
    with _reader(backend, view) as reader:
        phrases = " OR ".join(f'"{term}"' for term in query.terms)
        best = None
        for stored, score in reader.sql.execute(_MATCHES, (phrases, as_json(view.projects))):
            row = json.loads(stored)
            if _passes(row, wanted) and (shown := reader.current(row, or_abandoned=True)):
                best = best or score
                hits.setdefault(shown["id"], _hit(reader, shown, score / best, query))
                if len(hits) >= limit + _SPARE_HITS:
                    break
        for hit in hits.values():
            if said := hit.observation:
                hit.set_beside(reader.turn_beside(said, later=False), reader.turn_beside(said, later=True))
    folded = fold_facts_into_their_sources(without_asking_prompts(list(hits.values()), asking))
    sink_outdated(folded)
    return sorted(folded, key=lambda hit: -hit.score)[:limit]


@contextmanager
def copied(backend: Backend, project: str, also: Sequence[str], branch: str | None) -> Iterator[Copied]:
    view = offline_view(backend, project, also, branch)
    with _reader(backend, view) as reader:
        yield Copied(reader.sql, view.projects, view.valid_at, branch, reader.current)


def snapshot_of(backend: Backend, project: str) -> Row:
    """What the mirror last kept of the project's open work. Empty if nothing."""
    with _reader(backend, offline_view(backend, project)) as reader:
        row = reader.sql.execute(_SNAPSHOT, (project,)).fetchone()
    return json.loads(row[0]) if row else {}


def current_facts(backend: Backend, view: View, limit: int) -> list[FactRow]:
    """Newest first."""
    found: dict[str, FactRow] = {}
    with _reader(backend, view) as reader:
        sql = f"SELECT row FROM docs WHERE project {AMONG} AND is_fact = 1 ORDER BY at DESC, number DESC"
        for (stored,) in reader.sql.execute(sql, (as_json(view.projects),)):
            if len(found) >= limit:
                break
            if row := reader.current(json.loads(stored)):
                found[row["id"]] = cast(FactRow, row)
    return list(found.values())


class _Reader:
    def __init__(self, sql: sqlite3.Connection, view: View) -> None:
        self.sql = sql
        self._view = view
        self._slots: dict[tuple[str, str], dict[str, Row]] = {}

    def current(self, row: Row, or_abandoned: bool = False) -> Row | None:
        """What to show for a stored row. Several statements of one fact all give the first."""
        if "version_id" not in row:
            return row if (row.get("expires_at") or OPEN) > self._view.valid_at else None
        if row["project"] in self._view.yielding and any(
            is_in_force(own, self._view.branch) for own in self._holding(self._view.project, row["slot"]).values()
        ):
            return None
        shown = self._holding(row["project"], row["slot"]).get(row["version_id"])
        return None if shown and is_abandoned(shown) and not or_abandoned else shown

    def named(self, record_id: str) -> list[Any]:
        rows = self.sql.execute("SELECT row FROM links JOIN docs ON doc = number WHERE id = ? AND own", (record_id,))
        return [json.loads(row) for (row,) in rows.fetchall()]

    def turn_beside(self, said: ObservationRow, later: bool) -> ObservationRow | None:
        """The turn after an agent's, or before a user's."""
        if said.get("session") is None or said["role"] != (Role.ASSISTANT if later else Role.USER):
            return None
        span = sorted((said["at"], said["at"] + (_LONGEST_WAIT if later else -_LONGEST_WAIT)))
        order, beyond = ("ASC", ">") if later else ("DESC", "<")
        place = "json_extract(row, '$.position')"
        rows = self.sql.execute(
            "SELECT row FROM docs WHERE project = ? AND is_fact = 0 AND at BETWEEN ? AND ? "
            f"AND json_extract(row, '$.session') = ? AND (at, {place}) {beyond} (?, ?) "
            f"ORDER BY at {order}, {place} {order}",
            (said["project"], *span, said["session"], said["at"], said.get("position", 0)),
        )
        with closing(rows):
            return next((turn for (stored,) in rows if not is_aside(turn := json.loads(stored))), None)

    def _holding(self, project: str, slot: str) -> dict[str, Row]:
        if (project, slot) not in self._slots:
            stored = self.sql.execute("SELECT row FROM docs WHERE project = ? AND slot = ?", (project, slot))
            rows = {row["version_id"]: row for row in (json.loads(each) for (each,) in stored.fetchall())}
            holding = self._slots[project, slot] = {}
            for version in branching.versions([_assertion(row) for row in rows.values()]):
                if version.start <= self._view.valid_at < version.end:
                    shown = rows[version.support[0].id] | {"valid_from": version.start, "valid_to": version.end}
                    shown |= stored_retirements([(*each, 0, OPEN) for each in version.retired_on])
                    if self._view.branch not in retired_on(shown, self._view.valid_at):
                        holding |= {each.id: shown for each in version.support}
        return self._slots[project, slot]


@contextmanager
def _reader(backend: Backend, view: View) -> Iterator[_Reader]:
    try:
        catch_up(backend, _CATCH_UP_SECONDS)
        with backend.fallback.open() as sql:
            yield _Reader(sql, view)
    except sqlite3.Error as error:
        raise GraphUnavailable(
            f"{backend.graph.problem}, and the fallback cannot be read ({error}). Try again shortly."
        ) from error


def _assertion(row: Row) -> timeline.Assertion:
    state = BranchState(row.get("branch_state") or BranchState.LANDED)
    names, until = row.get("unlanded_on"), OPEN if state == BranchState.OPEN else -OPEN
    return timeline.Assertion(
        row["version_id"],
        object_identity(row.get("object_key"), row.get("value")),
        row["valid_from"],
        row["valid_to"],
        position=row.get("position", 0),
        gaps=((row["ended_at"], OPEN),) if "ended_at" in row else (),
        line=Line(names[0], until, state) if names else None,
        ended_on=tuple((Line(name), start, end) for name, start, end, _, to in retirements(row) if to == OPEN),
        **{name: row[name] for name in ("negated", "exclusive", "start_stated", "said_at", "trust")},
    )


def _passes(row: Row, wanted: RecallFilter) -> bool:
    at = row["valid_from" if "version_id" in row else "at"]
    return (
        all(row.get(name) in allowed for name, allowed in wanted.choices.items())
        and (wanted.since is None or at >= wanted.since)
        and (wanted.until is None or at < wanted.until)
    )


def _hit(reader: _Reader, row: Row, score: float, query: Query) -> Hit:
    passages = PASSAGE.findall(row["text"]) or [row["text"]]
    text = max(passages, key=lambda each: coverage(each, query))
    hit = Hit(row["id"], text, {"text": score}, {Lane.TEXT})
    if "version_id" in row:
        hit.fact, hit.stated = cast(FactRow, row), not row.get("rule")
        hit.outdated = is_abandoned(row)
        hit.observation = next((found for source in row["evidence"] for found in reader.named(source)), None)
    else:
        hit.observation = cast(ObservationRow, row)
        hit.outdated = not all(any(map(reader.current, reader.named(each))) for each in row.get("states", ()))
    return hit
