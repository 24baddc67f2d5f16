"""Goals and their bounded loops. We record and bound the loop; the agent does the acting."""

import uuid

import strawberry

from ....graph.queries import paging
from ....graph.settings import load
from ....graph.work.checks import checked_name, checked_text, given, optional_name, optional_text
from ....graph.work.queries import goals as queries
from ....schema import limits
from ....schema.errors import BadInput
from ....schema.ids import derived_id
from ....schema.settings.work import Work
from ....schema.times import OPEN
from ....schema.work.loop import GoalStatus, Phase
from ....schema.work.tasks import short_id, spoken
from ..context import AsOf, Context, Info, Receipt, Wait, WriteState, described, require_reviewer, required
from ..records import PageInfo, page_info
from ..work.goal_types import Goal, as_goal

_MOST_ITERATIONS = 200
_MOST_EVIDENCE = 20


@strawberry.type(description="Some goals, newest first.")
class GoalPage:
    nodes: list[Goal] = required("This page.")
    page_info: PageInfo = required("How to go on.")


@strawberry.type(description="The acknowledgement of a write to a goal.")
class GoalReceipt(Receipt):
    project: strawberry.Private[str]
    goal_id: strawberry.Private[str]

    @strawberry.field(description="The goal as it now stands: read its `status` and `warning`. Null while QUEUED.")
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

    def body(self) -> dict[str, object]:
        if self.phase == Phase.STATUS:
            raise BadInput(
                "A step's phase is observe, orient, decide, act or verify. Use `setGoalStatus` for a status."
            )
        if self.phase == Phase.VERIFY and self.passed is None:
            raise BadInput("A verification must say whether it passed.")
        if self.phase not in (Phase.ACT, Phase.VERIFY) and self.passed is not None:
            raise BadInput("Only an act or a verify step passes or fails.")
        if self.phase == Phase.VERIFY and self.risky:
            raise BadInput("A verification cannot wait for approval. Record the risky part as a decide step first.")
        limits.check_at_most("The number of pieces of evidence", len(self.evidence or ()), _MOST_EVIDENCE)
        return given(
            phase=self.phase,
            text=checked_text("text", self.text),
            evidence=[text for each in self.evidence or () if (text := optional_text("evidence", each))],
            passed=self.passed,
            risky=self.risky or None,
            **{name: optional_text(name, getattr(self, name)) for name in ("action", "next")},
            **{name: optional_name(name, getattr(self, name)) for name in ("approach", "session", "host")},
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
        rows = await info.context.in_thread(queries.list_goals, view, statuses or list(GoalStatus), last, first + 1)
        page = paging.page(view, rows, first, lambda row: [row["at"], row["id"]])
        info.context.count_records(sum(1 + len(row["steps"]) for row in page.rows))
        return GoalPage(nodes=[as_goal(view, row) for row in page.rows], page_info=page_info(page))


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Start a goal.")
    async def start_goal(self, info: Info, project: str, goal: GoalInput, wait: Wait = True) -> GoalReceipt:
        context, bounds = info.context, {}
        defaults = load(context.runtime.home, Work)
        for name in ("max_iterations", "max_failures"):
            if (bound := getattr(goal, name)) is not None:
                limits.check_count(f"The bound {name}", bound, _MOST_ITERATIONS, least=1)
            bounds[name] = bound or getattr(defaults, name)
        body = {
            "title": checked_name("title", goal.title),
            "done_when": optional_text("test of being done", goal.done_when),
            "task": optional_name("task", goal.task),
        }
        event = context.event("goal", project, body | bounds, short_id("goal", uuid.uuid4().hex))
        return GoalReceipt(project=project, goal_id=event.id, **vars(await context.submit([event], wait)))

    @strawberry.mutation(description="Record a step of an active goal. The bounds may stop the goal at this step.")
    async def record_step(
        self, info: Info, project: str, goal: strawberry.ID, step: StepInput, wait: Wait = True
    ) -> GoalReceipt:
        return await _record(info.context, project, goal, step.body(), wait)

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
            if status != GoalStatus.ACTIVE:
                raise BadInput("`refuse` goes with the status ACTIVE.")
        text = optional_text("reason", reason) or f"marked {spoken(status)}"
        body = given(phase=Phase.STATUS, status=status, text=text, refused=refuse or None)
        return await _record(info.context, project, id, body, wait)


async def _record(context: Context, project: str, goal_id: str, step: dict[str, object], wait: bool) -> GoalReceipt:
    body = step | {"goal": checked_name("goal's id", goal_id)}
    event = context.event("step", project, body, derived_id("step", uuid.uuid4().hex))
    return GoalReceipt(project=project, goal_id=goal_id, **vars(await context.submit([event], wait)))


async def _goal(context: Context, project: str, goal_id: str, as_of: AsOf | None = None) -> Goal:
    view = await context.view(project, as_of)
    for row in await context.in_thread(queries.list_goals, view, list(GoalStatus), [OPEN, ""], 1, goal_id):
        return as_goal(view, row)
    raise await context.in_thread(queries.goal_not_found, view.read, view.project, goal_id)
