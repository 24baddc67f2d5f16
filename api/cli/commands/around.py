from typing import Any

import click

from ....schema.errors import NotFound
from ...client import FACT_FIELDS, Client
from ..common import as_of_options, json_option, note, print_json, project_option
from ..showing import choice_of, print_fact

_AROUND = f"""query($project: String!, $name: String!, $direction: Direction!, $predicates: [String!], $hops: Int!,
  $asOf: AsOf, $first: Int!) {{
  neighbourhood(project: $project, name: $name, direction: $direction, predicates: $predicates, hops: $hops,
    asOf: $asOf,
    first: $first) {{ entities {{ id name }} facts {{ {FACT_FIELDS} }} truncated }} }}"""


@click.command()
@click.argument("name")
@project_option
@click.option(
    "--direction", type=choice_of("out in both"), default="both", show_default=True, help="Out is subject to object."
)
@click.option("--predicate", "predicates", multiple=True, help="Follow only this predicate.")
@click.option("--hops", type=int, default=1, show_default=True, help="How far to go.")
@as_of_options
@click.option("--limit", "-n", "first", type=int, default=100, show_default=True, help="The most facts to show.")
@json_option
def command(direction: str, as_of: dict[str, Any], as_json: bool, **variables: Any) -> None:
    """Show the neighbourhood of an entity: the facts within some hops, nearest first."""
    found = Client().execute(_AROUND, direction=direction.upper(), asOf=as_of, **variables)["neighbourhood"]
    if not found["entities"]:
        raise NotFound(f"The entity {variables['name']!r} was not found in project {variables['project']!r}.")
    if as_json:
        print_json(found)
        return
    for fact in found["facts"]:
        print_fact(fact)
    if found["truncated"]:
        note("There is more. Raise --limit, or narrow it with --predicate.")
