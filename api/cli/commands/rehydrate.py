import os

import click

from ...client import Client
from ...work_requests import BUDGET_TOKENS, REHYDRATE_PARTS, REHYDRATE_TEXT, recent_commits
from ..common import as_of_options, json_option, note, plain, print_json, project_option
from ..showing import Record


@click.command()
@project_option
@click.option("--budget", type=click.IntRange(0, 10**9), default=BUDGET_TOKENS, show_default=True, help="In tokens.")
@as_of_options
@json_option
def command(project: str, budget: int, as_of: Record, as_json: bool) -> None:
    """Pick up where the last session stopped: what is settled, what was tried, and what to do next."""
    commits = [] if any(as_of.values()) else recent_commits(os.getcwd())
    query = REHYDRATE_PARTS if as_json else REHYDRATE_TEXT
    found = Client().execute(query, project=project, budget=budget, commits=commits, asOf=as_of)["rehydrate"]
    if as_json:
        print_json(found)
    elif found["text"]:
        click.echo(plain(found["text"]))
    else:
        note(f"Nothing fits in {budget:,} tokens. Raise --budget.")
