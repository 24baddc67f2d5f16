from typing import Any

import click

from ...client import Client
from ..common import as_of_options, json_option, plain, print_json, print_table, project_option
from ..showing import PAGE_INFO, RECEIPT_FIELDS, print_receipt, take

_LIST = f"""query($project: String!, $prefix: String!, $kind: String, $asOf: AsOf, $first: Int!, $after: String) {{
  entities(project: $project, prefix: $prefix, kind: $kind, asOf: $asOf, first: $first, after: $after) {{
    nodes {{ id name kind aliases }} {PAGE_INFO} }} }}"""
_DESCRIBE = f"""mutation($project: String!, $name: String!, $kind: String, $aliases: [String!]) {{
  describeEntity(project: $project, name: $name, kind: $kind, aliases: $aliases) {{ {RECEIPT_FIELDS} }} }}"""
_MERGE = f"""mutation($project: String!, $name: String!, $into: String!) {{
  mergeEntities(project: $project, name: $name, into: $into) {{ {RECEIPT_FIELDS} }} }}"""
_UNMERGE = (
    "mutation($project: String!, $name: String!) { unmergeEntity(project: $project, name: $name) { "
    f"{RECEIPT_FIELDS} }} }}"
)


@click.group()
def command() -> None:
    """List, describe, merge and part entities. Earlier --known-at answers stay as they were."""


@command.command("list")
@click.argument("prefix", default="")
@project_option
@click.option("--kind", help="Only this kind, such as file.")
@as_of_options
@click.option("--limit", "-n", type=click.IntRange(1), default=200, show_default=True, help="The most to show.")
@json_option
def list_(as_of: dict[str, Any], limit: int, as_json: bool, **variables: Any) -> None:
    """List the entities, or those whose name starts with PREFIX."""
    entities = take(Client(), _LIST, "entities", limit, asOf=as_of, **variables)
    if as_json:
        print_json(entities)
    else:
        print_table(("Name", "Kind", "Aliases"), [(e["name"], e["kind"], ", ".join(e["aliases"])) for e in entities])


@command.command()
@click.argument("name")
@project_option
@click.option("--kind", help="What it is, such as service.")
@click.option("--alias", "aliases", multiple=True, help="Another name for it. Repeat it for several.")
@json_option
def describe(as_json: bool, **variables: Any) -> None:
    """Give an entity a kind or aliases."""
    print_receipt(Client().execute(_DESCRIBE, **variables)["describeEntity"], as_json, "Done.")


@command.command()
@click.argument("name")
@click.argument("into")
@project_option
@json_option
def merge(name: str, into: str, project: str, as_json: bool) -> None:
    """Make NAME an alias of INTO, with all its facts."""
    receipt = Client().execute(_MERGE, project=project, name=name, into=into)["mergeEntities"]
    print_receipt(receipt, as_json, plain(f"{name} is now an alias of {into}."))


@command.command()
@click.argument("name")
@project_option
@json_option
def unmerge(name: str, project: str, as_json: bool) -> None:
    """Make NAME an entity of its own again, with the facts that were stated under that name."""
    receipt = Client().execute(_UNMERGE, project=project, name=name)["unmergeEntity"]
    print_receipt(receipt, as_json, plain(f"{name} stands alone again."))
