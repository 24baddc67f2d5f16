from typing import Any

import click

from ....schema.limits import ROWS_PER_PAGE
from ..common import as_of_options, dim, json_option, note, plain, print_json, project_option

_QUERY = """query($project: String!, $asOf: AsOf, $first: Int!) {
  staleFacts(project: $project, asOf: $asOf, first: $first) {
    fact { id kind text } file removal { id text validFrom } } }"""


@click.command()
@click.option("--limit", type=click.IntRange(1, ROWS_PER_PAGE), default=100, show_default=True, help="Show this many.")
@project_option
@as_of_options
@json_option
def command(limit: int, project: str, as_of: dict[str, Any], as_json: bool) -> None:
    """List the facts about files that are gone.

    It goes by the git history that has been imported, so run `everwhen import .` first.
    """
    from ...client import Client

    found = Client().execute(_QUERY, project=project, asOf=as_of, first=limit)["staleFacts"]
    if as_json:
        print_json(found)
        return
    for each in found:
        click.echo(f"{plain(each['fact']['text'])}  {dim(each['fact']['id'])}")
        click.echo(dim(plain(f"  {each['removal']['validFrom'][:10]}  {each['removal']['text']}")))
    if not found:
        note("No fact is about a file that the imported history shows as gone.")
