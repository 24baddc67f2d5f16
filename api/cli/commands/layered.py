from typing import Any

import click

from ...client import Client
from ..common import as_of_options, note, plain, project_option
from ..showing import choice_of

_LAYERED = """query($project: String!, $query: String!, $budget: Int!, $format: TextFormat!, $asOf: AsOf) {
  layered(project: $project, query: $query, budgetTokens: $budget, format: $format, asOf: $asOf) { text degraded } }"""


@click.command()
@click.argument("query")
@project_option
@click.option("--budget", type=click.IntRange(0, 1_000_000), default=2_000, show_default=True, help="The most tokens.")
@click.option("--format", "form", type=choice_of("markdown text json"), default="markdown", help="Default: markdown.")
@as_of_options
def command(query: str, project: str, budget: int, form: str, as_of: dict[str, Any]) -> None:
    """Search within a token budget: the best facts, and excerpts of the best exchanges and documents."""
    variables = {"project": project, "query": query, "budget": budget, "format": form.upper(), "asOf": as_of}
    found = Client().execute(_LAYERED, **variables)["layered"]
    if found["degraded"]:
        note("Neo4j cannot be reached, so this may be incomplete.")
    if found["text"] or form == "json":
        click.echo(plain(found["text"]) or "[]")
    else:
        note("Nothing was found, or nothing fits the budget.")
