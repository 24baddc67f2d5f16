"""Records a step of a goal's loop, or a change of its status, and a checkpoint for each iteration that ends."""

from collections.abc import Sequence

from ....extractors.loops.recorded import iteration_summary, step_of, warning_for
from ....schema.events import Event
from ....schema.ids import derived_id
from ....schema.work.loop import Cause, Phase, advance, ends_iteration
from ...records.write import Write
from ...store.database import Row
from ..queries.goals import goal_not_found

RECORD_LABEL = "Step"

_LOAD = """
MATCH (g:Goal {id: $id}) WHERE g.project = $project
RETURN properties(g) AS goal, COLLECT { MATCH (s:Step {goal: g.id}) RETURN properties(s) ORDER BY s.number } AS steps
"""
_CREATE = """
MATCH (g:Goal {id: $step.goal}) SET g.status = $step.status
CREATE (g)-[:HAS]->(s:Step {project: $project, recorded_at: $now}) SET s += $step
WITH g UNWIND $checkpoints AS row
CREATE (g)-[:HAS]->(c:Checkpoint {project: $project, recorded_at: $now}) SET c += row
"""


def apply(write: Write, events: Sequence[Event]) -> None:
    for event in events:
        found = write.run(_LOAD, id=event.body["goal"])
        if not found:
            raise goal_not_found(write.run, write.project, event.body["goal"])
        goal, steps = found[0]["goal"], found[0]["steps"]
        step = advance(goal, steps, step_of(event), event.body.get("reviewer", False))
        step["warning"] = warning_for([*steps, step])
        ended = (
            [*steps, step] if step["phase"] == Phase.VERIFY else steps if ends_iteration(steps, step["phase"]) else []
        )
        write.run(_CREATE, step=step, checkpoints=[_checkpoint(goal, ended)] if ended else [])


def _checkpoint(goal: Row, steps: Sequence[Row]) -> Row:
    last = steps[-1]
    return {
        "id": derived_id("chk", last["id"]),
        "cause": Cause.ITERATION,
        "summary": iteration_summary(steps),
        "iteration": last["iteration"],
        "goal": goal["id"],
        "task": goal.get("task"),
        **{name: last.get(name) for name in ("at", "by", "session", "host", "next")},
    }
