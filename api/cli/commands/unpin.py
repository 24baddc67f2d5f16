import click

from ...client import Client
from ..common import json_option, project_option
from ..showing import RECEIPT_FIELDS, print_receipt

_UNPIN = f"mutation($project: String!, $id: ID!) {{ unpin(project: $project, id: $id) {{ {RECEIPT_FIELDS} }} }}"


@click.command()
@click.argument("record_id", metavar="ID")
@project_option
@json_option
def command(record_id: str, project: str, as_json: bool) -> None:
    """Let a pinned memory decay again."""
    print_receipt(Client().execute(_UNPIN, project=project, id=record_id)["unpin"], as_json, "Unpinned.")
