import dataclasses
import os
import shlex
import signal
from typing import TYPE_CHECKING

import click

from ....schema.errors import BadInput
from ...client import Client
from ..common import json_option, note, plain, print_json, project_option
from ..showing import Record

if TYPE_CHECKING:
    from ....schema.settings.agents import Agents
    from ..work.auto import Auto


@click.command()
@click.argument("goal", required=False)
@project_option
@click.option("--agent", "work", metavar="COMMAND", help="The agent that works. Default: `work` under [agents].")
@click.option("--planner", "plan", metavar="COMMAND", help="An agent that plans first. Default: `plan` there.")
@click.option("--verify", metavar="COMMAND", help="Exits with 0 when the work is right. Default: `verify` there.")
@click.option("--label", "labels", multiple=True, help="Only tasks with this label.")
@click.option("--max-tasks", type=click.IntRange(1), default=10, show_default=True, help="Stop after this many.")
@click.option("--keep-going", is_flag=True, help="Take the next task even after one did not pass.")
@click.option("--as", "claimant", metavar="NAME", help="The name to claim tasks under.")
@click.option("--dry-run", is_flag=True, help="Show what would be done. Starts and writes nothing.")
@json_option
def command(
    goal: str | None,
    project: str,
    labels: tuple[str, ...],
    max_tasks: int,
    keep_going: bool,
    claimant: str | None,
    dry_run: bool,
    as_json: bool,
    **commands: str | None,
) -> None:
    """Work through GOAL, which is an id or the title of a new one, or else through the ready tasks.

    For each: claim, hand over the brief, run the verify command, record, and close or block. Exits with 1 if
    something did not pass.
    """
    from ..work.auto import Auto

    client = Client()
    name = claimant or f"auto@{client.home.machine}:{os.getpid()}"
    auto = Auto(client, project, _agents(client, commands), name, lambda text: note(plain(text)))
    if dry_run:
        _preview(auto, goal, labels, max_tasks, as_json)
        return
    # Being told to stop gives the task back, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    results = [auto.work_on_goal(auto.goal_named(goal))] if goal else _tasks(auto, labels, max_tasks, keep_going)
    if as_json:
        print_json(results)
    else:
        lines = (f"{each['id']}  {each['title']}: {'passed' if each['passed'] else 'not done'}" for each in results)
        click.echo(plain("\n".join(lines)) or "No task is ready.")
    raise SystemExit(not all(each["passed"] for each in results))


def _agents(client: Client, commands: dict[str, str | None]) -> "Agents":
    from ....graph.settings import load
    from ....schema.settings.agents import Agents
    from ..work.launch import checked_command, words_of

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
    return dataclasses.replace(agents, work=work, plan=plan, verify=verify)


def _tasks(auto: "Auto", labels: tuple[str, ...], most: int, keep_going: bool) -> list[Record]:
    results: list[Record] = []
    tried: set[str] = set()
    while len(results) < most and (keep_going or all(each["passed"] for each in results)):
        task = next((task for task in auto.ready_tasks(labels) if task["id"] not in tried), None)
        if task is None:
            break
        tried.add(task["id"])
        auto.say(f"Taking {task['key'] or task['id']}: {task['title']}")
        results += filter(None, [auto.work_on_task(task)])
    return results


def _preview(auto: "Auto", goal: str | None, labels: tuple[str, ...], most: int, as_json: bool) -> None:
    found = [auto.goal_named(goal, start=False)] if goal else auto.ready_tasks(labels)[:most]
    work = [{"id": each.get("id"), "title": each["title"]} for each in found]
    commands = {name: words for name in ("plan", "work", "verify") if (words := getattr(auto.agents, name))}
    if as_json:
        print_json({"work": work, "commands": commands})
        return
    for each in work:
        click.echo(plain(f"Would work on {each['id'] or 'a new goal'}: {each['title']}"))
    for name, words in commands.items():
        click.echo(plain(f"To {name}, would run: {shlex.join(words)}"))
    if not goal:
        click.echo("Tasks that become ready on the way would follow." if work else "No task is ready.")
