from typing import Any

import click

from ....schema.limits import ROWS_PER_PAGE
from ...client import FACT_FIELDS, Client
from ..common import as_of_options, json_option, plain, print_json, project_option
from ..showing import print_fact

_IMPACT = f"""query($project: String!, $id: ID!, $asOf: AsOf, $first: Int!) {{
  why(project: $project, id: $id, asOf: $asOf) {{ {FACT_FIELDS} affects {{ id name kind }}
    replaces {{ {FACT_FIELDS} }} dependents(first: $first) {{ {FACT_FIELDS} }} }} }}"""


@click.command()
@click.argument("fact_id", metavar="ID")
@click.option(
    "--limit", "-n", type=click.IntRange(1, ROWS_PER_PAGE), default=50, show_default=True, help="Show this many."
)
@project_option
@as_of_options
@json_option
def command(fact_id: str, limit: int, project: str, as_of: dict[str, Any], as_json: bool) -> None:
    """Show what depends on a decision, or on any other fact."""
    fact = Client().execute(_IMPACT, project=project, id=fact_id, asOf=as_of, first=limit)["why"]
    if as_json:
        print_json(fact)
        return
    print_fact(fact)
    click.echo(plain(f"Affects: {', '.join(entity['name'] for entity in fact['affects']) or 'no entity'}"))
    for heading, field in (("Replaces:", "replaces"), ("Facts that hang on it:", "dependents")):
        if fact[field]:
            click.echo(heading)
        for other in fact[field]:
            print_fact(other, "  ")
