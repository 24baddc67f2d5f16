from typing import Any

import click

from ...client import FACT_FIELDS, Client
from ..common import as_of_options, json_option, note, plain, print_json, project_option

_PATHS = f"""query($project: String!, $source: String!, $target: String!, $hops: Int!, $asOf: AsOf, $first: Int!) {{
  paths(project: $project, from: $source, to: $target, maxHops: $hops, asOf: $asOf, first: $first) {{
    entities {{ id name }} facts {{ {FACT_FIELDS} }} }} }}"""


@click.command()
@click.argument("source", metavar="FROM")
@click.argument("target", metavar="TO")
@project_option
@click.option("--max-hops", "hops", type=int, default=4, show_default=True, help="The longest chain to look for.")
@as_of_options
@click.option("--limit", "-n", "first", type=int, default=10, show_default=True, help="The most chains to show.")
@json_option
def command(as_of: dict[str, Any], as_json: bool, **variables: Any) -> None:
    """Show the shortest chains of facts between two entities."""
    paths = Client().execute(_PATHS, asOf=as_of, **variables)["paths"]
    if as_json:
        print_json(paths)
        return
    for path in paths:
        line = path["entities"][0]["name"]
        for fact, entity in zip(path["facts"], path["entities"][1:], strict=True):
            forward = fact["object"]["name"] == entity["name"]
            line += f" {'─' if forward else '←'}{fact['predicate']}{'→' if forward else '─'} {entity['name']}"
        click.echo(plain(line))
    if not paths:
        note(f"No chain of at most {variables['hops']} facts joins them at that time.")
