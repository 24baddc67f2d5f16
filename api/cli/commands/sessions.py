from typing import Any

import click

from ...client import Client
from ..common import as_of_options, json_option, note, plain, print_json, print_table, project_option, short_time
from ..showing import PAGE_INFO, take

_SESSIONS = f"""query($project: String!, $asOf: AsOf, $first: Int!, $after: String) {{
  sessions(project: $project, asOf: $asOf, first: $first, after: $after) {{
    nodes {{ id key host startedAt lastAt observationCount opening }} {PAGE_INFO} }} }}"""
_OPENING_CHARS = 60


@click.command()
@project_option
@as_of_options
@click.option("--limit", "-n", type=click.IntRange(1), default=50, show_default=True, help="The most sessions to show.")
@json_option
def command(project: str, as_of: dict[str, Any], limit: int, as_json: bool) -> None:
    """List a project's sessions, newest first."""
    sessions = take(Client(), _SESSIONS, "sessions", limit, project=project, asOf=as_of)
    if as_json:
        print_json(sessions)
    elif sessions:
        rows = [
            (
                short_time(s["startedAt"]),
                s["host"],
                s["observationCount"],
                s["key"],
                " ".join((s["opening"] or "").split())[:_OPENING_CHARS],
            )
            for s in sessions
        ]
        print_table(("Started", "Agent", "Observations", "Key", "First prompt"), rows)
    else:
        note(f"No sessions in {plain(project)}. `everwhen import` reads your agents' transcripts.")
