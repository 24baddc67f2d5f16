from typing import Any

import click

from ...client import FACT_FIELDS, Client
from ..common import TIME, as_of_options, dim, json_option, note, print_json, project_option, short_time
from ..showing import PAGE_INFO, fact_sentence, interval, take

_CHANGES = f"""query($project: String!, $since: DateTime!, $until: DateTime, $asOf: AsOf, $first: Int!,
  $after: String) {{
  changes(project: $project, since: $since, until: $until, asOf: $asOf, first: $first, after: $after) {{
    nodes {{ kind at fact {{ {FACT_FIELDS} }} before {{ validFrom validTo }} after {{ validFrom validTo }} }}
      {PAGE_INFO} }} }}"""
_COLOURS = {"LEARNED": "green", "ENDED": "yellow", "CORRECTED": "cyan", "RETRACTED": "red"}


@click.command()
@project_option
@click.option("--since", type=TIME, default="7 days ago", show_default=True, help="A recorded time, or a git revision.")
@click.option("--until", type=TIME, help="Default: now.")
@as_of_options
@click.option("--limit", "-n", type=click.IntRange(1), default=200, show_default=True, help="The most changes to show.")
@json_option
def command(as_of: dict[str, Any], limit: int, as_json: bool, **variables: Any) -> None:
    """List what was learned, ended, corrected or retracted, newest first."""
    changes = take(Client(), _CHANGES, "changes", limit, asOf=as_of, **variables)
    if as_json:
        print_json(changes)
        return
    for change in changes:
        sides = [", ".join(map(interval, change[side])) or "never" for side in ("before", "after")]
        valid = sides[1] if change["kind"] == "LEARNED" else f"was {sides[0]}; now {sides[1]}"
        kind = click.style(change["kind"].lower().ljust(9), fg=_COLOURS.get(change["kind"]))
        click.echo(f"{short_time(change['at'])} {kind} {fact_sentence(change['fact'])}")
        click.echo(dim(f"  {valid} · {change['fact']['id']}"))
    if not changes:
        note("No fact changed in that time.")
