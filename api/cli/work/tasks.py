"""How tasks are asked for and shown in a terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

import click

from ..showing import PAGE_INFO, Record, print_receipt
from ..terminal import dim, indented, plain, print_json, print_result, short_time

_LINKED = "{ id key title status }"
FIELDS = f"""id key title description type priority status ready stale labels files sessions deferUntil claimedBy
  leaseUntil closeReason createdBy createdAt updatedAt closedAt
  blockers {_LINKED} blockedBy {_LINKED} parents {_LINKED}"""
DETAILS = f"""{FIELDS} blocks {_LINKED} children {_LINKED} discoveredFrom {_LINKED} related {_LINKED}
  facts {{ id text holds replacedBy {{ id text }} }} notes {{ text by at }}
  history {{ at recordedAt by status fields }}"""
LIST = f"""query($project: String!, $statuses: [TaskStatus!], $type: String, $labels: [String!], $priority: Int,
  $claimedBy: String, $parent: ID, $text: String, $blocked: Boolean, $asOf: AsOf, $first: Int!, $after: String) {{
  tasks(project: $project, statuses: $statuses, type: $type, labels: $labels, priority: $priority,
    claimedBy: $claimedBy, parent: $parent, text: $text, blocked: $blocked, asOf: $asOf, first: $first,
    after: $after) {{ nodes {{ {FIELDS} }} {PAGE_INFO} }} }}"""
UNCLOSED = ["OPEN", "IN_PROGRESS", "BLOCKED", "DEFERRED"]

_LINKS = {
    "blockers": "blocked by",
    "blocks": "blocks",
    "parents": "part of",
    "children": "parts",
    "discoveredFrom": "found in",
    "related": "related",
}


def name_of(task: Record) -> str:
    return str(task["key"] or task["id"])


def task_line(task: Record) -> str:
    waits = ", ".join(map(name_of, task["blockedBy"]))
    remarks = [
        None if task["status"] == "OPEN" else task["status"].lower().replace("_", " "),
        task["claimedBy"] and f"claimed by {task['claimedBy']}",
        task["deferUntil"] and f"until {short_time(task['deferUntil'])}",
        waits and f"waits for {waits}",
        None if task["type"] == "task" else task["type"],
        *(f"#{label}" for label in task["labels"]),
    ]
    stale = click.style("  rests on a fact that no longer holds", fg="yellow") if task["stale"] else ""
    shown = plain(" · ".join(filter(None, remarks)))
    return f"{plain(name_of(task))}  P{task['priority']}  {plain(task['title'])}{shown and '  ' + dim(shown)}{stale}"


def print_tasks(tasks: Sequence[Record], as_json: bool, otherwise: str) -> None:
    print_result(as_json, tasks, "\n".join(map(task_line, tasks)) or otherwise)


def print_written(receipt: Record, as_json: bool) -> None:
    task = receipt["task"]
    if as_json:
        print_json({"id": receipt["ids"][0], **(task or {}), "state": receipt["state"]})
    else:
        print_receipt(receipt, False, task_line(task) if task else f"Stored: {receipt['ids'][0]}.")


def print_details(task: Record) -> None:
    click.echo(task_line(task))
    if task["description"]:
        click.echo(f"\n{indented(plain(task['description']), '  ')}\n")
    for label, value in _details(task):
        click.echo(f"{dim(label.ljust(11))} {plain(value)}")


def _details(task: Record) -> Iterator[tuple[str, str]]:
    yield "id", task["id"]
    yield "created", " by ".join(filter(None, (short_time(task["createdAt"]), task["createdBy"])))
    if task["leaseUntil"]:
        yield "lease", f"until {short_time(task['leaseUntil'])}"
    if task["closedAt"]:
        yield "closed", ": ".join(filter(None, (short_time(task["closedAt"]), task["closeReason"])))
    for field, label in _LINKS.items():
        yield from ((label, f"{name_of(each)}  {each['title']} ({each['status'].lower()})") for each in task[field])
    for fact in task["facts"]:
        successors = "; ".join(each["text"] for each in fact["replacedBy"])
        change = "" if fact["holds"] else f" (replaced by: {successors})" if successors else " (no longer holds)"
        yield "rests on", f"{fact['id']}  {fact['text']}{change}"
    yield from ((name[:-1], each) for name in ("files", "sessions") for each in task[name])
    for each in task["notes"]:
        yield "note", f"{short_time(each['at'])} {each['by']}: {each['text']}".replace("\n", "\n" + " " * 12)


def nested(tasks: Sequence[Record], roots: Sequence[Record]) -> list[Record]:
    """Each root with its `children`, to any depth. A task with two parents is expanded under the first."""
    children: dict[str, list[Record]] = {}
    for task in tasks:
        for parent in task["parents"]:
            children.setdefault(parent["id"], []).append(task)
    top: list[dict[str, Any]] = [dict(root) for root in roots]
    waiting, expanded = list(top), set()
    for task in waiting:
        task["children"] = [] if task["id"] in expanded else [dict(each) for each in children.get(task["id"], ())]
        expanded.add(task["id"])
        waiting += task["children"]
    return top


def tree_lines(roots: Sequence[Record]) -> Iterator[str]:
    stack = [(root, "", "") for root in reversed(roots)]
    while stack:
        task, lead, rest = stack.pop()
        yield dim(lead) + task_line(task) if lead else task_line(task)
        for place, child in enumerate(reversed(task["children"])):
            stack.append((child, rest + ("├─ " if place else "└─ "), rest + ("│  " if place else "   ")))
