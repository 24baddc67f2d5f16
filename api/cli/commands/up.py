import click

from ....graph.home import Home
from ..common import json_option, note, print_json


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Start the daemon and its Neo4j in the background, and wait until they are ready.

    Other commands and hooks start them too, when they need them.
    """
    start_and_report(Home(), as_json)


def start_and_report(home: Home, as_json: bool) -> None:
    from ....graph import settings
    from ....schema.settings.neo4j import Neo4j
    from ...control.last_server import allow_private_server
    from ...control.lifecycle import stop
    from ...control.state import read_state
    from ..readiness import wait_until_ready
    from ..report import status_report

    settings.check_all(home)
    if read_state(home) and "starting" in (report := status_report(home)) and report["problem"]:
        stop(home)  # It answers, but cannot use its Neo4j. A fetch or a setting may have mended that since.
    if read_state(home) is None and (change := allow_private_server(home)):
        note(f"Note: {change}")
    notices = wait_until_ready(home, managed=not settings.load(home, Neo4j).uri)
    state = read_state(home)
    if state and state.settings_digest != settings.digest(home):
        notices.append("The daemon was started with other settings than these. `everwhen restart` applies them.")
    for notice in notices:
        note(f"Note: {notice}")
    if as_json:
        print_json(status_report(home))
    elif state:
        click.echo(f"everwhen is ready at {state.url}/graphql")
