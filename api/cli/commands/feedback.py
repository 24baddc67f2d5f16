import click

from ...client import Client
from ..common import json_option, project_option
from ..showing import RECEIPT_FIELDS, print_receipt

_FEEDBACK = f"""mutation($project: String!, $id: ID!, $score: Float!) {{
  feedback(project: $project, id: $id, score: $score) {{ {RECEIPT_FIELDS} }} }}"""


def _score(ctx: click.Context, parameter: click.Parameter, score: float) -> float:
    # `FloatRange` lets "nan" through.
    if not 0 <= score <= 1:
        raise click.BadParameter("it must be from 0 (misleading) to 1 (just what was needed).")
    return score


@click.command()
@click.argument("record_id", metavar="ID")
@click.argument("score", type=float, callback=_score)
@project_option
@json_option
def command(record_id: str, score: float, project: str, as_json: bool) -> None:
    """Say how useful a memory was, from 0 (misleading) to 1. It then ranks lower or higher among close results."""
    receipt = Client().execute(_FEEDBACK, project=project, id=record_id, score=score)["feedback"]
    print_receipt(receipt, as_json, "Noted. `everwhen recall --explain` shows what weight adds to a score.")
