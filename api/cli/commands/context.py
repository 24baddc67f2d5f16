from typing import Any

import click

from ..common import as_of_options, json_option, note, plain, print_json, project_option

_CONTEXT = """query($project: String!, $query: String, $file: String, $budget: Int!, $asOf: AsOf) {
  context(project: $project, query: $query, file: $file, budgetTokens: $budget, asOf: $asOf) {
    text tokens ids degraded } }"""


@click.command()
@click.argument("query", nargs=-1)
@click.option("--file", metavar="PATH", help="What is known about this file, in place of a query.")
@click.option("--budget", type=click.IntRange(0, 2**31 - 1), default=2000, show_default=True, help="The most tokens.")
@project_option
@as_of_options
@json_option
def command(
    query: tuple[str, ...], file: str | None, budget: int, project: str, as_of: dict[str, Any], as_json: bool
) -> None:
    """Print memories for a prompt: those that bear on QUERY or, without one, the brief for a new session."""
    from ...client import Client

    asked = {"query": " ".join(query) if query else None, "file": file, "budget": budget}
    context = Client().execute(_CONTEXT, project=project, asOf=as_of, **asked)["context"]
    if as_json:
        print_json(context)
    elif context["text"]:
        click.echo(plain(context["text"]))
    else:
        note(f"Nothing relevant fits in {budget:,} tokens." if budget < 200 else f"Nothing relevant in {project}.")
    if context["degraded"]:
        note("The graph cannot be reached, so this may be incomplete.")
