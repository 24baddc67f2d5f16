"""The `tasks` tool."""

from typing import Any

from ...work_requests import claim_task
from ..results import acknowledged, as_json, line, listing, without_blanks
from ..tool import PROJECT, Call, Parameter, Tool

_FIELDS = "id key title type priority status stale claimedBy leaseUntil blockedBy { id }"
_WRITTEN = "{ state ids }"
_READY = f"query($project: String!) {{ nodes: readyTasks(project: $project, first: 20) {{ {_FIELDS} }} }}"
_LIST = f"""query($project: String!, $statuses: [TaskStatus!], $text: String) {{
  tasks(project: $project, statuses: $statuses, text: $text, first: 50) {{ total nodes {{ {_FIELDS} }} }} }}"""
_SHOW = f"""query($project: String!, $id: ID!) {{ task(project: $project, id: $id) {{ {_FIELDS} description labels
  files closeReason parents {{ id title }} children {{ id title status }}
  facts {{ id text holds }} notes {{ text at }} }} }}"""
_ADD = f"mutation($project: String!, $task: TaskInput!) {{ addTask(project: $project, task: $task) {_WRITTEN} }}"
_UPDATE = f"""mutation($project: String!, $id: ID!, $update: TaskUpdate!) {{
  updateTask(project: $project, id: $id, update: $update) {_WRITTEN} }}"""
_STATUSES = ("OPEN", "IN_PROGRESS", "BLOCKED", "DEFERRED", "CLOSED")
_LINKS = {"blocked_by": "blockers", "parents": "parents", "facts": "facts"}
_DESCRIBING = ("title", "type", "priority")


def _line(task: dict[str, Any]) -> str:
    waits = ", ".join(each["id"] for each in task["blockedBy"])
    return line(
        task["title"],
        f"P{task['priority']}",
        task["type"],
        task["status"].lower(),
        task["claimedBy"] and f"claimed by {task['claimedBy']}",
        waits and f"waits for {waits}",
        "rests on a fact that no longer holds" if task["stale"] else None,
        task["key"],
        task["id"],
    )


def _ready(call: Call) -> str:
    call.only("action", purpose="to list ready tasks")
    return listing(map(_line, call.execute(_READY)["nodes"]), "No task is ready.")


def _list(call: Call) -> str:
    call.only("action", "status", "text", purpose="to list tasks")
    statuses = [call.get("status")] if call.get("status") else _STATUSES[:-1]
    page = call.execute(_LIST, statuses=statuses, text=call.get("text"))["tasks"]
    rest = page["total"] - len(page["nodes"])
    warning = f"\n{rest:,} more. Narrow it with `text`." if rest else ""
    return listing(map(_line, page["nodes"]), "No tasks.") + warning


def _show(call: Call) -> str:
    call.only("action", "id", purpose="to show a task")
    return as_json(without_blanks(call.execute(_SHOW, id=call.need("id", "to show a task"))["task"]))


def _links(call: Call) -> dict[str, Any]:
    return {_LINKS[name]: ids for name, ids in call.given(*_LINKS).items()}


def _add(call: Call) -> str:
    call.only("action", "text", *_DESCRIBING, *_LINKS, purpose="to add a task")
    call.need("title", "to add a task")
    task = call.given(*_DESCRIBING) | _links(call) | {"description": call.get("text")}
    return acknowledged("Added", call.execute(_ADD, task=task)["addTask"])


def _update(call: Call) -> str:
    call.only("action", "id", "text", "status", *_DESCRIBING, *_LINKS, purpose="to update a task")
    update = call.given("status", *_DESCRIBING) | {"add": _links(call), "note": call.get("text")}
    receipt = call.execute(_UPDATE, id=call.need("id", "to update a task"), update=update)["updateTask"]
    return acknowledged("Updated", receipt)


def _close(call: Call) -> str:
    call.only("action", "id", "text", purpose="to close a task")
    update = {"status": "CLOSED", "closeReason": call.get("text")}
    receipt = call.execute(_UPDATE, id=call.need("id", "to close a task"), update=update)["updateTask"]
    return acknowledged("Closed", receipt)


def _claim(call: Call) -> str:
    call.only("action", "id", purpose="to claim a task")
    renew = call.get("action") == "renew"
    task = claim_task(call.execute, id=call.need("id", "to claim a task"), by=call.host, renew=renew)
    return f"Claimed {task['id']} until {task['leaseUntil']}."


_ACTIONS = {
    "ready": _ready,
    "list": _list,
    "show": _show,
    "add": _add,
    "update": _update,
    "close": _close,
    "claim": _claim,
    "renew": _claim,
}

TASKS = Tool(
    "Shared tasks. Claim a ready one before working on it.",
    {
        "action": Parameter(choices=tuple(_ACTIONS), required=True),
        **dict.fromkeys(("id", "title", "type"), Parameter()),
        "text": Parameter(description="Description, note, close reason or search"),
        "priority": Parameter("integer", "0 (urgent) to 4"),
        "status": Parameter(choices=_STATUSES),
        **dict.fromkeys(_LINKS, Parameter("array")),
        **PROJECT,
    },
    lambda call: _ACTIONS[call.get("action")](call),
    "adds",
)
