import shutil
from typing import Any

import click

from ...client import FACT_FIELDS, Client
from ..common import as_of_options, json_option, note, print_json, project_option
from ..showing import PAGE_INFO, take
from ..timeline import draw_timeline

_HISTORY = f"""query($project: String!, $id: ID, $subject: String, $predicate: String, $asOf: AsOf,
  $first: Int!, $after: String) {{
  history(project: $project, id: $id, subject: $subject, predicate: $predicate, asOf: $asOf, first: $first,
    after: $after) {{
    nodes {{ {FACT_FIELDS} }} {PAGE_INFO} }} }}"""


@click.command()
@click.argument("target", metavar="ID_OR_SUBJECT")
@click.argument("predicate", required=False)
@project_option
@as_of_options
@json_option
def command(target: str, predicate: str | None, project: str, as_of: dict[str, Any], as_json: bool) -> None:
    """Draw every version of a fact, of a subject's slot, or of all of a subject's facts."""
    named = (
        {"id": target}
        if target.startswith("fact_") and predicate is None
        else {"subject": target, "predicate": predicate}
    )
    versions = take(Client(), _HISTORY, "history", None, project=project, asOf=as_of, **named)
    if as_json:
        print_json(versions)
    elif versions:
        click.echo("\n".join(draw_timeline(versions, shutil.get_terminal_size().columns)))
    else:
        note("Nothing was ever recorded for that. `everwhen facts` lists what holds.")
