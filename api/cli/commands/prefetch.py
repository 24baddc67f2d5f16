from typing import Any

import click

from ...client import Client
from ..common import as_of_options, json_option, note, plain, print_json, project_option

_PREFETCH = """query($project: String!, $entity: String, $files: [String!], $budget: Int!, $asOf: AsOf) {
  prefetch(project: $project, entity: $entity, files: $files, budgetTokens: $budget, asOf: $asOf) {
    text tokens ids } }"""


@click.command()
@click.argument("files", nargs=-1)
@project_option
@click.option("--entity", metavar="NAME", help="A service, tool, symbol or other entity.")
@click.option("--budget", type=click.IntRange(0, 1_000_000), default=2_000, show_default=True, help="The most tokens.")
@as_of_options
@json_option
def command(
    files: tuple[str, ...], project: str, entity: str | None, budget: int, as_of: dict[str, Any], as_json: bool
) -> None:
    """Gather what bears on some files, by their paths in the repository, or on an entity."""
    if not files and entity is None:
        raise click.UsageError("Name some files, or give --entity.")
    variables = {"project": project, "entity": entity, "files": files, "budget": budget, "asOf": as_of}
    found = Client().execute(_PREFETCH, **variables)["prefetch"]
    if as_json:
        print_json(found)
    elif found["text"]:
        click.echo(plain(found["text"]))
    else:
        note("Nothing is known about that, or nothing fits the budget.")
