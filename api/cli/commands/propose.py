import click

from ...client import Client
from ...reviewer import propose
from ..common import json_option, project_option
from ..showing import print_receipt


@click.command()
@click.argument("text", required=False)
@project_option
@click.option("--reason", required=True, help="Why it should last, or why the old one should go.")
@click.option("--topic", help="architecture, invariants, performance, pitfalls, or a word of your own.")
@click.option("--replaces", metavar="ID", help="The fact that it takes the place of. Without TEXT, retires it.")
@json_option
def command(project: str, as_json: bool, **proposal: str | None) -> None:
    """Propose a long-lived fact for the ledger. A person decides with `everwhen review`."""
    receipt = propose(Client(), project, **proposal)
    print_receipt(receipt, as_json, f"Proposed as {receipt['ids'][0]}. A person decides with `everwhen review`.")
