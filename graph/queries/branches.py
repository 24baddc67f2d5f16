"""Where the branches stand that observations were said on. A fact's versions say so themselves."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...schema.branches import is_in_force, label, line_of, note_of
from ..store.database import Row
from .view import View

OUTCOMES = """
MATCH (b:BranchOutcome) WHERE b.project IN $projects AND b.recorded_at <= $k RETURN properties(b) AS outcome
"""
# Cypher: what `standing` needs of the observation `o`.
STAMP = "o {.unlanded, .branch, .at, .machine, .project}"
_OF_EXCHANGES = f"""
RETURN id, COLLECT {{
  MATCH (:Exchange {{id: id}})-[held:HOLDS]->(o) WHERE held.recorded_at <= $k AND o.role <> 'TOOL'
  RETURN {STAMP} ORDER BY o.at DESC LIMIT 1
}} AS found
"""


def commit_in_force(message: str) -> str:
    """Cypher: `in_force` for a commit's observation. After a second renaming of its branch it errs towards false."""
    return f"""CASE WHEN {message}.unlanded IS NULL THEN true ELSE coalesce(head(COLLECT {{
      MATCH (fate:BranchOutcome {{branch: {message}.branch, project: {message}.project}})
      WHERE fate.recorded_at <= $k AND fate.at <= $v AND fate.through >= {message}.at
      RETURN fate.state = 'LANDED' OR fate.into IS NOT NULL AND (fate.into = $on_branch OR EXISTS {{
        MATCH (heir:BranchOutcome {{project: fate.project, branch: fate.into, state: 'LANDED'}})
        WHERE heir.recorded_at <= $k AND heir.at <= $v AND heir.through > fate.through
      }}) ORDER BY fate.through, fate.found_at DESC
    }}), {message}.branch = $on_branch) END"""


def standing(view: View, observations: Sequence[Mapping[str, Any]]) -> list[Row]:
    """The `label` of each. It costs a read only if one was said off the main line."""
    outcomes = view.column(OUTCOMES) if any(each.get("unlanded") for each in observations) else []
    lines = (line_of(said, [each for each in outcomes if each["project"] == said["project"]]) for said in observations)
    return [label([line.name], line.state_at(view.valid_at)) if line else {} for line in lines]


def standing_of_stamps(view: View, stamps: Sequence[tuple[str, str, int, str | None]]) -> dict[Any, Row]:
    """For a batch loader: by project, branch, time and machine."""
    said = [dict(zip(("project", "branch", "at", "machine"), each, strict=True)) for each in stamps]
    return dict(zip(stamps, standing(view, [each | {"unlanded": True} for each in said]), strict=True))


def notes_of(labels: Sequence[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(note_of, labels))))


def standing_of_exchanges(view: View, ids: Sequence[str]) -> dict[str, Row]:
    """That of each one's last turn."""
    ends = view.by_id(sorted(set(ids)), _OF_EXCHANGES) if ids else {}
    last = {exchange: found[0] for exchange, found in ends.items() if found}
    return dict(zip(last, standing(view, list(last.values())), strict=True))


def not_in_force(view: View, exchange_ids: Sequence[str]) -> set[str]:
    """Those that ended on another branch than the reader's, which has not landed."""
    labels = standing_of_exchanges(view, exchange_ids)
    return {exchange for exchange, where in labels.items() if not is_in_force(where, view.branch)}
