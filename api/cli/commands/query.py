import sys
from typing import Any

import click

from ...client import Client
from ..common import note, plain, print_json
from ..json_input import json_object
from ..stdin import argument_or_stdin


@click.command()
@click.argument("operation", required=False)
@click.option("--variables", metavar="JSON", default="{}", callback=json_object, help="The operation's variables.")
@click.option("--json", "as_json", is_flag=True, hidden=True)
def command(operation: str | None, variables: dict[str, Any], as_json: bool) -> None:
    """Run a GraphQL OPERATION, or standard input, and print the response as JSON."""
    response = Client().request(argument_or_stdin(operation, "operation"), variables)
    print_json(response)
    if response.get("errors"):
        note(plain(f"Error: {response['errors'][0]['message']}"))
        sys.exit(1)
