"""The stretches of sessions in which fixes are looked for, and the fixes of an error."""

from collections.abc import Sequence

from ....extractors.loops.signatures import same_error
from ....schema.times import SECOND
from ...database import Graph, Row
from ..view import View

# An error that took longer than this to go was not fixed by one thing.
_LONGEST_FIX = 2 * 3_600 * SECOND
_MOST_CANDIDATES = 200
_IN_STRETCH = "o.project = $project AND o.session = row[0] AND o.at >= row[1] - $longest AND o.at <= row[2]"
_STRETCHES = f"""
UNWIND $rows AS row
WITH row, COLLECT {{ MATCH (o:Observation) WHERE {_IN_STRETCH} AND o.failed RETURN min(o.at) }}[0] AS first_failure
WHERE first_failure IS NOT NULL
RETURN COLLECT {{
  MATCH (o:Observation) WHERE {_IN_STRETCH} AND o.at >= first_failure
  RETURN o {{.id, .role, .author, .tool, .command, .files, .failed, .at,
    text: CASE o.role WHEN 'TOOL' THEN o.text ELSE '' END}}
  ORDER BY o.at, o.position
}} AS observations
"""
_FIXES = """
MATCH (x:Fix) WHERE x.project = $project AND x.recorded_at <= $k AND x.at < $before
  AND ($signature IS NULL OR any(line IN x.signature WHERE line IN $signature))
WITH x ORDER BY x.at DESC LIMIT $most
MATCH (x)-[:FIXES]->(failure)
RETURN x {.id, .signature, .at, failure: properties(failure),
  remark: COLLECT { MATCH (o:Observation {id: x.remark}) RETURN o.text }[0],
  changes: COLLECT { MATCH (x)-[:CHANGED]->(o) RETURN properties(o) ORDER BY o.at, o.position }
} AS fix
"""


def stretches(graph: Graph, project: str, spans: Sequence[tuple[str, int, int]]) -> list[list[Row]]:
    """For each session and span of time with a failure shortly before or in it: all from that failure on."""
    rows = graph.read(_STRETCHES, project=project, rows=[list(span) for span in spans], longest=_LONGEST_FIX)
    return [row["observations"] for row in rows]


def list_fixes(view: View, signature: list[str] | None, first: int) -> list[Row]:
    """The closest first, and of those the newest."""
    most = first if signature is None else _MOST_CANDIDATES
    fixes = [row["fix"] for row in view.read(_FIXES, signature=signature, most=most, before=view.happened_before)]
    if signature is not None:
        fixes = [fix for fix in fixes if same_error(fix["signature"], signature)]
    return sorted(fixes, key=lambda fix: (-len(set(fix["signature"]) & set(signature or ())), -fix["at"]))[:first]
