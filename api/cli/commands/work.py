"""Plan and do work."""

import os
import shlex
import signal
import subprocess
from typing import TYPE_CHECKING, Any

import click

from ...client import Client
from ...reviewer import reviewer_client
from ...work_requests import (
    BUDGET_TOKENS,
    GOAL,
    GOALS,
    RECORD_STEP,
    REHYDRATE_TEXT,
    SET_STATUS,
    START_GOAL,
    UNFINISHED,
    goal_state,
    recent_commits,
)
from ..options import by_option, choice_of, clock_options, json_option, project_option
from ..showing import Record, print_receipt, take
from ..terminal import dim, indented, note, plain, print_json, print_result
from ..work import task_reads, task_writes

if TYPE_CHECKING:
    from ..work.auto import Auto


@click.group(
    commands=[*task_reads.COMMANDS, *task_writes.COMMANDS],
    short_help="Keep track of what is ready, who has it and what it waits for.",
)
def task_command() -> None:
    """Keep track of work: what is ready, who has it, and what it waits for.

    An ID is a task's id, the first four or more digits of it, or its key.
    """


_id_argument = click.argument("goal_id", metavar="ID")
_reason_option = click.option("--reason", help="Why.")


@click.group(short_help="Work towards a goal in a recorded loop with bounds.")
def goal_command() -> None:
    """Work towards a goal in a recorded loop with bounds: observe, orient, decide, act, verify."""


def _goal_line(goal: Record) -> str:
    return plain(f"{goal['id']}  {goal['title']}  ") + dim(plain(goal_state(goal)))


def _write_goal(client: Client, mutation: str, as_json: bool, **variables: Any) -> None:
    receipt = client.execute(mutation, **variables)["written"]
    goal = receipt["goal"]
    if as_json:
        print_json({"id": variables.get("id", receipt["ids"][0]), **(goal or {}), "state": receipt["state"]})
    else:
        lines = (_goal_line(goal), goal["warning"]) if goal else (f"Stored: {receipt['ids'][0]}.",)
        print_receipt(receipt, False, "\n".join(filter(None, lines)))


@goal_command.command()
@click.argument("title")
@project_option
@click.option("--done-when", "doneWhen", help="How to verify it.")
@click.option("--task", metavar="ID", help="The task that it serves.")
@click.option("--max-iterations", "maxIterations", type=int, help="Abort after this many. Default: 12.")
@click.option("--max-failures", "maxFailures", type=int, help="Block after this many in a row. Default: 3.")
@json_option
def start(project: str, as_json: bool, **goal: Any) -> None:
    """Start a goal."""
    _write_goal(Client(), START_GOAL, as_json, project=project, goal=goal)


@goal_command.command()
@_id_argument
@click.argument("phase", type=choice_of("observe orient decide act verify"))
@click.argument("text")
@project_option
@click.option("--passed/--failed", default=None, help="How an action or a verification went.")
@click.option("--evidence", multiple=True, help="Output, a path or a record's id that backs it.")
@click.option("--action", help="The command or change.")
@click.option("--approach", help="A short name for the approach.")
@click.option("--risky", is_flag=True, help="Wait for a person. Record it before acting.")
@click.option("--next", help="What you mean to do next.")
@json_option
def step(goal_id: str, phase: str, project: str, as_json: bool, **step: Any) -> None:
    """Record a step. Read the status that it prints: the bounds may stop the goal."""
    _write_goal(Client(), RECORD_STEP, as_json, project=project, id=goal_id, step=step | {"phase": phase.upper()})


def _status_command(name: str, status: str, meaning: str) -> None:
    @goal_command.command(name, help=meaning)
    @_id_argument
    @project_option
    @_reason_option
    @json_option
    def set_status(goal_id: str, project: str, reason: str | None, as_json: bool) -> None:
        _write_goal(Client(), SET_STATUS, as_json, project=project, id=goal_id, status=status, reason=reason)


_status_command("done", "DONE", "Finish a goal. Its last verification must have passed.")
_status_command("abort", "ABORTED", "Give a goal up.")
_status_command("block", "BLOCKED", "Mark a goal as blocked.")
_status_command("wait", "WAITING", "Make a goal wait for a person.")
_status_command("resume", "ACTIVE", "Go on with a blocked goal.")


@goal_command.command()
@_id_argument
@project_option
@click.option("--refuse", is_flag=True, help="Go on, but without that action.")
@_reason_option
@by_option
@json_option
def approve(goal_id: str, project: str, refuse: bool, reason: str | None, by: str | None, as_json: bool) -> None:
    """As a person, let a waiting goal go on with its risky action."""
    verdict = ("refused" if refuse else "approved") + (f" by {by}" if by else "") + (f": {reason}" if reason else "")
    change = {"status": "ACTIVE", "reason": verdict, "refuse": refuse}
    _write_goal(reviewer_client(), SET_STATUS, as_json, project=project, id=goal_id, **change)


@goal_command.command("list")
@project_option
@click.option("--all", "everything", is_flag=True, help="Done and aborted goals too.")
@clock_options
@json_option
def list_(project: str, everything: bool, as_of: Record, as_json: bool) -> None:
    """List goals, newest first."""
    statuses = None if everything else UNFINISHED
    goals = take(Client(), GOALS, "goals", None, project=project, statuses=statuses, asOf=as_of)
    print_result(as_json, goals, "\n".join(map(_goal_line, goals)) or "No goals.")


@goal_command.command()
@_id_argument
@project_option
@clock_options
@json_option
def show(goal_id: str, project: str, as_of: Record, as_json: bool) -> None:
    """Show a goal with every step."""
    goal = Client().execute(GOAL, project=project, id=goal_id, asOf=as_of)["goal"]
    if as_json:
        print_json(goal)
        return
    click.echo(_goal_line(goal) + (plain(f"\nDone when: {goal['doneWhen']}") if goal["doneWhen"] else ""))
    for each in goal["steps"]:
        outcome = {True: " (passed)", False: " (failed)", None: ""}[each["passed"]]
        click.echo(dim(f"{each['iteration']:>3} {each['phase'].lower():<8}") + plain(each["text"] + outcome))
        for detail in filter(None, (each["action"], *each["evidence"], each["warning"])):
            click.echo(dim(indented(plain(detail), " " * 14)))


_LEAD = "This is where work on the project stands. Read it, then wait for the user's request."


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("words", metavar="[COMMAND]...", nargs=-1)
@project_option
@click.option("--budget", type=click.IntRange(0, 20_000), default=BUDGET_TOKENS, show_default=True, help="In tokens.")
@click.option("--dry-run", is_flag=True, help="Show the command and the brief. Starts no agent.")
def run_command(words: tuple[str, ...], project: str, budget: int, dry_run: bool) -> None:
    """Start your agent, already briefed with `everwhen rehydrate`.

    The default is `run` under [agents], else the first of claude, codex, gemini and opencode that is installed.
    `{prompt}` or `{prompt_file}` in the command says where the brief goes.
    """
    from ....graph.settings import load
    from ....schema.settings import Agents
    from ..work.launch import briefed, installed_agent, prepared

    client = Client()
    agent = briefed(list(words or load(client.home, Agents).run or [installed_agent()]))
    found = client.execute(REHYDRATE_TEXT, project=project, budget=budget, commits=recent_commits(os.getcwd()))
    brief = f"{_LEAD}\n\n{found['rehydrate']['text']}"
    if dry_run:
        click.echo(plain(f"Would run: {' '.join(agent)}\n\n{brief}"))
        return
    with prepared(agent, brief, {}) as (arguments, environment):
        process = subprocess.Popen(arguments, env=environment)
        # Ctrl-C is the agent's to handle.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        raise SystemExit(process.wait())


@click.command(short_help="Have your agent work through a goal, or the ready tasks.")
@click.argument("goal", required=False)
@project_option
@click.option("--agent", "work", metavar="COMMAND", help="The agent that works. Default: `work` under [agents].")
@click.option("--planner", "plan", metavar="COMMAND", help="An agent that plans first. Default: `plan` there.")
@click.option("--verify", metavar="COMMAND", help="Exits with 0 when the work is right. Default: `verify` there.")
@click.option("--tag", "--label", "labels", multiple=True, help="Only tasks with this label.")
@click.option("--max-tasks", type=click.IntRange(1), default=10, show_default=True, help="Stop after this many.")
@click.option("--keep-going", is_flag=True, help="Take the next task even after one did not pass.")
@click.option("--as", "claimant", metavar="NAME", help="The name to claim tasks under.")
@click.option("--dry-run", is_flag=True, help="Show what would be done. Starts and writes nothing.")
@json_option
def auto_command(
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
    from ..work.auto import Auto, chosen_agents

    client = Client()
    name = claimant or f"auto@{client.home.machine}:{os.getpid()}"
    auto = Auto(client, project, chosen_agents(client, commands), name, lambda text: note(plain(text)))
    if dry_run:
        _preview_auto(auto, goal, labels, max_tasks, as_json)
        return
    # Being told to stop gives the task back, as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    results = [auto.work_on_goal(auto.goal_named(goal))] if goal else auto.work_on_tasks(labels, max_tasks, keep_going)
    lines = (f"{each['id']}  {each['title']}: {'passed' if each['passed'] else 'not done'}" for each in results)
    print_result(as_json, results, plain("\n".join(lines)) or "No task is ready.")
    raise SystemExit(not all(each["passed"] for each in results))


def _preview_auto(auto: "Auto", goal: str | None, labels: tuple[str, ...], most: int, as_json: bool) -> None:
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
