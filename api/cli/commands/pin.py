import click

from ...client import Client
from ..common import json_option, note, plain, print_json, project_option
from ..showing import RECEIPT_FIELDS, print_receipt

_PIN = f"mutation($project: String!, $id: ID!) {{ pin(project: $project, id: $id) {{ {RECEIPT_FIELDS} }} }}"
_PINNED = """query($project: String!) {
  pinned(project: $project) { id project ... on Fact { text } ... on Observation { text } } }"""
_SHOWN_CHARS = 200


@click.command()
@click.argument("record_id", metavar="[ID]", required=False)
@project_option
@json_option
def command(record_id: str | None, project: str, as_json: bool) -> None:
    """Keep a memory from decaying, and put it first in the brief. Without ID, list what is pinned."""
    if record_id is not None:
        print_receipt(Client().execute(_PIN, project=project, id=record_id)["pin"], as_json, "Pinned.")
        return
    records = Client().execute(_PINNED, project=project)["pinned"]
    if as_json:
        print_json(records)
        return
    for record in records:
        click.echo(f"{record['id']}  {plain(' '.join(record['text'].split())[:_SHOWN_CHARS])}")
    if not records:
        note(f"Nothing is pinned in {plain(project)}. `everwhen pin ID` pins a fact or an observation.")
