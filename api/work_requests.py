"""The GraphQL about goals, claims and rehydration that the command line, MCP and `auto` share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..schema.errors import BadInput, DaemonUnavailable
from ..schema.times import format_instant

GOAL_FIELDS = """id title doneWhen status reason iteration maxIterations failures maxFailures verified warning createdAt
  task { id } steps { id phase text evidence action approach passed risky refused next iteration warning by at }"""
_WRITTEN = f"{{ state ids recordedAt goal {{ {GOAL_FIELDS} }} }}"
START_GOAL = f"""mutation($project: String!, $goal: GoalInput!) {{
  written: startGoal(project: $project, goal: $goal) {_WRITTEN} }}"""
RECORD_STEP = f"""mutation($project: String!, $id: ID!, $step: StepInput!) {{
  written: recordStep(project: $project, goal: $id, step: $step) {_WRITTEN} }}"""
SET_STATUS = f"""mutation($project: String!, $id: ID!, $status: GoalStatus!, $reason: String,
  $refuse: Boolean! = false) {{
  written: setGoalStatus(project: $project, id: $id, status: $status, reason: $reason, refuse: $refuse) {_WRITTEN} }}"""
GOAL = f"""query($project: String!, $id: ID!, $asOf: AsOf) {{
  goal(project: $project, id: $id, asOf: $asOf) {{ {GOAL_FIELDS} }} }}"""
GOALS = f"""query($project: String!, $statuses: [GoalStatus!], $asOf: AsOf, $first: Int!, $after: String) {{
  goals(project: $project, statuses: $statuses, asOf: $asOf, first: $first, after: $after) {{
    nodes {{ {GOAL_FIELDS} }} pageInfo {{ hasNextPage endCursor }} }} }}"""
UNFINISHED = ["ACTIVE", "WAITING", "BLOCKED"]
CHECKPOINT = """mutation($project: String!, $checkpoint: CheckpointInput!) {
  checkpoint(project: $project, checkpoint: $checkpoint) { state ids recordedAt } }"""
_REHYDRATE = """query($project: String!, $budget: Int!, $commits: [CommitInput!], $asOf: AsOf) {{
  rehydrate(project: $project, budgetTokens: $budget, commits: $commits, asOf: $asOf) {{ {} }} }}"""
_PARTS = "next ledger goals steps checkpoints claimed ready questions left changes commits"
REHYDRATE_TEXT = _REHYDRATE.format("text")
REHYDRATE_PARTS = _REHYDRATE.format(
    " ".join(f"{part} {{ id text notes }}" for part in _PARTS.split()) + " since leftOut tokens pending parked degraded"
)
_CLAIM = """mutation($project: String!, $id: ID!, $by: String, $seconds: Int! = 3600, $renew: Boolean!, $key: String!) {
  claimTask(project: $project, id: $id, by: $by, leaseSeconds: $seconds, renew: $renew, key: $key) {
    id key title claimedBy leaseUntil } }"""
BUDGET_TOKENS = 3_000
_COMMITS = 20


def claim_task(execute: Callable[..., dict[str, Any]], **variables: Any) -> dict[str, Any]:
    """If the daemon's answer is lost it asks again, and by the key learns what became of the first request."""
    variables["key"] = os.urandom(10).hex()
    try:
        return dict(execute(_CLAIM, **variables)["claimTask"])
    except DaemonUnavailable:
        return dict(execute(_CLAIM, **variables)["claimTask"])


def recent_commits(folder: str) -> list[dict[str, str]]:
    """Empty outside a repository."""
    from ..extractors.sources.git.objects import log

    try:
        commits = log(Path(folder), f"--max-count={_COMMITS}", "--no-renames")
    except BadInput:
        return []
    return [{"id": each.sha, "subject": each.subject, "at": format_instant(each.committed_at)} for each in commits]


def goal_state(goal: dict[str, Any]) -> str:
    """Has none of the goal's own text but its reason."""
    reason = f": {goal['reason']}" if goal["reason"] else ""
    failures = f", {goal['failures']} of {goal['maxFailures']} failures in a row" if goal["failures"] else ""
    return f"{goal['status'].lower()}{reason} (iteration {goal['iteration']} of {goal['maxIterations']}{failures})"
