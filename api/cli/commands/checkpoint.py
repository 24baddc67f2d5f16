import os
from typing import Any

import click

from ...client import Client
from ...project import current_branch
from ...work_requests import CHECKPOINT
from ..common import json_option, project_option
from ..showing import print_receipt
from ..stdin import argument_or_stdin


@click.command()
@click.argument("summary", required=False)
@project_option
@click.option("--next", help="What to do next.")
@click.option("--question", "questions", multiple=True, help="Something that is still open.")
@click.option("--file", "files", metavar="PATH", multiple=True, help="A file that is being changed.")
@json_option
def command(summary: str | None, project: str, as_json: bool, **checkpoint: Any) -> None:
    """Record what was done and tried, for whoever takes the work up. Hooks write their own too."""
    checkpoint |= {"summary": argument_or_stdin(summary, "summary"), "branch": current_branch(os.getcwd())}
    receipt = Client().execute(CHECKPOINT, project=project, checkpoint=checkpoint)["checkpoint"]
    print_receipt(receipt, as_json, f"Recorded as {receipt['ids'][0]}. `everwhen rehydrate` shows it.")
