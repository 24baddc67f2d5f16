"""The `progress` tool: goals and their steps, checkpoints, proposals and rehydration."""

import os
from typing import Any

from ... import work_requests
from ...project import default_project
from ..results import acknowledged, fenced
from ..tool import PROJECT, Call, Parameter, Tool

_PROPOSE = """mutation($project: String!, $proposal: ProposalInput!) {
  propose(project: $project, proposal: $proposal) { state ids } }"""
_PHASES = ("observe", "orient", "decide", "act", "verify")
_STATUSES = {"done": "DONE", "abort": "ABORTED", "resume": "ACTIVE"}


def _rehydrate(call: Call) -> str:
    call.only("action", purpose="to rehydrate")
    # Over HTTP this runs in the daemon, whose folder is not the project's.
    commits = work_requests.recent_commits(os.getcwd()) if default_project(os.getcwd()) == call.project else []
    found = call.execute(work_requests.REHYDRATE_TEXT, budget=work_requests.BUDGET_TOKENS, commits=commits)
    return str(found["rehydrate"]["text"])


def _checkpoint(call: Call) -> str:
    call.only("action", "text", "next", "questions", purpose="for a checkpoint")
    checkpoint = {"summary": call.need("text", "for a checkpoint"), **call.given("next", "questions")}
    checkpoint |= {"host": call.host, "branch": call.said_here().get("branch")}
    return acknowledged("Recorded", call.execute(work_requests.CHECKPOINT, checkpoint=checkpoint)["checkpoint"])


def _propose(call: Call) -> str:
    call.only("action", "text", "detail", "topic", "id", purpose="to propose")
    proposal = {"text": call.get("text"), "reason": call.need("detail", "as the reason"), "replaces": call.get("id")}
    receipt = call.execute(_PROPOSE, proposal=proposal | {"topic": call.get("topic"), "host": call.host})["propose"]
    return acknowledged("Proposed as", receipt) + " The user decides with `everwhen review`."


def _goal(call: Call) -> str:
    call.only("action", "text", "detail", "id", purpose="to start a goal")
    goal = {"title": call.need("text", "to start a goal"), "doneWhen": call.get("detail"), "task": call.get("id")}
    return _told(call.execute(work_requests.START_GOAL, goal=goal)["written"])


def _step(call: Call) -> str:
    call.only("action", "id", "text", "detail", "passed", "risky", "approach", "next", purpose="for a step")
    step = call.given("passed", "risky", "approach", "next")
    step |= {"phase": call.get("action").upper(), "text": call.need("text", "for a step"), "host": call.host}
    step["evidence"] = [call.get("detail", "")]
    return _told(call.execute(work_requests.RECORD_STEP, id=call.need("id", "to name the goal"), step=step)["written"])


def _set_status(call: Call) -> str:
    call.only("action", "id", "text", purpose="to change a goal's status")
    change = {"status": _STATUSES[call.get("action")], "reason": call.get("text")}
    return _told(call.execute(work_requests.SET_STATUS, id=call.need("id", "to name the goal"), **change)["written"])


def _told(receipt: dict[str, Any]) -> str:
    goal = receipt["goal"]
    if goal is None:
        return acknowledged("Recorded", receipt)
    state = f"{goal['id']} is {work_requests.goal_state(goal)}."
    stop = "Stop, and tell the user." if goal["status"] in ("WAITING", "BLOCKED") else None
    return "\n".join(filter(None, (fenced(state) if goal["reason"] else state, goal["warning"], stop)))


_ACTIONS = {
    "rehydrate": _rehydrate,
    "checkpoint": _checkpoint,
    "propose": _propose,
    "goal": _goal,
    **dict.fromkeys(_PHASES, _step),
    **dict.fromkeys(_STATUSES, _set_status),
}

PROGRESS = Tool(
    "rehydrate: where work stands. checkpoint: save that. propose: a lasting fact for review. "
    "goal: start one, then record its steps.",
    {
        "action": Parameter(choices=tuple(_ACTIONS), required=True),
        "id": Parameter(description="The goal; its task; or the fact to replace"),
        "detail": Parameter(description="Evidence, reason, or when done"),
        **dict.fromkeys(("text", "next", "approach", "topic"), Parameter()),
        **dict.fromkeys(("passed", "risky"), Parameter("boolean")),
        "questions": Parameter("array", splits=False),
        **PROJECT,
    },
    lambda call: _ACTIONS[call.get("action")](call),
    "adds",
)
