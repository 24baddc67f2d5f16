"""The stretches of sessions in which fixes are looked for, and the fixes of an error."""

from collections.abc import Mapping, Sequence

from ....extractors.loops.moves import check_of
from ....extractors.loops.signatures import same_error
from ....schema.times import OPEN, SECOND
from ...queries.paging import Page, counting, page, resume
from ...queries.view import View
from ...store.database import Graph, Row

# An error that took longer than this to go was not fixed by one thing.
_LONGEST_FIX = 2 * 3_600 * SECOND
_MOST_CANDIDATES = 200
_IN_SPAN = "MATCH (o:Observation) WHERE o.project = $project AND o.session = row[0] AND row[1] <= o.at <= row[2]"
_UNFIXED = f"""
UNWIND $rows AS row {_IN_SPAN} AND o.failed AND o.command IS NOT NULL AND NOT EXISTS {{ (o)<-[:FIXES]-() }}
RETURN o.session AS session, o.command AS command, o.at AS at
"""
_STRETCHES = f"""
UNWIND $rows AS row
RETURN COLLECT {{
  {_IN_SPAN} RETURN o {{.id, .role, .author, .tool, .command, .files, .failed, .at,
    text: CASE o.role WHEN 'TOOL' THEN o.text ELSE '' END}} AS observation ORDER BY o.at, o.position
}} AS observations
"""
_KNOWN = "MATCH (x:Fix) WHERE x.project = $project AND x.recorded_at <= $k AND x.at < $before"
_FIXES = """
  AND [x.at, x.id] < $last AND ($signature IS NULL OR any(line IN x.signature WHERE line IN $signature))
WITH x ORDER BY x.at DESC, x.id DESC LIMIT $most
MATCH (x)-[:FIXES]->(failure)
RETURN x {.id, .signature, .at, failure: properties(failure),
  remark: COLLECT { MATCH (o:Observation {id: x.remark}) RETURN o.text }[0],
  changes: COLLECT { MATCH (x)-[:CHANGED]->(o) RETURN properties(o) ORDER BY o.at, o.position }
} AS fix
"""


def stretches(graph: Graph, project: str, passes: Mapping[str, Sequence[tuple[int, str]]]) -> list[list[Row]]:
    """`passes` has each session's times and commands. Where one had failed shortly before: all from there on."""
    spans = [[session, min(each)[0] - _LONGEST_FIX, max(each)[0]] for session, each in passes.items()]
    failures = graph.read(_UNFIXED, project=project, rows=spans)
    wanted = []
    for session in {failure["session"] for failure in failures}:
        checks = {check_of(command) for _, command in passes[session]}
        if times := [row["at"] for row in failures if row["session"] == session and check_of(row["command"]) in checks]:
            wanted.append([session, min(times), max(passes[session])[0]])
    return [row["observations"] for row in graph.read(_STRETCHES, project=project, rows=wanted)] if wanted else []


def list_fixes(view: View, signature: list[str] | None, first: int) -> list[Row]:
    """The closest first, and of those the newest."""
    most = first if signature is None else _MOST_CANDIDATES
    fixes = [row["fix"] for row in view.read(_KNOWN + _FIXES, signature=signature, last=[OPEN, ""], most=most)]
    if signature is not None:
        fixes = [fix for fix in fixes if same_error(fix["signature"], signature)]
    return sorted(fixes, key=lambda fix: (-len(set(fix["signature"]) & set(signature or ())), -fix["at"]))[:first]


def page_of_fixes(view: View, first: int, after: str | None) -> Page[Row]:
    """Newest first."""
    view, last = resume(view, first, after, [OPEN, ""])
    fixes = view.column(_KNOWN + _FIXES, signature=None, last=last, most=first + 1)
    fixes.sort(key=lambda fix: (fix["at"], fix["id"]), reverse=True)
    return page(view, fixes, first, lambda fix: [fix["at"], fix["id"]], counting(view, _KNOWN))
