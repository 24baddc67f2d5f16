import os

import click

from ....graph.home import Home
from ....schema.errors import Conflict
from ..common import note


@click.command()
@click.option("--bind", metavar="IP", help="Listen on this address instead of loopback.")
@click.option("--port", type=click.IntRange(1, 65_535), help="Listen on this port instead of the home's.")
def command(bind: str | None, port: int | None) -> None:
    """Run the daemon in the foreground, until Ctrl-C."""
    from ...control.downloads import fetch_what_a_start_needs
    from ...control.last_server import allow_private_server
    from ...control.state import take_home
    from ...daemon.process import run

    home = Home()
    for variable, value in (("EVERWHEN_DAEMON_BIND", bind), ("EVERWHEN_DAEMON_PORT", port)):
        if value:
            os.environ[variable] = str(value)
    fetch_what_a_start_needs(home)
    descriptor = take_home(home)
    if descriptor is None:
        raise Conflict(f"A daemon already runs for {home.path}. Stop it first with `everwhen down`.")
    if change := allow_private_server(home):
        note(f"Note: {change}")
    run(home, descriptor, to_terminal=True)
