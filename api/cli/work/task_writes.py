"""The subcommands of `everwhen task` that write."""

import re
from collections.abc import Callable
from typing import Any

import click

from ....schema.errors import BadInput
from ...client import Client
from ...work_requests import claim_task
from ..options import TIME, Command, json_option, project_option
from ..showing import RECEIPT_FIELDS, read_after_write
from ..terminal import print_result
from .task_reads import STATUSES
from .tasks import FIELDS, print_written, task_line

_WRITTEN = f"{{ {RECEIPT_FIELDS} task {{ {FIELDS} }} }}"
_ADD = f"mutation($project: String!, $task: TaskInput!) {{ addTask(project: $project, task: $task) {_WRITTEN} }}"
_UPDATE = f"""mutation($project: String!, $id: ID!, $update: TaskUpdate!, $at: DateTime) {{
  updateTask(project: $project, id: $id, update: $update, at: $at) {_WRITTEN} }}"""
_TASK = f"query($project: String!, $id: ID!) {{ task(project: $project, id: $id) {{ {FIELDS} }} }}"
_LINK_OPTIONS = {
    "labels": ("tag label", "LABEL", "A label."),
    "blockers": ("blocked-by", "ID", "A task that must close first."),
    "parents": ("parent", "ID", "The task that it is part of."),
    "discoveredFrom": ("discovered-from", "ID", "The task during which it came up."),
    "related": ("related", "ID", "A task worth seeing."),
    "facts": ("fact", "ID", "A fact or decision that it rests on."),
    "files": ("file", "PATH", "A file that it concerns."),
    "sessions": ("session", "KEY", "A session that worked on it."),
}
_UNIT_SECONDS = {"s": 1, "": 1, "m": 60, "h": 3_600, "d": 86_400}
_PRIORITY = click.IntRange(0, 4)

_id_argument = click.argument("task_id", metavar="ID")
_at_option = click.option("--at", type=TIME, help="When it happened. Default: now.")
_defer_option = click.option("--defer", "deferUntil", type=TIME, help="It is not ready before this time.")


def _link_options(prefix: str = "") -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for field, (names, metavar, meaning) in reversed(_LINK_OPTIONS.items()):
            flags = [f"--{prefix}{name}" for name in names.split()]
            text = f"Undo a --{names.split()[0]}." if prefix else meaning
            option = click.option(*flags, f"{prefix[:-1]}_{field}", metavar=metavar, multiple=True, help=text)
            command = option(command)
        return command

    return decorate


def _links(options: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Takes them out of `options`."""
    return {field: items for field in _LINK_OPTIONS if (items := options.pop(f"{prefix}_{field}"))}


def _update(project: str, task_id: str, update: dict[str, Any], as_json: bool, at: str | None = None) -> None:
    print_written(Client().execute(_UPDATE, project=project, id=task_id, update=update, at=at)["updateTask"], as_json)


@click.command()
@click.argument("title")
@project_option
@click.option("--description", "-d", help="What to do, and how to tell that it is done.")
@click.option("--type", "-t", default="task", help="Such as task, bug, feature, epic, chore or question.")
@click.option("--priority", "-P", type=_PRIORITY, default=2, help="From 0, the most urgent, to 4. Default: 2.")
@_defer_option
@_link_options()
@click.option("--key", help="Your own name for it, accepted as an id. Adding it again changes nothing.")
@_at_option
@json_option
def add(project: str, as_json: bool, **task: Any) -> None:
    """Add a task."""
    links = _links(task)
    print_written(Client().execute(_ADD, project=project, task=task | links)["addTask"], as_json)


@click.command()
@_id_argument
@project_option
@click.option("--title", help="A new title.")
@click.option("--description", "-d", help="A new description.")
@click.option("--type", "-t", help="A new type.")
@click.option("--priority", "-P", type=_PRIORITY, help="From 0, the most urgent, to 4.")
@click.option("--status", type=STATUSES, help="`open` also releases a claim and drops a defer date.")
@click.option("--reason", "closeReason", help="With --status closed: why.")
@_defer_option
@click.option("--note", help="Add a note: what was done, what was tried, what is left.")
@_link_options()
@_link_options("remove-")
@_at_option
@json_option
def update(task_id: str, project: str, status: str | None, at: str | None, as_json: bool, **changes: Any) -> None:
    """Change a task, or add a note to it."""
    links = {"add": _links(changes), "remove": _links(changes, "remove")}
    _update(project, task_id, changes | links | {"status": status and status.upper()}, as_json, at)


@click.command()
@_id_argument
@project_option
@click.option("--reason", "-r", help='Why. Default: "done".')
@_at_option
@json_option
def close(task_id: str, project: str, reason: str | None, at: str | None, as_json: bool) -> None:
    """Close a task, which frees those that wait for it."""
    _update(project, task_id, {"status": "CLOSED", "closeReason": reason}, as_json, at)


@click.command()
@_id_argument
@click.option("--on", "blockers", metavar="ID", multiple=True, required=True, help="The task that must close first.")
@project_option
@json_option
def block(task_id: str, blockers: tuple[str, ...], project: str, as_json: bool) -> None:
    """Make a task wait for another. A cycle is refused."""
    _update(project, task_id, {"add": {"blockers": blockers}}, as_json)


@click.command()
@_id_argument
@click.option("--on", "blockers", metavar="ID", multiple=True, required=True, help="The task not to wait for.")
@project_option
@json_option
def unblock(task_id: str, blockers: tuple[str, ...], project: str, as_json: bool) -> None:
    """Undo `block`."""
    _update(project, task_id, {"remove": {"blockers": blockers}}, as_json)


@click.command()
@_id_argument
@click.option("--as", "claimant", metavar="NAME", help="Who takes it. Default: you.")
@click.option("--lease", default="1h", metavar="TIME", help="How long, such as 90s, 30m, 2h or 1d. Default: 1h.")
@click.option("--renew", is_flag=True, help="Extend a claim that you hold.")
@project_option
@json_option
def claim(task_id: str, claimant: str | None, lease: str, renew: bool, project: str, as_json: bool) -> None:
    """Take a ready task. Of several claimants one wins, and the rest exit with 1."""
    if not (length := re.fullmatch(r"([0-9]{1,7}) ?([smhd]?)", lease)):
        raise BadInput(f"{lease!r} is not a length of time. Write it as 90s, 30m, 2h or 1d.")
    seconds = min(int(length[1]) * _UNIT_SECONDS[length[2]], 2**31 - 1)
    client = Client()
    held = claim_task(client.execute, project=project, id=task_id, by=claimant, seconds=seconds, renew=renew)
    if found := read_after_write(client, _TASK, project=project, id=held["id"]):
        print_result(as_json, found["task"], task_line(found["task"]))
    else:
        print_result(as_json, held, f"Claimed {held['id']}.")


COMMANDS = [add, update, close, block, unblock, claim]
