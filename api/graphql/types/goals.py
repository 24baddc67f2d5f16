"""Goals, steps and checkpoints as the API shows them."""

import strawberry

from ....graph.checks import picked
from ....graph.queries.view import View
from ....graph.store.database import Row
from ....schema.work.loop import Cause, GoalStatus, Phase, is_verified, position_after
from ..context import Info, required
from ..scalars import DateTime
from .tasks import Task, load_tasks

strawberry.enum(Phase, name="StepPhase", description="A part of the loop. STATUS marks a change of status by hand.")
strawberry.enum(GoalStatus, description="Where a goal stands. WAITING is for a person; DONE and ABORTED are final.")
strawberry.enum(Cause, name="CheckpointCause", description="Why a checkpoint was written.")


@strawberry.type(description="One step of a goal's loop.")
class Step:
    id: strawberry.ID = required("Unique in the store.")
    phase: Phase = required("Which part of the loop.")
    text: str = required("What was seen, thought, chosen, done or checked.")
    evidence: list[str] = required("Output, paths or ids of records that back it.")
    action: str | None = required("The command or change.")
    approach: str | None = required("The name of the approach that it belongs to.")
    passed: bool | None = required("Whether the action or verification succeeded.")
    risky: bool = required("Whether it needed a person's approval.")
    refused: bool = required("For a STATUS step: a person let the goal go on, but without the risky action.")
    next: str | None = required("What its author meant to do next.")
    iteration: int = required("Counted from 1.")
    status: GoalStatus = required("Where it left the goal.")
    warning: str | None = required("What a detector noticed at this step.")
    by: str = required("The person or token that recorded it.")
    at: DateTime = required("When it happened.")


@strawberry.type(description="Something to achieve, in a loop with bounds, as it stood at `asOf`.")
class Goal:
    id: strawberry.ID = required("Unique in the store.")
    title: str = required("What to achieve.")
    done_when: str | None = required("How to verify it.")
    status: GoalStatus = required("Where it stands.")
    reason: str | None = required("Why it is not active.")
    iteration: int = required("How many iterations have begun.")
    failures: int = required("Failed verifications in a row.")
    verified: bool = required("Whether a verification has passed since the last action, so that it can be done.")
    max_iterations: int = required("It is aborted after this many iterations.")
    max_failures: int = required("It is blocked after this many failures in a row.")
    warning: str | None = required("What a detector noticed at the last step.")
    created_at: DateTime = required("When it was started.")
    steps: list[Step] = required("Oldest first.")
    view: strawberry.Private[View]
    task_id: strawberry.Private[str | None]

    @strawberry.field(description="The task that it serves.")
    async def task(self, info: Info) -> Task | None:
        return next(iter(await load_tasks(info.context, self.view, filter(None, [self.task_id]))), None)


@strawberry.type(description="Where work stood, for whoever takes it up.")
class Checkpoint:
    id: strawberry.ID = required("Unique in the store.")
    cause: Cause = required("Why it was written.")
    summary: str | None = required("What was done. Null for one written by a hook.")
    next: str | None = required("What to do next.")
    questions: list[str] = required("What was still open.")
    asked: str | None = required("For one written by a hook: the user's last request in the session.")
    answered: str | None = required("For one written by a hook: the outcome in the agent's last reply.")
    files: list[str] = required("The files that were being changed.")
    goal: strawberry.ID | None = required("The goal whose iteration it ends.")
    session: str | None = required("The session's key.")
    host: str | None = required("The agent that it came through.")
    branch: str | None = required("The git branch at the time.")
    at: DateTime = required("When it was written.")


def as_goal(view: View, row: Row) -> Goal:
    position = position_after(row["steps"])
    return Goal(
        view=view,
        task_id=row.get("task"),
        status=GoalStatus(position["status"]),
        verified=is_verified(row["steps"]),
        created_at=row["at"],
        steps=[_as_step(step) for step in row["steps"]],
        **picked(row, "id", "title", "done_when", "max_iterations", "max_failures"),
        **picked(position, "iteration", "failures", "reason", "warning"),
    )


def _as_step(row: Row) -> Step:
    return Step(
        phase=Phase(row["phase"]),
        status=GoalStatus(row["status"]),
        evidence=row.get("evidence", []),
        **{name: row.get(name, False) for name in ("risky", "refused")},
        **picked(row, "id", "text", "iteration", "by", "at", "action", "approach", "passed", "next", "warning"),
    )


def as_checkpoint(row: Row) -> Checkpoint:
    return Checkpoint(
        cause=Cause(row["cause"]),
        **{name: row.get(name, []) for name in ("questions", "files")},
        **picked(row, "id", "at", "summary", "next", "asked", "answered", "goal", "session", "host", "branch"),
    )
