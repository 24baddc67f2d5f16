from typing import Any

import click

from ...client import Client
from ..common import as_of_options, json_option, note, plain, print_json, project_option

_COUNTED = {"hosts": "Agents", "technologies": "Spoken of", "files": "Changed most", "commands": "Run most"}
_PROFILE = f"""query($project: String!, $asOf: AsOf) {{ profile(project: $project, asOf: $asOf) {{
  sessions firstAt lastAt conventions {{ id kind text }} patterns {{ kind text sessions }}
  {" ".join(f"{name} {{ name count }}" for name in _COUNTED)} }} }}"""


@click.command()
@project_option
@as_of_options
@json_option
def command(project: str, as_of: dict[str, Any], as_json: bool) -> None:
    """Show a project at a glance: its tools, files, commands, conventions and patterns."""
    profile = Client().execute(_PROFILE, project=project, asOf=as_of)["profile"]
    if as_json:
        print_json(profile)
        return
    if profile["sessions"]:
        span = f"{profile['firstAt'][:10]} to {profile['lastAt'][:10]}"
        click.echo(f"Sessions: {profile['sessions']:,}, {span}. Numbers count sessions.")
    else:
        note(f"No sessions in {plain(project)}. `everwhen import` reads your agents' transcripts.")
    for name, heading in _COUNTED.items():
        _print_part(heading, [f"{each['count']:>4}  {each['name']}" for each in profile[name]])
    _print_part("Conventions", [f"   -  {' '.join(fact['text'].split())}" for fact in profile["conventions"]])
    _print_part("Patterns", [f"{each['sessions']:>4}  {each['text']}" for each in profile["patterns"]])


def _print_part(heading: str, lines: list[str]) -> None:
    if lines:
        click.echo("\n" + click.style(heading, bold=True))
        click.echo(plain("\n".join(lines)))
