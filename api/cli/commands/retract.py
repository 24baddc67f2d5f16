import click

from ...client import Client
from ..common import json_option, project_option
from ..showing import RECEIPT_FIELDS, print_receipt

_RETRACT = f"mutation($project: String!, $id: ID!) {{ retractFact(project: $project, id: $id) {{ {RECEIPT_FIELDS} }} }}"


@click.command()
@click.argument("fact_id", metavar="ID")
@project_option
@json_option
def command(fact_id: str, project: str, as_json: bool) -> None:
    """Say that a fact was never true."""
    receipt = Client().execute(_RETRACT, project=project, id=fact_id)["retractFact"]
    print_receipt(receipt, as_json, "Retracted. An earlier --known-at still shows it.")
