"""Working through a goal or a task with the user's own commands, within the bounds of the loop."""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ....extractors.redact import redact
from ....extractors.sources.outcomes import harmless_outcome, telling_part
from ....graph.settings import load
from ....schema.errors import BadInput, Conflict, GraphUnavailable
from ....schema.settings import Agents
from ...client import Client
from ...work_requests import (
    BUDGET_TOKENS,
    GOAL,
    GOALS,
    RECORD_STEP,
    REHYDRATE_TEXT,
    SET_STATUS,
    START_GOAL,
    claim_task,
    goal_state,
    recent_commits,
)
from ..showing import Record
from .launch import Finished, checked_command, run_unattended, words_of

_READY = """query($project: String!, $labels: [String!]) { readyTasks(project: $project, labels: $labels, first: 200) {
  id key title description type children { status } } }"""
_TASK = "query($project: String!, $id: ID!) { task(project: $project, id: $id) { id title description status } }"
_UPDATE = """mutation($project: String!, $id: ID!, $update: TaskUpdate!) {
  updateTask(project: $project, id: $id, update: $update) { state } }"""
_PLAN = "Write a short plan for the assignment below. Change nothing yet."
_WORK = (
    "Carry out the assignment below. Leave its task and goal open: a check follows, and they are closed if it passes."
)
_PLAN_CHARS = 8_000
_SPARE_LEASE_SECONDS = 300


@dataclass
class Auto:
    client: Client
    project: str
    agents: Agents
    claimant: str
    say: Callable[[str], None]

    def ready_tasks(self, labels: Sequence[str]) -> list[Record]:
        """Without questions, which are for a person, and without tasks whose parts are still to be done."""
        return [
            task
            for task in self._execute(_READY, labels=labels)["readyTasks"]
            if task["type"] != "question" and all(child["status"] == "CLOSED" for child in task["children"])
        ]

    def goal(self, goal_id: str) -> Record:
        return dict(self._execute(GOAL, id=goal_id)["goal"])

    def goal_named(self, id_or_title: str, start: bool = True) -> Record:
        if not re.fullmatch(r"goal_\w+", id_or_title):
            return self._start(title=id_or_title) if start else {"title": id_or_title}
        goal = self.goal(id_or_title)
        if goal["status"] != "ACTIVE":
            raise BadInput(f"The goal is {goal_state(goal)}, and only an active one is worked on. See `everwhen goal`.")
        return goal

    def work_on_tasks(self, labels: Sequence[str], most: int, keep_going: bool) -> list[Record]:
        results: list[Record] = []
        tried: set[str] = set()
        while len(results) < most and (keep_going or all(each["passed"] for each in results)):
            task = next((task for task in self.ready_tasks(labels) if task["id"] not in tried), None)
            if task is None:
                break
            tried.add(task["id"])
            self.say(f"Taking {task['key'] or task['id']}: {task['title']}")
            results += filter(None, [self.work_on_task(task)])
        return results

    def work_on_task(self, task: Record) -> Record | None:
        """None if someone else has claimed it."""
        try:
            self._claim(task["id"], renew=False)
        except Conflict:
            return None
        active = self.client.pages(GOALS, "goals", project=self.project, statuses=["ACTIVE"], first=100)
        goal = next((goal for goal in active if goal["task"] == {"id": task["id"]}), None)
        return self.work_on_goal(goal or self._start(title=task["title"], task=task["id"]))

    def work_on_goal(self, goal: Record) -> Record:
        task = goal["task"] and self._execute(_TASK, id=goal["task"]["id"])["task"]
        if task and task["status"] in ("CLOSED", "DEFERRED"):
            task = None
        elif task and task["status"] == "BLOCKED":
            self._execute(_UPDATE, id=task["id"], update={"status": "OPEN"})
        passed = False
        while goal["status"] == "ACTIVE":
            if task:
                self._claim(task["id"], renew=True)
            try:
                goal, passed = self._iterate(goal, task)
            except (KeyboardInterrupt, OSError):
                self._settle(task, {"status": "OPEN", "note": f"`everwhen auto` was stopped during {goal['id']}."})
                raise
            self.say(f"{goal['id']} is {goal_state(goal)}" + (f". {goal['warning']}" if goal["warning"] else ""))
            if passed and goal["status"] == "ACTIVE":
                goal = self._write(SET_STATUS, id=goal["id"], status="DONE", reason="the verify command passed")
            if task and self._execute(_TASK, id=task["id"])["task"]["status"] == "CLOSED" and not passed:
                self._execute(_UPDATE, id=task["id"], update={"status": "OPEN", "note": "Reopened: the check failed."})
        closing = {"status": "CLOSED", "closeReason": f"`{shlex.join(self.agents.verify)}` passed in {goal['id']}"}
        blocking = {"status": "BLOCKED", "note": f"The check has not passed, and {goal['id']} is {goal_state(goal)}"}
        self._settle(task, closing if passed else blocking)
        return goal | {"passed": passed}

    def prompt(self, instruction: str, goal: Record, task: Record | None, plan: str = "") -> str:
        commits = recent_commits(os.getcwd())
        brief = self._execute(REHYDRATE_TEXT, budget=BUDGET_TOKENS, commits=commits)["rehydrate"]["text"]
        failed = [step for step in goal["steps"] if step["passed"] is False][-1:]
        parts = {
            "Assignment": f"{goal['title']}\n\n{task['description'] if task else ''}".strip(),
            "Done when": goal["doneWhen"],
            "The last attempt failed": "\n".join(line for step in failed for line in (step["text"], *step["evidence"])),
            "Plan": plan,
        }
        return "\n\n".join([instruction, *(f"## {name}\n{text}" for name, text in parts.items() if text), brief])

    def _iterate(self, goal: Record, task: Record | None) -> tuple[Record, bool]:
        goal, plan = self._plan(goal, task)
        if goal["status"] != "ACTIVE":
            return goal, False
        prompt, attempt = self.prompt(_WORK, goal, task, plan), len(goal["steps"]) + 1
        goal = self._step(goal, "ACT", "Handed the assignment to the agent.", action=f"agent run at step {attempt}")
        if goal["status"] != "ACTIVE":
            return goal, False
        worked = self._run(self.agents.work, prompt, goal)
        # An agent that failed to start would otherwise pass a check that was passing before.
        checked = self._run(self.agents.verify, "", goal) if worked.code == 0 else worked
        passed = checked.code == 0
        name = "The verify command" if worked.code == 0 else "The agent"
        outcome = "ran out of time" if checked.code is None else f"exited with {checked.code}"
        evidence = harmless_outcome(checked.output) if passed else telling_part(checked.output)
        # The agent may have recorded steps of its own, and run into a bound.
        if (goal := self.goal(goal["id"]))["status"] == "ACTIVE":
            goal = self._step(goal, "VERIFY", f"{name} {outcome}.", passed=passed, evidence=[evidence])
        return goal, passed and goal["status"] in ("ACTIVE", "DONE")

    def _plan(self, goal: Record, task: Record | None) -> tuple[Record, str]:
        last = next((step for step in reversed(goal["steps"]) if step["phase"] != "STATUS"), None)
        if last and last["phase"] == "DECIDE" and not goal["steps"][-1]["refused"]:
            return goal, last["text"]
        if not self.agents.plan:
            return goal, ""
        planned = self._run(self.agents.plan, self.prompt(_PLAN, goal, task), goal)
        plan = redact(planned.output).strip()[-_PLAN_CHARS:]
        if planned.code == 0 and plan:
            return self._step(goal, "DECIDE", plan), plan
        complaint = telling_part(planned.output).rpartition("\n")[2]
        reason = f"the planning agent gave no plan: {complaint or 'no output'}"
        return self._write(SET_STATUS, id=goal["id"], status="BLOCKED", reason=reason), ""

    def _run(self, command: Sequence[str], prompt: str, goal: Record) -> Finished:
        self.say(f"Running {shlex.join(command)}")
        names = {"EVERWHEN_GOAL": goal["id"], "EVERWHEN_TASK": goal["task"]["id"] if goal["task"] else ""}
        return run_unattended(command, prompt, names, self.agents.timeout_minutes * 60)

    def _settle(self, task: Record | None, update: Record) -> None:
        if task and self._execute(_TASK, id=task["id"])["task"]["status"] != "CLOSED":
            self._execute(_UPDATE, id=task["id"], update=update)

    def _claim(self, task_id: str, renew: bool) -> None:
        seconds = int(3 * 60 * self.agents.timeout_minutes) + _SPARE_LEASE_SECONDS
        claim_task(self._execute, id=task_id, by=self.claimant, seconds=seconds, renew=renew)

    def _start(self, **goal: str) -> Record:
        return self._write(START_GOAL, goal=goal | {"doneWhen": f"`{shlex.join(self.agents.verify)}` passes"})

    def _step(self, goal: Record, phase: str, text: str, **step: Any) -> Record:
        return self._write(RECORD_STEP, id=goal["id"], step={"phase": phase, "text": text, **step})

    def _write(self, mutation: str, **variables: Any) -> Record:
        goal = self._execute(mutation, **variables)["written"]["goal"]
        if goal is None:
            raise GraphUnavailable("The bounds cannot be checked without the graph. Run this again when it is back.")
        return dict(goal)

    def _execute(self, query: str, **variables: Any) -> Record:
        return self.client.execute(query, project=self.project, **variables)


def chosen_agents(client: Client, commands: dict[str, str | None]) -> Agents:
    agents = load(client.home, Agents)
    work, plan, verify = (
        getattr(agents, name) if (given := commands[name]) is None else words_of(given)
        for name in ("work", "plan", "verify")
    )
    if not work or not verify:
        raise BadInput(
            'Name the commands, as in --agent "claude -p" --verify "make test", '
            f"or as `work` and `verify` under [agents] in {client.home.file('settings.toml')}."
        )
    for each in filter(None, (work, plan, verify)):
        checked_command(each)
    return replace(agents, work=work, plan=plan, verify=verify)
