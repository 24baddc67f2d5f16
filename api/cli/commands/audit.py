import click

from ...client import Client
from ..common import TIME, json_option, note, plain, print_json, print_table, project_option, short_time
from ..showing import PAGE_INFO, take

_LOG = f"""query($project: String!, $since: DateTime, $actions: [String!], $id: ID, $first: Int!, $after: String) {{
  auditLog(project: $project, since: $since, actions: $actions, id: $id, first: $first, after: $after) {{
    nodes {{ id action targets recordedBy machine automatic recordedAt }} {PAGE_INFO} }} }}"""
_SHOWN_TARGETS = 2


@click.command()
@click.argument("record_id", metavar="[ID]", required=False)
@project_option
@click.option("--since", type=TIME, help="Only from this time on.")
@click.option("--action", "actions", multiple=True, help="Only this action, such as forget. Can be repeated.")
@click.option("--limit", "-n", type=click.IntRange(1), default=50, show_default=True, help="The most entries to show.")
@json_option
def command(
    record_id: str | None, project: str, since: str | None, actions: tuple[str, ...], limit: int, as_json: bool
) -> None:
    """Show who changed or removed what, newest first, or only what was done to one record."""
    entries = take(Client(), _LOG, "auditLog", limit, project=project, since=since, actions=actions, id=record_id)
    if as_json:
        print_json(entries)
    elif entries:
        rows = [
            (
                short_time(entry["recordedAt"]),
                "the daemon" if entry["automatic"] else entry["recordedBy"],
                entry["machine"],
                entry["action"],
                _some(entry["targets"]),
            )
            for entry in entries
        ]
        print_table(("When", "Who", "Machine", "Did", "To"), rows)
    else:
        note(f"No such change is logged in {plain(project)}.")


def _some(ids: list[str]) -> str:
    more = len(ids) - _SHOWN_TARGETS
    return ", ".join(ids[:_SHOWN_TARGETS]) + (f" and {more:,} more" if more > 0 else "")
