"""Stored summaries: folds of related old sessions, and the abstracts that a language model wrote."""

from collections.abc import Sequence

from ....extractors.summaries.folds import fold_of, related_groups
from ....schema.ids import derived_id
from ...queries.view import View
from ...records.write import Write
from ...store.database import Row
from ..episodes import Episode, episodes

_SUMMARISED_AT_ONCE = 50

_SESSIONS = """
MATCH (s:Session) WHERE s.project = $project AND s.started_at IS NOT NULL
RETURN s.key AS key, s.last_at < $old AND NOT EXISTS { (s)-[:HAS]->({awaits_reading: true}) } AS old,
  [(fold:Summary {kind: 'FOLD'})-[:SUMMARISES]->(s) | fold.recorded_to = $OPEN] AS folds,
  EXISTS { (:Summary {kind: 'SESSION', last_at: s.last_at})-[:SUMMARISES]->(s) } AS written
ORDER BY s.started_at, s.id
"""
_STORE = """
WITH row WHERE NOT EXISTS { (:Summary {id: row.summary.id}) } AND NOT EXISTS {
  MATCH (:Summary {kind: 'FOLD', recorded_to: $OPEN})-[:SUMMARISES]->(s:Session)
  WHERE row.summary.kind = 'FOLD' AND s.project = $project AND s.key IN row.summary.sessions }
CREATE (summary:Summary {project: $project, run: $run, recorded_from: $now, recorded_to: $OPEN})
SET summary += row.summary
WITH summary, row
CALL (summary) {
  UNWIND summary.sessions AS key MATCH (s:Session {project: $project, key: key}) CREATE (summary)-[:SUMMARISES]->(s)
}
CALL (summary, row) { UNWIND row.quotes AS id MATCH (o:Observation {id: id}) CREATE (summary)-[:QUOTES]->(o) }
RETURN summary.id AS id
"""


def episodes_by_key(view: View, keys: Sequence[str]) -> dict[str, Episode]:
    found: dict[tuple[str, str], Episode] = {}
    for start in range(0, len(keys), _SUMMARISED_AT_ONCE):
        found |= episodes(view, [(view.project, key) for key in keys[start : start + _SUMMARISED_AT_ONCE]])
    return {key: episode for (_, key), episode in found.items()}


def new_folds(view: View, older_than: int, redo: bool) -> list[Row]:
    """Without `redo`, none for the sessions of a fold that was undone. One that was forgotten stays away."""
    sessions = view.read(_SESSIONS, old=older_than)
    keys = [row["key"] for row in sessions if row["old"] and not (any(row["folds"]) if redo else row["folds"])]
    found = episodes_by_key(view, keys)
    groups = related_groups([row["key"] for row in sessions], {key: each.digest for key, each in found.items()})
    earlier = {row["key"]: len(row["folds"]) for row in sessions}
    rows = [_fold_row([found[key] for key in group], earlier[group[0]]) for group in groups]
    ids = [row["summary"]["id"] for row in rows]
    buried = {row["id"] for row in view.read("MATCH (t:Tombstone) WHERE t.id IN $ids RETURN t.id AS id", ids=ids)}
    return [row for row in rows if row["summary"]["id"] not in buried]


def unwritten(view: View, ended_before: int) -> list[str]:
    """The keys of the sessions that have no abstract by a language model, newest first."""
    return [row["key"] for row in view.read(_SESSIONS, old=ended_before)[::-1] if row["old"] and not row["written"]]


def summary_row(kind: str, edition: int, group: Sequence[Episode], text: str, quotes: Sequence[str] = ()) -> Row:
    """`edition` tells it from earlier summaries of the same sessions."""
    keys = [each.session["key"] for each in group]
    summary = {
        "id": derived_id("sum", kind, str(edition), *(each.session["id"] for each in group)),
        "kind": kind,
        "text": text,
        "sessions": keys,
        "turns": sum(each.turns for each in group),
        "started_at": min(each.digest.started_at for each in group),
        "last_at": max(each.digest.last_at for each in group),
    }
    return {"summary": summary, "quotes": sorted(set(quotes))}


def _fold_row(group: Sequence[Episode], edition: int) -> Row:
    fold = fold_of([each.digest for each in group])
    return summary_row("FOLD", edition, group, fold.text, [line.source for line in fold.quoted])


def store_summaries(write: Write, run: str, rows: Sequence[Row]) -> int:
    return len(write.each(rows, _STORE, run=run))


def close_summaries(write: Write, run: str) -> None:
    write.run("MATCH (s:Summary {project: $project, run: $run, recorded_to: $OPEN}) SET s.recorded_to = $now", run=run)
