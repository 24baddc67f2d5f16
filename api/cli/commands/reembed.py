import click

from ....graph.home import Home
from ..common import json_option, note, print_json


@click.command()
@click.option("--no-wait", is_flag=True, help="Return once it has begun. `everwhen sync status` shows what is left.")
@json_option
def command(no_wait: bool, as_json: bool) -> None:
    """Make every vector anew with the model in the [embedding] settings.

    Search goes on meanwhile: by words over everything, and by meaning over what is done. On a shared Neo4j this
    changes the model for everyone.
    """
    from ....extractors.embed import fetch_model, model_name
    from ....graph import settings
    from ....schema.settings.embedding import Embedding
    from ...client import Client
    from ...control.lifecycle import stop
    from ...control.state import read_state
    from ..draining import drain

    home = Home()
    settings.check_all(home)
    wanted = settings.load(home, Embedding)
    fetch_model(home.cache, wanted)
    if (state := read_state(home)) and state.settings_digest != settings.digest(home):
        note("Restarting the daemon, which was started with other settings.")
        stop(home)
    client = Client(home)
    passages = client.execute("mutation { reembed }")["reembed"]
    if not no_wait:
        drain(client, "Embedding")
    notices = client.execute("{ status { notices } }")["status"]["notices"]
    for notice in notices:
        note(f"Note: {notice}")
    if as_json:
        print_json({"model": model_name(wanted), "passages": passages, "notices": notices})
    else:
        click.echo(f"{'Embedding' if no_wait else 'Embedded'} {passages:,} passages with {model_name(wanted)}.")
