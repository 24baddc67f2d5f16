import click

from ....graph.home import Home
from ..common import json_option, print_json


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Stop the daemon and its Neo4j. Queued writes are kept.

    The next command or hook starts them again.
    """
    from ...control.lifecycle import stop

    was_running = stop(Home())
    if as_json:
        print_json({"stopped": was_running})
    else:
        click.echo("everwhen has stopped." if was_running else "everwhen was not running.")
