from itertools import groupby

import click

from ...client import Client
from ..common import as_of_options, dim, json_option, note, plain, print_json, project_option, short_time
from ..showing import Record, indented
from ..work.ledger import ledger_of


@click.command()
@project_option
@as_of_options
@json_option
def command(project: str, as_of: Record, as_json: bool) -> None:
    """Show the facts that a person has approved, which lead every brief."""
    ledger = ledger_of(Client(), project, as_of)
    if as_json:
        print_json(ledger)
        return
    for topic, entries in groupby(ledger["entries"], lambda entry: entry["topic"]):
        click.secho(plain(topic), bold=True)
        for entry in entries:
            click.echo(indented(plain(entry["text"]), "  "))
            click.echo(dim(plain(f"    {entry['approvedBy']} · {short_time(entry['approvedAt'])} · {entry['id']}")))
    size = f"{ledger['tokens']:,} of {ledger['budgetTokens']:,} tokens."
    click.echo(size if ledger["entries"] else "The ledger is empty. `everwhen propose` and `everwhen review` fill it.")
    if ledger["warning"]:
        note(f"Warning: {ledger['warning']}")
