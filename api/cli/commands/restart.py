import click

from ....graph.home import Home
from ..common import json_option
from .up import start_and_report


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Stop and start the daemon and its Neo4j, so that changed settings apply."""
    from ....graph import settings
    from ...control.lifecycle import stop

    home = Home()
    settings.check_all(home)  # A mistake in them must not cost a daemon that works.
    stop(home)
    start_and_report(home, as_json)
