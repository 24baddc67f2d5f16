from typing import Any

import click

from ...client import Client
from ..common import as_of_options, json_option, note, plain, print_json, print_table, project_option
from ..showing import choice_of, upper

_PATTERNS = """query($project: String!, $kinds: [PatternKind!], $asOf: AsOf, $first: Int!) {
  patterns(project: $project, kinds: $kinds, asOf: $asOf, first: $first) { kind text sessions observationIds } }"""


@click.command()
@project_option
@click.option(
    "--kind", "kinds", multiple=True, type=choice_of("commands remedy failure files lesson"), help="Only these."
)
@as_of_options
@click.option("--limit", "-n", type=click.IntRange(1, 1_000), default=20, show_default=True, help="The most to show.")
@json_option
def command(project: str, kinds: tuple[str, ...], as_of: dict[str, Any], limit: int, as_json: bool) -> None:
    """List what recurs across sessions: commands, remedies, failures, lessons, files that change together."""
    found = Client().execute(_PATTERNS, project=project, kinds=upper(kinds), asOf=as_of, first=limit)["patterns"]
    if as_json:
        print_json(found)
    elif found:
        print_table(("Sessions", "Kind", "What"), [(p["sessions"], p["kind"].lower(), p["text"]) for p in found])
    else:
        note(f"Nothing has recurred in two sessions of {plain(project)} yet.")
