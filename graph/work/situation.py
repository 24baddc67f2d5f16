"""Open work at one instant, sorted into what a returning agent needs, and the one step to suggest. Pure."""

from dataclasses import dataclass

from ...extractors.summaries.wording import shortened
from ...schema.work.loop import Cause, GoalStatus, Phase, is_verified, position_after
from ...schema.work.tasks import Task, TaskStatus, task_from
from ..store.database import Row

_NEXT_PHASE = {
    Phase.OBSERVE: "work out what the observation means, and decide",
    Phase.ORIENT: "decide what to do",
    Phase.DECIDE: "carry out the decision",
    Phase.ACT: "verify the last action",
    Phase.VERIFY: "find out why the verification failed, and try something else",
}


@dataclass(frozen=True)
class Suggestion:
    text: str
    # The goal, task, checkpoint or turn that it is about.
    id: str | None = None


class Situation:
    def __init__(self, work: Row, at: int) -> None:
        self.goals: list[Row] = work["goals"]
        self.proposals: int = work["proposals"]
        self.rejections: list[Row] = [each for each in work.get("rejections", ()) if each["until"] > at]
        self.written: Row | None = work["written"]
        self.checkpoints: list[Row] = work["checkpoints"]
        # The snapshot of an earlier release has no `stop`.
        self.stop: Row | None = work.get("stop")
        # A checkpoint that was written since says better what is left.
        is_covered = self.stop and self.written and self.written["at"] >= self.stop["at"]
        self.left: list[Row] = self.stop["left"] if self.stop and not is_covered else []
        self.stale = {row["id"] for row in work["tasks"] if row["stale"]}
        tasks = sorted(map(task_from, work["tasks"]), key=lambda task: task.rank)
        unclosed = [task for task in tasks if task.status_at(at) not in (TaskStatus.CLOSED, TaskStatus.DEFERRED)]
        self.claimed = [task for task in unclosed if task.status_at(at) == TaskStatus.IN_PROGRESS]
        self.questions = [task for task in unclosed if task.type == "question"]
        self.ready = [task for task in unclosed if task.is_ready(at) and task.type != "question"]

    @property
    def put_down_at(self) -> int | None:
        """When work was last put down. The checkpoint of an iteration counts only if there is no other."""
        put_down = [each for each in self.checkpoints if each["cause"] != Cause.ITERATION] or self.checkpoints
        return int(put_down[0]["at"]) if put_down else None

    def suggestion(self) -> Suggestion | None:
        """Finishing comes before starting, and what an agent can do alone before what takes a person."""
        if goal := self._goal(GoalStatus.ACTIVE):
            return Suggestion(f"Go on with the goal {_titled(goal)}: {_next_in(goal)}.", goal["id"])
        if task := next(iter(self.claimed), None):
            holder = f", unless {task.claimed_by} is still at it" if task.claimed_by else ""
            return Suggestion(f"Go on with the task {_named(task)}{holder}.", task.id)
        if self.written and self.written.get("next") and self._is_latest(self.written):
            return Suggestion(f"From the last checkpoint: {shortened(self.written['next'], 400)}", self.written["id"])
        if goal := self._goal(GoalStatus.WAITING):
            return Suggestion(
                f"Ask the user to decide on the goal {_titled(goal)}: `everwhen goal approve`.", goal["id"]
            )
        if task := next(iter(self.ready), None):
            return Suggestion(f"Claim the task {_named(task)}.", task.id)
        if line := next(iter(self.left), None):
            return Suggestion(f"Ask the user about what the last session left open: {line['text']}", line["source"])
        if goal := self._goal(GoalStatus.BLOCKED):
            return Suggestion(f"Ask the user how to get past the blocked goal {_titled(goal)}.", goal["id"])
        if self.questions or (self.written and self.written.get("questions")):
            return Suggestion("Ask the user the open questions.")
        return Suggestion("Ask the user to run `everwhen review`.") if self.proposals else None

    def _goal(self, status: GoalStatus) -> Row | None:
        return next((goal for goal in self.goals if goal["status"] == status), None)

    def _is_latest(self, written: Row) -> bool:
        """The session that wrote it may end after it. Once another has ended too, its advice is old."""
        return len({each.get("session") for each in self.checkpoints if each["at"] > written["at"]}) <= 1 and any(
            each["id"] == written["id"] for each in self.checkpoints
        )


def _titled(goal: Row) -> str:
    return f'{goal["id"]} "{shortened(goal["title"], 80)}"'


def _named(task: Task) -> str:
    return f'{task.name} "{shortened(task.title, 80)}"'


def _next_in(goal: Row) -> str:
    steps = goal["steps"]
    worked = [step for step in steps if step["phase"] != Phase.STATUS]
    if position_after(steps).get("refused"):
        return "the user refused the risky action, so find another way"
    if worked and worked[-1].get("next"):
        return shortened(worked[-1]["next"], 400).rstrip(".")
    if is_verified(steps):
        return "its last verification passed, so mark it done if nothing is left"
    return _NEXT_PHASE[worked[-1]["phase"]] if worked else "observe how things stand"
