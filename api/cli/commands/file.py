import os
from typing import Any

import click

from ....schema.limits import ROWS_PER_PAGE
from ...client import FACT_FIELDS, OBSERVATION_FIELDS, Client
from ..common import as_of_options, json_option, note, plain, print_json, project_option
from ..showing import print_fact, print_observation

_FILE = f"""query($project: String!, $path: String!, $asOf: AsOf, $first: Int!) {{
  file(project: $project, path: $path, asOf: $asOf, first: $first) {{ entities {{ id name }}
    facts {{ {FACT_FIELDS} }} folderFacts {{ {FACT_FIELDS} }} observations {{ {OBSERVATION_FIELDS} }} }} }}"""
_OBSERVATION_CHARS = 300


@click.command()
@click.argument("path")
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(1, ROWS_PER_PAGE),
    default=10,
    show_default=True,
    help="Show this many of each.",
)
@project_option
@as_of_options
@json_option
def command(path: str, limit: int, project: str, as_of: dict[str, Any], as_json: bool) -> None:
    """Show what is known of a file or folder: facts, and what was said or done."""
    known = Client().execute(_FILE, project=project, path=_from_root(path), asOf=as_of, first=limit)["file"]
    if as_json:
        print_json(known)
        return
    for heading, field in (("Facts:", "facts"), ("About its folders:", "folderFacts")):
        if known[field]:
            click.echo(heading)
        for fact in known[field]:
            print_fact(fact, "  ")
    if known["observations"]:
        click.echo("Said or done:")
    for observation in known["observations"]:
        print_observation(observation, "  ", _OBSERVATION_CHARS)
    if not any(known.values()):
        note(f"Nothing in {plain(project)} names {plain(path)}.")


def _from_root(path: str) -> str:
    """A path that exists here is taken from the current folder. Any other is taken as it was typed."""
    from ...project import root_of

    root, whole = root_of(os.getcwd()), os.path.abspath(path)
    return os.path.relpath(whole, root) if os.path.exists(path) and whole.startswith(root + os.sep) else path
