"""The subcommands of `everwhen task` that only read."""

from typing import Any

import click

from ....schema.limits import ROWS_PER_PAGE
from ...client import Client
from ..options import choice_of, clock_options, json_option, limit_option, project_option, upper
from ..showing import note_more, take
from ..terminal import print_json, print_result
from .tasks import DETAILS, FIELDS, LIST, UNCLOSED, nested, print_details, print_tasks, tree_lines

STATUSES = choice_of("open in_progress blocked deferred closed")
_SHOW = "query($project: String!, $id: ID!, $asOf: AsOf) {{ task(project: $project, id: $id, asOf: $asOf) {{ {} }} }}"
_READY = f"""query($project: String!, $type: String, $labels: [String!], $asOf: AsOf, $first: Int!) {{
  readyTasks(project: $project, type: $type, labels: $labels, asOf: $asOf, first: $first) {{ {FIELDS} }} }}"""

_type_option = click.option("--type", help="Only tasks of this type.")
_label_option = click.option("--tag", "--label", "labels", multiple=True, help="Only tasks with this label.")
_limit_option = limit_option("tasks", None, click.IntRange(min=0))


@click.command("list")
@project_option
@click.option("--status", "statuses", type=STATUSES, multiple=True, help="Default: all but closed.")
@click.option("--all", "everything", is_flag=True, help="Closed tasks too.")
@_type_option
@_label_option
@click.option("--priority", type=click.IntRange(0, 4), help="Only this priority.")
@click.option("--claimed-by", "claimedBy", metavar="NAME", help="Only those that NAME holds.")
@click.option("--parent", metavar="ID", help="Only the parts of this task.")
@click.option("--search", "text", help="Only those with this text in the title or description.")
@_limit_option
@clock_options
@json_option
def list_(
    statuses: tuple[str, ...], everything: bool, limit: int | None, as_of: Any, as_json: bool, **wanted: Any
) -> None:
    """List tasks by priority. With --valid-at, what was open on that date."""
    chosen = upper(statuses) or (None if everything else UNCLOSED)
    print_tasks(take(Client(), LIST, "tasks", limit, statuses=chosen, asOf=as_of, **wanted), as_json, "No tasks.")


@click.command(short_help="List what can be started.")
@project_option
@_type_option
@_label_option
@_limit_option
@clock_options
@json_option
def ready(limit: int | None, as_of: Any, as_json: bool, **wanted: Any) -> None:
    """List what can be started: open, not deferred, with no unclosed blocker and no blocked ancestor."""
    client, first = Client(), ROWS_PER_PAGE if limit is None else min(limit + 1, ROWS_PER_PAGE)
    tasks = client.execute(_READY, first=first, asOf=as_of, **wanted)["readyTasks"]
    if len(tasks) == ROWS_PER_PAGE:
        tasks = take(client, LIST, "tasks", limit, statuses=["OPEN"], blocked=False, asOf=as_of, **wanted)
    elif limit is not None and len(tasks) > limit:
        note_more(limit)
    print_tasks(tasks[:limit], as_json, "No task is ready.")


@click.command(short_help="List the tasks that are blocked, with what they wait for.")
@project_option
@_limit_option
@clock_options
@json_option
def blocked(project: str, limit: int | None, as_of: Any, as_json: bool) -> None:
    """List the tasks that are marked blocked or wait for another, with what they wait for."""
    tasks = take(Client(), LIST, "tasks", limit, project=project, statuses=UNCLOSED, blocked=True, asOf=as_of)
    print_tasks(tasks, as_json, "No task is blocked.")


@click.command()
@click.argument("task_id", metavar="ID")
@project_option
@clock_options
@json_option
def show(task_id: str, project: str, as_of: Any, as_json: bool) -> None:
    """Show a task with its links and notes."""
    task = Client().execute(_SHOW.format(DETAILS), project=project, id=task_id, asOf=as_of)["task"]
    print_json(task) if as_json else print_details(task)


@click.command()
@click.argument("task_id", metavar="[ID]", required=False)
@project_option
@click.option("--all", "everything", is_flag=True, help="Closed tasks too; with an ID they are always shown.")
@clock_options
@json_option
def tree(task_id: str | None, project: str, everything: bool, as_of: Any, as_json: bool) -> None:
    """Show tasks under their parents, with what each waits for."""
    client, scope = Client(), {"project": project, "asOf": as_of}
    roots = [client.execute(_SHOW.format(FIELDS), id=task_id, **scope)["task"]] if task_id else None
    tasks = take(client, LIST, "tasks", None, statuses=None if everything or roots else UNCLOSED, **scope)
    shown = {task["id"] for task in tasks}
    found = nested(tasks, roots or [task for task in tasks if not any(each["id"] in shown for each in task["parents"])])
    print_result(as_json, found, "\n".join(tree_lines(found)) or "No tasks.")


COMMANDS = [list_, ready, blocked, show, tree]
