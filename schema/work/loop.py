"""A goal's loop and its bounds. Goals and steps are the property maps of their nodes."""

import re
from collections.abc import Mapping, Sequence
from enum import StrEnum
from typing import Any

from ..errors import BadInput, Forbidden
from .tasks import spoken

Record = Mapping[str, Any]

# Without it, a loop that never verifies would have no bound.
STEPS_PER_ITERATION = 50

_RISKY = re.compile(
    r"\brm\s+(?:-\S+\s+)*-(?:\w*r\w*|-recursive)\b"
    r"|\bgit\s+(?:push\b[^|;&\n]*\s(?:--force\S*|-f|--delete|--mirror)(?!\S)|reset\s+--hard|clean\s+-\w*f)"
    r"|\b(?:drop\s+(?:table|database|schema)|truncate\s+table)\b"
    r"|\b(?:terraform|tofu|pulumi)\s+(?:apply|destroy|up)\b|\bkubectl\s+(?:delete|drain)\b|\bhelm\s+uninstall\b"
    r"|\b(?:npm|pnpm|yarn|cargo|uv|poetry)\s+publish\b|\btwine\s+upload\b|\bmkfs\b|\bdd\s+[^|;&\n]*\bof=/dev/",
    re.IGNORECASE,
)


class Phase(StrEnum):
    OBSERVE = "OBSERVE"
    ORIENT = "ORIENT"
    DECIDE = "DECIDE"
    ACT = "ACT"
    VERIFY = "VERIFY"
    STATUS = "STATUS"


class GoalStatus(StrEnum):
    ACTIVE = "ACTIVE"
    WAITING = "WAITING"
    BLOCKED = "BLOCKED"
    DONE = "DONE"
    ABORTED = "ABORTED"


class Cause(StrEnum):
    REQUEST = "REQUEST"
    COMPACTION = "COMPACTION"
    SESSION_END = "SESSION_END"
    ITERATION = "ITERATION"


UNFINISHED = (GoalStatus.ACTIVE, GoalStatus.WAITING, GoalStatus.BLOCKED)
_NEXT: dict[str, tuple[GoalStatus, ...]] = {
    GoalStatus.ACTIVE: (GoalStatus.WAITING, GoalStatus.BLOCKED, GoalStatus.DONE, GoalStatus.ABORTED),
    GoalStatus.WAITING: (GoalStatus.ACTIVE, GoalStatus.ABORTED),
    GoalStatus.BLOCKED: (GoalStatus.ACTIVE, GoalStatus.ABORTED),
}
_START: Record = {"status": GoalStatus.ACTIVE, "iteration": 0, "failures": 0, "number": -1}


def position_after(steps: Sequence[Record]) -> Record:
    """Has `status`, `iteration`, `failures` and perhaps `reason`."""
    return steps[-1] if steps else _START


def is_verified(steps: Sequence[Record]) -> bool:
    """Whether a verification has passed since the last action."""
    last = next((step for step in reversed(steps) if step["phase"] in (Phase.ACT, Phase.VERIFY)), None)
    return last is not None and last["phase"] == Phase.VERIFY and last["passed"]


def advance(goal: Record, steps: Sequence[Record], step: Record, by_reviewer: bool = False) -> dict[str, Any]:
    """The step, with where it leaves the goal. Raises if the goal cannot take it."""
    before = position_after(steps)
    position = {name: before[name] for name in ("status", "iteration", "failures")} | {"number": before["number"] + 1}
    if step["phase"] == Phase.STATUS:
        return {**step, **position, **_set_status(goal, steps, step, by_reviewer)}
    if before["status"] != GoalStatus.ACTIVE:
        reason = f" ({before['reason']})" if "reason" in before else ""
        raise BadInput(f"The goal is {spoken(before['status'])}{reason} and takes no steps. {_choices(before)}")
    position["iteration"] = _iteration_of(steps, step["phase"])
    return {**step, **position, **_bounded(goal, steps, step, position)}


def ends_iteration(steps: Sequence[Record], phase: str) -> bool:
    """Going back to observe, orient or decide after acting leaves an iteration unverified."""
    last = next((step["phase"] for step in reversed(steps) if step["phase"] != Phase.STATUS), None)
    return last == Phase.ACT and phase in (Phase.OBSERVE, Phase.ORIENT, Phase.DECIDE)


def _iteration_of(steps: Sequence[Record], phase: str) -> int:
    worked = [step for step in steps if step["phase"] != Phase.STATUS]
    current = int(position_after(steps)["iteration"])
    if not worked or worked[-1]["phase"] == Phase.VERIFY or ends_iteration(steps, phase):
        return current + 1
    if phase != Phase.VERIFY and sum(step["iteration"] == current for step in worked) >= STEPS_PER_ITERATION:
        raise BadInput(f"An iteration takes at most {STEPS_PER_ITERATION} steps. Record a verification next.")
    return current


def _bounded(goal: Record, steps: Sequence[Record], step: Record, position: Record) -> dict[str, Any]:
    most = goal["max_iterations"]
    spent = {"status": GoalStatus.ABORTED, "reason": f"it used all its {most} iterations"}
    if position["iteration"] > most:
        return spent | {"iteration": most}
    if step["phase"] != Phase.VERIFY:
        if not _needs_approval(steps, step):
            return {}
        reason = f"a person must approve a risky action: {_action(step)}"
        return {"status": GoalStatus.WAITING, "risky": True, "reason": reason}
    failures = 0 if step["passed"] else position["failures"] + 1
    if failures and position["iteration"] == most:
        return spent | {"failures": failures}
    if failures >= goal["max_failures"]:
        return {"status": GoalStatus.BLOCKED, "failures": failures, "reason": f"{failures} failures in a row"}
    return {"failures": failures}


def _action(step: Record) -> str:
    return str(step.get("action") or step["text"])


def _needs_approval(steps: Sequence[Record], step: Record) -> bool:
    """An approval covers the action that it was asked for, until that has been taken."""
    recognised = step["phase"] in (Phase.DECIDE, Phase.ACT) and _RISKY.search(_action(step))
    if not (step.get("risky") or recognised):
        return False
    asked = next((n for n in reversed(range(len(steps))) if steps[n].get("risky") and "reason" in steps[n]), None)
    if asked is None or _action(steps[asked]) != _action(step) or steps[asked + 1].get("refused"):
        return True
    return any(each["phase"] == Phase.ACT and _action(each) == _action(step) for each in steps[asked + 1 :])


def _set_status(goal: Record, steps: Sequence[Record], step: Record, by_reviewer: bool) -> dict[str, Any]:
    before, status = position_after(steps), step["status"]
    if status not in _NEXT.get(before["status"], ()):
        raise BadInput(f"The goal is {spoken(before['status'])} and cannot become {spoken(status)}. {_choices(before)}")
    if status == GoalStatus.DONE and not is_verified(steps):
        raise BadInput("Done needs a passing verification after the last action. Record a verify step that passed.")
    if status != GoalStatus.ACTIVE:
        return {"status": status, "reason": step["text"]}
    if before["status"] == GoalStatus.WAITING and not by_reviewer:
        raise Forbidden(f"The goal waits for a person. Ask the user to run `everwhen goal approve {goal['id']}`.")
    return {"status": status, "failures": 0 if before["status"] == GoalStatus.BLOCKED else before["failures"]}


def _choices(position: Record) -> str:
    allowed = _NEXT.get(position["status"])
    return f"It can become: {', '.join(map(spoken, allowed))}." if allowed else "Start a new goal."
