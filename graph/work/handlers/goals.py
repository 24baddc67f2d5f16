"""Recording goals, the steps of their loops, checkpoints and fixes."""

from collections.abc import Sequence
from typing import Any

from ....extractors.loops.recorded import iteration_summary, step_of, warning_for
from ....schema import bodies
from ....schema.bodies import Events, EventWith
from ....schema.ids import derived_id
from ....schema.work.loop import Cause, Phase, advance, ends_iteration
from ...checks import picked
from ...records.write import Write
from ...store.database import Row
from ..queries.goals import goal_not_found
from ..queries.tasks import only_id, resolve_names

_GOAL_FIELDS = ("title", "done_when", "max_iterations", "max_failures")
_CREATE_GOAL = """
CREATE (g:Goal {project: $project, recorded_at: $now, status: 'ACTIVE'}) SET g += row
WITH g MATCH (t:Task {id: g.task}) CREATE (g)-[:SERVES]->(t)
"""
_GOAL_WITH_STEPS = """
MATCH (g:Goal {id: $id}) WHERE g.project = $project
RETURN properties(g) AS goal, COLLECT { MATCH (s:Step {goal: g.id}) RETURN properties(s) ORDER BY s.number } AS steps
"""
_CREATE_STEP = """
MATCH (g:Goal {id: $step.goal}) SET g.status = $step.status
CREATE (g)-[:HAS]->(s:Step {project: $project, recorded_at: $now}) SET s += $step
WITH g UNWIND $checkpoints AS row
CREATE (g)-[:HAS]->(c:Checkpoint {project: $project, recorded_at: $now}) SET c += row
"""
_CHECKPOINT_FIELDS = ("cause", "summary", "next", "questions", "files", "session", "host", "branch", "source")
# A session that was opened and closed again has nothing to come back to.
_CREATE_CHECKPOINT = """
WITH row WHERE row.summary IS NOT NULL OR EXISTS { (:Session {project: $project, key: row.session}) }
CREATE (c:Checkpoint {project: $project, recorded_at: $now}) SET c += row
"""
# The failure may have been forgotten in the meantime.
_CREATE_FIX = """
MATCH (failure:Observation {id: row.failure}) WHERE failure.project = $project
CREATE (x:Fix {project: $project, recorded_at: $now})-[:FIXES]->(failure) SET x += row
WITH x UNWIND x.changes AS id MATCH (change:Observation {id: id}) CREATE (x)-[:CHANGED]->(change)
"""


def node_of(event: EventWith[Any], fields: Sequence[str]) -> Row:
    """The event's id, author and time, with these fields of its body."""
    at = event.body.get("at", event.accepted_at)
    return picked(event.body, *fields) | {"id": event.id, "by": event.author, "at": at}


def start_goals(write: Write, events: Events[bodies.Goal]) -> None:
    """Starts a goal."""
    named = resolve_names(write.run, [event.body["task"] for event in events if "task" in event.body])
    rows = []
    for event in events:
        name = event.body.get("task")
        task = name and only_id(write.run, write.project, name, named[name], name)
        rows.append(node_of(event, _GOAL_FIELDS) | {"task": task})
    write.each(rows, _CREATE_GOAL)


def record_steps(write: Write, events: Events[bodies.Step]) -> None:
    """Records a step of a goal's loop, or a change of its status, and a checkpoint for each iteration that ends."""
    for event in events:
        found = write.run(_GOAL_WITH_STEPS, id=event.body["goal"])
        if not found:
            raise goal_not_found(write.run, write.project, event.body["goal"])
        goal, steps = found[0]["goal"], found[0]["steps"]
        step = advance(goal, steps, step_of(event), event.body.get("reviewer", False))
        step["warning"] = warning_for([*steps, step])
        ended = (
            [*steps, step] if step["phase"] == Phase.VERIFY else steps if ends_iteration(steps, step["phase"]) else []
        )
        write.run(_CREATE_STEP, step=step, checkpoints=[_checkpoint(goal, ended)] if ended else [])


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


def record_checkpoints(write: Write, events: Events[bodies.Checkpoint]) -> None:
    """Records where work stands."""
    write.each([node_of(event, _CHECKPOINT_FIELDS) for event in events], _CREATE_CHECKPOINT)


def record_fixes(write: Write, events: Events[bodies.Fix]) -> None:
    """Links an error to what changed before its command passed."""
    write.each([{**event.body, "id": event.id} for event in events], _CREATE_FIX)
