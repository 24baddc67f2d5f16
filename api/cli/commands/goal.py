from typing import Any

import click

from ...client import Client
from ...reviewer import reviewer_client
from ...work_requests import GOAL, GOALS, RECORD_STEP, SET_STATUS, START_GOAL, UNFINISHED, goal_state
from ..common import as_of_options, dim, json_option, plain, print_json, project_option
from ..showing import Record, choice_of, indented, print_receipt, take
from ..work.ledger_file import by_option

_id_argument = click.argument("goal_id", metavar="ID")
_reason_option = click.option("--reason", help="Why.")


@click.group()
def command() -> None:
    """Work towards a goal in a recorded loop with bounds: observe, orient, decide, act, verify."""


def _line(goal: Record) -> str:
    return plain(f"{goal['id']}  {goal['title']}  ") + dim(plain(goal_state(goal)))


def _write(client: Client, mutation: str, as_json: bool, **variables: Any) -> None:
    receipt = client.execute(mutation, **variables)["written"]
    goal = receipt["goal"]
    if as_json:
        print_json({"id": variables.get("id", receipt["ids"][0]), **(goal or {}), "state": receipt["state"]})
    else:
        print_receipt(receipt, False, "\n".join(filter(None, (_line(goal), goal["warning"]))) if goal else "")


@command.command()
@click.argument("title")
@project_option
@click.option("--done-when", "doneWhen", help="How to verify it.")
@click.option("--task", metavar="ID", help="The task that it serves.")
@click.option("--max-iterations", "maxIterations", type=int, help="Abort after this many. Default: 12.")
@click.option("--max-failures", "maxFailures", type=int, help="Block after this many in a row. Default: 3.")
@json_option
def start(project: str, as_json: bool, **goal: Any) -> None:
    """Start a goal."""
    _write(Client(), START_GOAL, as_json, project=project, goal=goal)


@command.command()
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
    _write(Client(), RECORD_STEP, as_json, project=project, id=goal_id, step=step | {"phase": phase.upper()})


def _status_command(name: str, status: str, meaning: str) -> None:
    @command.command(name, help=meaning)
    @_id_argument
    @project_option
    @_reason_option
    @json_option
    def set_status(goal_id: str, project: str, reason: str | None, as_json: bool) -> None:
        _write(Client(), SET_STATUS, as_json, project=project, id=goal_id, status=status, reason=reason)


_status_command("done", "DONE", "Finish a goal. Its last verification must have passed.")
_status_command("abort", "ABORTED", "Give a goal up.")
_status_command("block", "BLOCKED", "Mark a goal as blocked.")
_status_command("wait", "WAITING", "Make a goal wait for a person.")
_status_command("resume", "ACTIVE", "Go on with a blocked goal.")


@command.command()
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
    _write(reviewer_client(by), SET_STATUS, as_json, project=project, id=goal_id, **change)


@command.command("list")
@project_option
@click.option("--all", "everything", is_flag=True, help="Done and aborted goals too.")
@as_of_options
@json_option
def list_(project: str, everything: bool, as_of: Record, as_json: bool) -> None:
    """List goals, newest first."""
    statuses = None if everything else UNFINISHED
    goals = take(Client(), GOALS, "goals", None, project=project, statuses=statuses, asOf=as_of)
    print_json(goals) if as_json else click.echo("\n".join(map(_line, goals)) or "No goals.")


@command.command()
@_id_argument
@project_option
@as_of_options
@json_option
def show(goal_id: str, project: str, as_of: Record, as_json: bool) -> None:
    """Show a goal with every step."""
    goal = Client().execute(GOAL, project=project, id=goal_id, asOf=as_of)["goal"]
    if as_json:
        print_json(goal)
        return
    click.echo(_line(goal) + (plain(f"\nDone when: {goal['doneWhen']}") if goal["doneWhen"] else ""))
    for each in goal["steps"]:
        outcome = {True: " (passed)", False: " (failed)", None: ""}[each["passed"]]
        click.echo(dim(f"{each['iteration']:>3} {each['phase'].lower():<8}") + plain(each["text"] + outcome))
        for detail in filter(None, (each["action"], *each["evidence"], each["warning"])):
            click.echo(dim(indented(plain(detail), " " * 14)))
