from typing import Any

import click

from ...client import Client
from ..common import as_of_options, dim, json_option, note, plain, print_json, project_option, short_time
from ..showing import PAGE_INFO, indented, take

_TIMELINE = f"""query($project: String!, $folded: Boolean!, $asOf: AsOf, $first: Int!, $after: String) {{
  timeline(project: $project, folded: $folded, asOf: $asOf, first: $first, after: $after) {{
    nodes {{ id text sessions startedAt lastAt }} {PAGE_INFO} }} }}"""
_FILE = """query($project: String!, $path: String!, $asOf: AsOf, $first: Int!) {
  fileHistory(project: $project, path: $path, asOf: $asOf, first: $first) {
    session at changes text observationIds } }"""


@click.command()
@project_option
@click.option("--file", "path", metavar="PATH", help="The history of this file instead.")
@click.option("--unfolded", is_flag=True, help="Show each session, even if consolidation has folded it.")
@as_of_options
@click.option("--limit", "-n", type=click.IntRange(1, 199), default=15, show_default=True, help="The most to show.")
@json_option
def command(project: str, path: str | None, unfolded: bool, as_of: dict[str, Any], limit: int, as_json: bool) -> None:
    """Tell a project's story session by session, or a file's, newest first."""
    if path is None:
        entries = take(Client(), _TIMELINE, "timeline", limit, project=project, folded=not unfolded, asOf=as_of)
    else:
        entries = Client().execute(_FILE, project=project, path=path, asOf=as_of, first=limit)["fileHistory"]
    if as_json:
        print_json(entries)
        return
    for entry in entries:
        click.echo(_heading(entry) if path is None else _visit_heading(entry))
        click.echo(indented(plain(entry["text"]), "  ") + "\n")
    if not entries:
        note(plain(f"No session in {project} touched {path}." if path else f"No sessions in {project}."))


def _heading(entry: dict[str, Any]) -> str:
    days = " to ".join(dict.fromkeys(entry[name][:10] for name in ("startedAt", "lastAt")))
    return f"{click.style(days, bold=True)} {dim(plain(', '.join(entry['sessions'])))}"


def _visit_heading(visit: dict[str, Any]) -> str:
    did = {0: "read or named", 1: "changed"}.get(visit["changes"], f"changed {visit['changes']:,} times")
    where = plain(visit["session"] or visit["observationIds"][0])
    return f"{click.style(short_time(visit['at']), bold=True)} {did} {dim(where)}"
