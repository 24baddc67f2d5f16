"""Reading goals, their steps, and checkpoints."""

from collections.abc import Callable, Sequence

from ....extractors.loops.moves import is_edit
from ....schema.times import OPEN
from ....schema.work.loop import position_after
from ...queries.paging import counting
from ...queries.stops import stops
from ...queries.view import View, shown_project
from ...records.write import MissingTarget
from ...store.database import Row
from .tasks import Run

_CHOICES = 8
_MOST_FILES = 12
_RECENT_CALLS = 200
_STEPS = """COLLECT {
  MATCH (s:Step {goal: g.id}) WHERE s.recorded_at <= $k AND s.at < $before RETURN properties(s) ORDER BY s.number
}"""
_GOALS_WANTED = """
MATCH (g:Goal) WHERE g.project = $project AND g.recorded_at <= $k AND g.at < $before
  AND [g.at, g.id] < $last AND ($id IS NULL OR g.id = $id)
WITH g, coalesce(COLLECT {
  MATCH (s:Step {goal: g.id}) WHERE s.recorded_at <= $k AND s.at < $before RETURN s.status ORDER BY s.number DESC
}[0], 'ACTIVE') AS status
WHERE status IN $statuses
"""
_GOALS = f"{_GOALS_WANTED} WITH g ORDER BY g.at DESC, g.id DESC LIMIT $most RETURN g {{.*, steps: {_STEPS}}} AS goal"
_CHECKPOINTS_WANTED = """
MATCH (c:Checkpoint) WHERE c.project = $project AND c.at < $before AND c.recorded_at <= $k
  AND ($goal IS NULL OR c.goal = $goal)
"""
# An automatic checkpoint points into its session instead of copying from it, so what is forgotten there is gone here.
_CHECKPOINTS = f"""
{_CHECKPOINTS_WANTED} AND [c.at, c.id] < $last AND ($causes IS NULL OR c.cause IN $causes)
WITH c ORDER BY c.at DESC, c.id DESC LIMIT $most
RETURN c {{.*, calls: COLLECT {{
  MATCH (o:Observation) WHERE c.summary IS NULL AND o.project = $project AND o.session = c.session
    AND o.at <= c.at AND o.recorded_at <= $k AND o.recorded_to > $k AND o.files IS NOT NULL
  WITH o ORDER BY o.at DESC, o.position DESC LIMIT {_RECENT_CALLS} RETURN o {{.tool, .files, .failed}}
}}}} AS checkpoint
"""


def list_goals(
    view: View, statuses: Sequence[str], last: Sequence[object], most: int, goal_id: str | None = None
) -> list[Row]:
    """Newest first, from before `last`, which is a time and an id. Each has its `steps`, and its `status` then."""
    goals = view.column(_GOALS, statuses=list(statuses), last=list(last), most=most, id=goal_id)
    return [goal | {"status": position_after(goal["steps"])["status"]} for goal in goals]


def goal_count(view: View, statuses: Sequence[str]) -> Callable[[], int]:
    return counting(view, _GOALS_WANTED, statuses=list(statuses), last=[OPEN, ""], id=None)


def checkpoint_count(view: View, goal_id: str | None) -> Callable[[], int]:
    return counting(view, _CHECKPOINTS_WANTED, goal=goal_id)


def goal_not_found(run: Run, project: str, goal_id: str) -> MissingTarget:
    rows = run(
        "MATCH (g:Goal) WHERE g.project = $project AND g.recorded_at > 0 AND NOT g.status IN ['DONE', 'ABORTED'] "
        "RETURN g.id AS id, left(g.title, 40) AS title ORDER BY g.at DESC LIMIT $most",
        most=_CHOICES,
    )
    choices = "; ".join(f"{row['id']} ({row['title']})" for row in rows)
    advice = f"Unfinished goals: {choices}." if rows else "It has no unfinished goal."
    return MissingTarget(f"The goal {goal_id!r} was not found in project {shown_project(project)!r}. {advice}", goal_id)


def list_checkpoints(
    view: View, last: Sequence[object], most: int, goal_id: str | None = None, causes: Sequence[str] | None = None
) -> list[Row]:
    """Newest first. An automatic one is given the last words of its session, and the files changed in it."""
    checkpoints = view.column(_CHECKPOINTS, last=list(last), most=most, goal=goal_id, causes=causes)
    automatic = [each for each in checkpoints if each.get("summary") is None and each.get("session")]
    moments = [(each["session"], each["at"]) for each in automatic]
    for each, stop in zip(automatic, stops(view, moments) if moments else (), strict=True):
        each |= {name: stop[name] and stop[name]["text"] for name in ("asked", "answered")}
    for each in checkpoints:
        edits = [call for call in each.pop("calls") if is_edit(call["tool"] or "") and not call["failed"]]
        edited = [file for call in edits for file in call["files"]]
        each["files"] = each.get("files") or list(dict.fromkeys(edited))[:_MOST_FILES]
    return checkpoints
