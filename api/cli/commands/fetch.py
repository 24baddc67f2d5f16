from __future__ import annotations

import click

from ....graph.home import Home
from ....schema.errors import SetupError
from ..common import json_option, note, print_json


@click.command()
@click.option("--allow-missing-models", is_flag=True, help="Only warn when a model cannot be downloaded.")
@click.option("--no-start-cache", is_flag=True, help="Skip the minute that shortens every later start of Neo4j.")
@json_option
def command(allow_missing_models: bool, no_start_cache: bool, as_json: bool) -> None:
    """Download Neo4j, the browser libraries and the models, so that everwhen works offline.

    Damaged jars are replaced. With a full cache this uses no network.
    """
    from ....graph.server.jars import locked_jars
    from ...control.downloads import fetch_jars, fetch_models

    home = Home()
    fetched_jars = fetch_jars(home, locked_jars())
    failures = fetch_models(home)
    if not no_start_cache:
        _shorten_starts(home)
    if failures and not allow_missing_models:
        raise SetupError(" ".join(failures) + " Everything else is in the cache, and everwhen runs without these.")
    for failure in failures:
        note(f"Note: {failure}")
    if as_json:
        print_json({"cache": home.cache, "fetched_jars": fetched_jars, "complete": not failures})
    else:
        click.echo(f"The cache {home.cache} {'lacks only those models' if failures else 'is complete'}.")


def _shorten_starts(home: Home) -> None:
    from ....graph import settings
    from ....graph.server.start_cache import make_start_cache, needs_start_cache
    from ....schema.errors import EverwhenError
    from ....schema.settings.neo4j import Neo4j
    from ..demo.rehearsal import rehearse

    try:
        if not settings.load(home, Neo4j).uri and needs_start_cache(home):
            note("Recording Neo4j's start, so that later ones are shorter. This takes about a minute...")
            make_start_cache(home, lambda server, folder: rehearse(home, server, str(folder)))
    except EverwhenError as error:
        note(f"Note: Neo4j's start was not recorded, which costs only time. {error}")
