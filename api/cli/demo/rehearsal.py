"""Recording Neo4j's start with a day's typical requests, from which Java learns what code they need.

`fetch` calls this, and an idle daemon runs it as a program.
"""

import os
import signal
import sys
from functools import partial
from pathlib import Path

from ....graph import settings
from ....graph.home import Home
from ....graph.server.start_cache import make_start_cache, needs_start_cache
from ....graph.store.address import Neo4jAddress
from ....schema.drafts import ObservationDraft
from ....schema.errors import EverwhenError
from ....schema.settings import Neo4j
from ...client import Client
from ..terminal import note
from ..waiting import wait_until_ready
from .sample import PROJECT, Sample
from .scratch import scratch_home

_NICER_BY = 19


def shorten_starts(home: Home) -> None:
    try:
        if not settings.load(home, Neo4j).uri and needs_start_cache(home):
            note("Recording Neo4j's start, so that later ones are shorter. This takes about a minute...")
            make_start_cache(home, partial(_rehearse, home))
    except EverwhenError as error:
        note(f"Note: Neo4j's start was not recorded, which costs only time. {error}")


def _rehearse(owner: Home, server: Neo4jAddress, folder: Path) -> None:
    with scratch_home(owner, str(folder), server) as home:
        wait_until_ready(home, managed=True)
        client = Client(home)
        sample = Sample(client)
        before = sample.load().recorded_at
        sample.correct()
        client.observe(PROJECT, [ObservationDraft("We decided to use Postgres for src/seats/store.py.")], wait=True)
        for known_at in (None, before):
            client.recall(PROJECT, "why did the order queue leave Redis?", known_at=known_at)
            client.facts(PROJECT, subject="payments", known_at=known_at)
        client.execute(
            """query($project: String!) {
                context(project: $project) { text }
                entity(project: $project, name: "Redis") { facts { nodes { evidence { text } } } }
                paths(project: $project, from: "checkout", to: "SQS") { entities { name } } }""",
            project=PROJECT,
        )


if __name__ == "__main__":
    # Leaving by an exception ends the scratch server and its daemon.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit())
    if sys.platform != "win32":
        os.nice(_NICER_BY)
    # Nobody asked for this, so it downloads nothing.
    os.environ.update(HF_HUB_OFFLINE="1", EVERWHEN_EXTRACTION_SPACY_MODEL="none")
    shorten_starts(Home())
