import time

import click

from ....graph.home import Home
from ....schema.errors import SetupError
from ..common import json_option, print_json

_CONNECT_SECONDS = 60


@click.command()
@json_option
def command(as_json: bool) -> None:
    """Bring a shared Neo4j to this release's format. Back it up first.

    Other machines queue their writes meanwhile, and until they are upgraded too. A private store is backed up and
    migrated by itself.
    """
    from ...client import Client

    client = Client(Home(), timeout_seconds=24 * 3_600)
    done = client.execute("mutation { migrate { before after } }")["migrate"]
    deadline = time.monotonic() + _CONNECT_SECONDS
    while not (status := client.execute("{ status { graphUp starting notices } }")["status"])["graphUp"]:
        if not status["starting"] and time.monotonic() > deadline:
            raise SetupError(" ".join(status["notices"]))
        time.sleep(0.2)
    if as_json:
        print_json(done)
    elif done["before"] == done["after"]:
        click.echo(f"The store has format {done['after']}, and needs no migration.")
    else:
        click.echo(f"Migrated the store from format {done['before']} to {done['after']}.")
