import click

from ...client import Client
from ..common import TIME, json_option, project_option
from ..showing import RECEIPT_FIELDS, print_receipt

_END = (
    "mutation($project: String!, $id: ID!, $at: DateTime) { endFact(project: $project, id: $id, "
    f"at: $at) {{ {RECEIPT_FIELDS} }} }}"
)


@click.command()
@click.argument("fact_id", metavar="ID")
@project_option
@click.option("--at", type=TIME, help="When it stopped being true. Default: now.")
@json_option
def command(fact_id: str, project: str, at: str | None, as_json: bool) -> None:
    """Say that a fact was true and has stopped being true."""
    receipt = Client().execute(_END, project=project, id=fact_id, at=at)["endFact"]
    print_receipt(receipt, as_json, "Ended. `everwhen history` still shows it.")
