"""Goals and their bounded loops, checkpoints, and the fixes of errors. We record the loop; the agent acts."""

import uuid
from datetime import tzinfo
from functools import partial

import strawberry

from ....extractors.loops.fixes import advice_for
from ....extractors.loops.signatures import error_lines, signature
from ....extractors.redact import redact
from ....graph.checks import checked_name
from ....graph.queries import paging
from ....graph.queries.view import View
from ....graph.settings import load
from ....graph.store.database import Row
from ....graph.work import requests
from ....graph.work.queries import goals as queries
from ....graph.work.queries.fixes import list_fixes, page_of_fixes
from ....graph.work.queries.goals import list_checkpoints
from ....schema import limits
from ....schema.ids import derived_id
from ....schema.settings import Work
from ....schema.times import OPEN, format_instant
from ....schema.work.loop import GoalStatus, Phase
from ....schema.work.tasks import short_id
from ..context import AsOf, Context, Info, Receipt, Wait, WriteState, described, require_reviewer, required
from ..scalars import DateTime
from ..types.goals import Checkpoint, Goal, as_checkpoint, as_goal
from ..types.parts import Paged
from ..types.records import Observation, as_observation


@strawberry.type(description="Some goals, newest first.")
class GoalPage(Paged[Goal]): ...


@strawberry.type(description="The acknowledgement of a write to a goal.")
class GoalReceipt(Receipt):
    project: strawberry.Private[str]
    goal_id: strawberry.Private[str]

    @strawberry.field(
        description="The goal as it now stands: read its `status` and `warning`. "
        "Null while QUEUED, or if it cannot be read in time."
    )
    async def goal(self, info: Info) -> Goal | None:
        return None if self.state == WriteState.QUEUED else await _goal(info.context, self.project, self.goal_id)


@strawberry.input(description="Something to achieve.")
class GoalInput:
    title: str = required("What to achieve.")
    done_when: str | None = described("How to verify it.")
    task: strawberry.ID | None = described("The task that it serves.")
    max_iterations: int | None = described("Default: the setting, which starts at 12.")
    max_failures: int | None = described("Default: the setting, which starts at 3.")


@strawberry.input(description="One step. A verification ends an iteration, and so does going back after acting.")
class StepInput:
    phase: Phase = required("Which part of the loop; not STATUS.")
    text: str = required("What was seen, thought, chosen, done or checked.")
    evidence: list[str] | None = described("Output, paths or ids of records that back it.")
    action: str | None = described("The command or change. A destructive command makes the goal wait for a person.")
    approach: str | None = described("A short name for the approach. A new name is a change of approach.")
    passed: bool | None = described("Whether it succeeded. A verification must say.")
    risky: bool = described("Makes the goal wait for a person. Record it before acting.", False)
    next: str | None = described("What you mean to do next.")
    session: str | None = described("The session's key.")
    host: str | None = described("The agent that it came through.")


async def _record(context: Context, project: str, goal_id: str, step: dict[str, object], wait: bool) -> GoalReceipt:
    body = step | {"goal": checked_name("goal's id", goal_id)}
    event = context.event("step", project, body, derived_id("step", uuid.uuid4().hex))
    return GoalReceipt(project=project, goal_id=goal_id, **vars(await context.submit([event], wait)))


async def _goal(context: Context, project: str, goal_id: str, as_of: AsOf | None = None) -> Goal:
    view = await context.view(project, as_of)
    for row in await context.in_thread(queries.list_goals, view, list(GoalStatus), [OPEN, ""], 1, goal_id):
        return as_goal(view, row)
    raise await context.in_thread(queries.goal_not_found, view.read, view.project, goal_id)


@strawberry.type(description="Some checkpoints, newest first.")
class CheckpointPage(Paged[Checkpoint]): ...


@strawberry.input(description="Where work stands.")
class CheckpointInput:
    summary: str = required("What was done and tried.")
    next: str | None = described("What to do next.")
    questions: list[str] | None = described("What is still open. They replace those of earlier checkpoints.")
    files: list[str] | None = described("The files that are being changed.")
    key: str | None = described("The caller's own id. Sending it again changes nothing.")
    at: DateTime | None = described("When it was written. Default: now.")
    session: str | None = described("The session's key.")
    host: str | None = described("The agent that it came through.")
    branch: str | None = described("The git branch.")
    source: str | None = described("The file that it was read from.")


@strawberry.type(description="An error that went away, and what changed before its command passed.")
class Fix:
    id: strawberry.ID = required("Unique in the store.")
    error: list[str] = required("The lines by which the error is recognised.")
    advice: str = required("What changed, in a sentence or two, with its date.")
    failure: Observation = required("The command that failed.")
    changes: list[Observation] = required("The edits and commands after which the error was gone.")
    at: DateTime = required("When the command passed.")


@strawberry.type(description="Some fixes, newest first.")
class FixPage(Paged[Fix]): ...


def _as_fix(zone: tzinfo | None, view: View, row: Row) -> Fix:
    return Fix(
        id=row["id"],
        at=row["at"],
        error=error_lines(row["failure"]["text"]),
        advice=advice_for(format_instant(row["at"], zone)[:10], row),
        failure=as_observation(view, row["failure"]),
        changes=[as_observation(view, change) for change in row["changes"]],
    )


@strawberry.type
class Query:
    @strawberry.field(description="One goal, with its steps.")
    async def goal(self, info: Info, project: str, id: strawberry.ID, as_of: AsOf | None = None) -> Goal:
        return await _goal(info.context, project, id, as_of)

    @strawberry.field(description="Goals of the given `statuses`; by default any.")
    async def goals(
        self,
        info: Info,
        project: str,
        statuses: list[GoalStatus] | None = None,
        as_of: AsOf | None = None,
        first: int = 20,
        after: str | None = None,
    ) -> GoalPage:
        view, last = paging.resume(await info.context.view(project, as_of), first, after, [OPEN, ""])
        wanted = statuses or list(GoalStatus)
        rows = await info.context.in_thread(queries.list_goals, view, wanted, last, first + 1)
        page = paging.page(view, rows, first, lambda row: [row["at"], row["id"]], queries.goal_count(view, wanted))
        info.context.count_records(sum(1 + len(row["steps"]) for row in page.rows))
        return GoalPage.of(page, as_goal)

    @strawberry.field(description="Checkpoints; with `goal`, those of its iterations.")
    async def checkpoints(
        self,
        info: Info,
        project: str,
        goal: strawberry.ID | None = None,
        as_of: AsOf | None = None,
        first: int = 20,
        after: str | None = None,
    ) -> CheckpointPage:
        view, last = paging.resume(await info.context.view(project, as_of), first, after, [OPEN, ""])
        rows = await info.context.in_thread(list_checkpoints, view, last, first + 1, goal)
        page = paging.page(view, rows, first, lambda row: [row["at"], row["id"]], queries.checkpoint_count(view, goal))
        return CheckpointPage.of(page, lambda view, row: as_checkpoint(row))

    @strawberry.field(
        description="Earlier fixes of the error in this output, closest first; without `error`, the newest. "
        "Folders, line numbers and times in it do not matter."
    )
    async def fixes(
        self, info: Info, project: str, error: str | None = None, as_of: AsOf | None = None, first: int = 10
    ) -> list[Fix]:
        limits.check_count("first", first)
        limits.check_at_most("The length of the error", len(error or ""), limits.OBSERVATION_BYTES)
        context = info.context
        view = await context.view(project, as_of)
        rows = await context.in_thread(
            lambda: list_fixes(view, None if error is None else signature(redact(error)), first)
        )
        return [_as_fix(context.runtime.zone, view, row) for row in rows]

    @strawberry.field(description="Every fix, a page at a time.")
    async def fix_page(
        self, info: Info, project: str, as_of: AsOf | None = None, first: int = 20, after: str | None = None
    ) -> FixPage:
        page = await info.context.in_thread(page_of_fixes, await info.context.view(project, as_of), first, after)
        info.context.count_records(sum(2 + len(row["changes"]) for row in page.rows))
        return FixPage.of(page, partial(_as_fix, info.context.runtime.zone))


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Start a goal.")
    async def start_goal(self, info: Info, project: str, goal: GoalInput, wait: Wait = True) -> GoalReceipt:
        context = info.context
        body = requests.goal_body(load(context.runtime.home, Work), **vars(goal))
        event = context.event("goal", project, body, short_id("goal", uuid.uuid4().hex))
        return GoalReceipt(project=project, goal_id=event.id, **vars(await context.submit([event], wait)))

    @strawberry.mutation(description="Record a step of an active goal. The bounds may stop the goal at this step.")
    async def record_step(
        self, info: Info, project: str, goal: strawberry.ID, step: StepInput, wait: Wait = True
    ) -> GoalReceipt:
        return await _record(info.context, project, goal, requests.step_body(**vars(step)), wait)

    @strawberry.mutation(
        description="DONE needs a passing verification. Making a WAITING goal ACTIVE needs the review token, and "
        "approves the action that it waited for unless `refuse` is set."
    )
    async def set_goal_status(
        self,
        info: Info,
        project: str,
        id: strawberry.ID,
        status: GoalStatus,
        reason: str | None = None,
        refuse: bool = False,
        wait: Wait = True,
    ) -> GoalReceipt:
        if refuse:
            require_reviewer(info.context, "Refusing an action")
        return await _record(info.context, project, id, requests.status_body(status, reason, refuse), wait)

    @strawberry.mutation(description="Write a checkpoint.")
    async def checkpoint(self, info: Info, project: str, checkpoint: CheckpointInput, wait: Wait = True) -> Receipt:
        body = requests.checkpoint_body(**vars(checkpoint))
        new_id = requests.id_for_key("chk", info.context.project(project), checkpoint.key)
        return await info.context.submit_once(info.context.event("checkpoint", project, body, new_id), wait)
