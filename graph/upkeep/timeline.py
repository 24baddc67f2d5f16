"""A project's sessions through time, all of them or those that touched one file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...extractors.entities.code_names import path_name
from ...extractors.summaries.calls import Turn, commit_subject
from ...extractors.summaries.salience import telling_terms
from ...extractors.summaries.wording import shortened
from ...schema.errors import BadInput
from ...schema.limits import ROWS_PER_PAGE
from ...schema.names import entity_key
from ..queries.observations import list_sessions
from ..queries.paging import Page
from ..queries.view import View, believed
from ..store.database import Row
from .episodes import HAPPENED, episodes

# A session that went on after it was folded has its own entry again.
_FOLDS = f"""
MATCH (fold:Summary {{project: $project, kind: 'FOLD'}}) WHERE {believed("fold")} AND fold.last_at < $before
  AND any(key IN fold.sessions WHERE key IN $keys)
RETURN properties(fold) AS fold, COLLECT {{
  MATCH (fold)-[:SUMMARISES]->(s:Session)
  WHERE NOT EXISTS {{ MATCH (s)-[:HAS]->(o:Observation) WHERE fold.recorded_from < o.recorded_at <= $k }}
  RETURN s.key ORDER BY s.started_at, s.id
}} AS keys
"""
_TOUCHES = f"""
MATCH (e:Entity) WHERE e.project = $project AND e.key IS NOT NULL AND (e.key = $key OR e.key ENDS WITH '/' + $key)
MATCH (o:Observation)-[:MENTIONS]->(e) WHERE {HAPPENED} AND (o.files IS NOT NULL OR o.role <> 'TOOL')
WITH DISTINCT o ORDER BY o.at DESC, o.position DESC LIMIT $most
RETURN [o.id, o.role, CASE WHEN o.role = 'TOOL' AND o.session IS NOT NULL THEN '' ELSE left(o.text, 4000) END,
        o.at, o.session, o.tool, null, o.files, o.failed] AS turn
"""
_AROUND = f"""
RETURN COLLECT {{
  MATCH (o:Observation) WHERE o.project = $project AND o.session = $session AND o.at >= $at AND {HAPPENED}
  AND o.command CONTAINS 'git commit' AND NOT coalesce(o.failed, false) RETURN o.command ORDER BY o.at LIMIT 1
}} AS commits, COLLECT {{
  MATCH (o:Observation) WHERE o.project = $project AND o.session = $session AND o.at <= $at AND {HAPPENED}
  AND o.role = 'USER' RETURN left(o.text, 1000) ORDER BY o.at DESC LIMIT 5
}} AS prompts
"""
_MOST_TOUCHES = 5_000
_ACCOUNT_CHARS = 200
_LEAST_TERMS = 2


@dataclass(frozen=True)
class Visit:
    """One session's dealings with a file or, outside sessions, one observation's, such as a commit."""

    session: str | None
    turns: Sequence[Turn]
    changes: int


def timeline(view: View, first: int, after: str | None, folded: bool) -> Page[Row]:
    """Newest first. A fold takes the place of its last session, and its other sessions are left out."""
    found = list_sessions(view, first, after)
    view, keys = found.view, [row["key"] for row in found.rows]
    folds = view.read(_FOLDS, keys=keys) if folded else []
    fold_of = {key: row for row in folds for key in row["keys"]}
    summarised = episodes(view, [(view.project, key) for key in keys if key not in fold_of])
    entries = []
    for key in keys:
        if key in fold_of and key == fold_of[key]["keys"][-1]:
            entries.append(fold_of[key]["fold"])
        elif episode := summarised.get((view.project, key)):
            times = {"started_at": episode.digest.started_at, "last_at": episode.digest.last_at}
            entries.append({"id": episode.session["id"], "text": episode.abstract, "sessions": [key]} | times)
    return replace(found, rows=entries, total=lambda: _count_entries(view, folded))


def _count_entries(view: View, folded: bool) -> int:
    """Whether a session has an entry shows only once it is summarised."""
    found = timeline(view, ROWS_PER_PAGE, None, folded)
    total = len(found.rows)
    while found.has_next:
        found = timeline(view, ROWS_PER_PAGE, found.end_cursor, folded)
        total += len(found.rows)
    return total


def visits(view: View, path: str) -> list[Visit]:
    """Newest first. The path may be only the end of the file's."""
    key = entity_key(path_name(path))
    if not key:
        raise BadInput("The file's path is empty.")
    rows: list[Row] = view.read(_TOUCHES, key=key, most=_MOST_TOUCHES)
    grouped: dict[tuple[str | None, str | None], list[Turn]] = {}
    for turn in (Turn(*row["turn"]) for row in rows):
        grouped.setdefault((turn.session, None if turn.session else turn.id), []).append(turn)

    def changes(turn: Turn) -> bool:
        return any(f"/{entity_key(path_name(file))}".endswith(f"/{key}") for file in turn.changed_files)

    return [Visit(session, turns[::-1], sum(map(changes, turns))) for (session, _), turns in grouped.items()]


def account_of(view: View, visit: Visit) -> str:
    """What the visit was for: the commit that followed its last change, or else the request that led to it."""
    if visit.session is None:
        return shortened(visit.turns[0].text.strip().partition("\n")[0], _ACCOUNT_CHARS)
    last = next((turn for turn in reversed(visit.turns) if turn.changed_files), visit.turns[-1])
    near = view.read(_AROUND, session=visit.session, at=last.at)[0]
    commits = (commit_subject(Turn("", "TOOL", "", 0, command=command)) for command in near["commits"] if visit.changes)
    requests = (text for text in near["prompts"] if len(telling_terms(text)) >= _LEAST_TERMS)
    return shortened(next(filter(None, commits), None) or next(requests, ""), _ACCOUNT_CHARS)
