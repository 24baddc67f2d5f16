import click

from ...client import Client
from ..common import TIME, json_option, print_json, project_option
from ..showing import print_notices

_REEXTRACT = """mutation($project: String!, $since: DateTime) {
  reextract(project: $project, since: $since) { observations receipt { state } } }"""


@click.command()
@click.option("--since", type=TIME, help="Only what happened from then on.")
@click.option("--no-wait", is_flag=True, help="Return once the work is queued.")
@project_option
@json_option
def command(since: str | None, no_wait: bool, project: str, as_json: bool) -> None:
    """Run today's extractors over the stored observations.

    Use it after an upgrade, or after adding a lexicon or an extractor. Earlier --known-at answers stay as they were,
    and so does whatever was forgotten, retracted, ended or approved.
    """
    client = Client()
    count = client.execute(_REEXTRACT, project=project, since=since)["reextract"]["observations"]
    if not no_wait:
        client.wait_until_applied()
    print_notices(client.execute("{ status { notices } }")["status"]["notices"])
    if as_json:
        print_json({"observations": count, "state": "QUEUED" if no_wait else "APPLIED"})
    elif no_wait:
        click.echo(f"Queued {count:,} observations.")
    else:
        click.echo(f"Read {count:,} observations again. `everwhen changes` shows what differs.")
