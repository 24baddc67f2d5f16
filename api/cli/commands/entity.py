from typing import Any

import click

from ....schema.errors import NotFound
from ...client import FACT_FIELDS, OBSERVATION_FIELDS, Client
from ..common import as_of_options, dim, json_option, note, plain, print_json, project_option
from ..showing import PAGE_INFO, print_fact, print_observation

_ENTITY = f"""query($project: String!, $name: String!, $asOf: AsOf, $first: Int!) {{
  entity(project: $project, name: $name, asOf: $asOf) {{ id name kind aliases
    facts(first: $first) {{ nodes {{ {FACT_FIELDS} }} {PAGE_INFO} }} mentions(first: 5) {{
      {OBSERVATION_FIELDS} }} }} }}"""
_MENTION_CHARS = 200


@click.command()
@click.argument("name")
@project_option
@as_of_options
@click.option("--limit", "-n", type=int, default=100, show_default=True, help="The most facts to show.")
@json_option
def command(name: str, project: str, as_of: dict[str, Any], limit: int, as_json: bool) -> None:
    """Show an entity: its aliases, its facts and its latest mentions."""
    entity = Client().execute(_ENTITY, project=project, name=name, asOf=as_of, first=limit)["entity"]
    if entity is None:
        raise NotFound(f"The entity {name!r} was not found in project {project!r}. Try `everwhen recall`.")
    if as_json:
        print_json(entity)
        return
    details = [entity["kind"], entity["aliases"] and f"also {', '.join(entity['aliases'])}", entity["id"]]
    click.echo(f"{click.style(plain(entity['name']), bold=True)} {dim(plain(' · '.join(filter(None, details))))}")
    for fact in entity["facts"]["nodes"]:
        print_fact(fact, "  ")
    if entity["facts"]["pageInfo"]["hasNextPage"]:
        note("There are more facts. Raise --limit, or use `everwhen facts`.")
    if entity["mentions"]:
        click.echo("Latest mentions:")
    for observation in entity["mentions"]:
        print_observation(observation, "  ", _MENTION_CHARS)
