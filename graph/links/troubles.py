"""The errors in a file's past: those whose lines name it, and those that an edit of it made go away."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from ...extractors.exchanges.words import has_terminal_output
from ...extractors.loops.signatures import error_lines
from ...schema.files import path_and_name
from ...schema.kinds import Role
from ...schema.rows import ExchangeRow, ObservationRow
from ..queries.spellings import file_name
from ..queries.view import View
from .changes import MENTIONED

_MOST_READ = 200
_KNOWN_FIX = "fix.recorded_at <= $k AND fix.at < $before"
_TROUBLES = f"""
UNWIND $given.ids AS id MATCH (:Entity {{id: id}})<-[m:MENTIONS]-(o) WHERE {MENTIONED}
UNWIND [(o)<-[:CHANGED]-(fix)-[:FIXES]->(failure) WHERE o.files IS NOT NULL AND {_KNOWN_FIX} | failure]
  + CASE WHEN o.role = 'USER' OR o.failed AND o.command IS NOT NULL THEN [o] ELSE [] END AS failure
WITH DISTINCT failure WHERE failure.recorded_to > $k ORDER BY failure.at DESC, failure.id LIMIT {_MOST_READ}
MATCH (x:Exchange)-[held:HOLDS]->(failure) WHERE held.recorded_at <= $k
RETURN properties(x) AS exchange, properties(failure) AS failure,
  [(failure)<-[:FIXES]-(fix)-[:CHANGED]->(edit) WHERE {_KNOWN_FIX} | edit {{.files, .symbols, at: fix.at}}] AS fixes
ORDER BY failure.at, failure.id
"""
_FIXED_AT = f"MATCH (:Observation {{id: id}})<-[:FIXES]-(fix) WHERE {_KNOWN_FIX} RETURN id, min(fix.at) AS found"


class Trouble(NamedTuple):
    # A failed command, or a prompt with an error pasted into it.
    failure: ObservationRow
    lines: list[str]
    fixed_at: int | None


def troubles_of(
    view: View, entity_ids: Sequence[str], paths: Collection[str], symbol: str | None
) -> Iterator[tuple[ExchangeRow, Trouble]]:
    """Oldest first. `paths` are entities' keys. With a `symbol`, only that counts."""
    names = [symbol.casefold()] if symbol else list(map(file_name, paths))
    for row in view.read(_TROUBLES, given={"ids": list(entity_ids)}):
        failure, fixes = row["failure"], row["fixes"]
        if failure["role"] == Role.USER and not has_terminal_output(failure["text"]):
            continue
        lines = error_lines(failure["text"])
        if symbol:
            is_its_fix = any(path_and_name(each)[1] == symbol for fix in fixes for each in fix["symbols"] or ())
        else:
            is_its_fix = any(each.casefold() in paths for fix in fixes for each in fix["files"] or ())
        if lines and (is_its_fix or any(name in line.casefold() for line in lines for name in names)):
            yield row["exchange"], Trouble(failure, lines, min((fix["at"] for fix in fixes), default=None))


def as_troubles(view: View, failures: Sequence[ObservationRow]) -> list[Trouble]:
    fixed_at = view.by_id([each["id"] for each in failures], _FIXED_AT) if failures else {}
    return [Trouble(each, error_lines(each["text"]), fixed_at.get(each["id"])) for each in failures]
