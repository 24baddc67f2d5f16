"""Waiting until the graph behind a daemon answers, and until it has taken what is pending."""

import time

from ...graph.home import Home
from ...schema.errors import GraphUnavailable, SetupError
from ..client import Client
from .terminal import progress

# A server that we do not run is either there or not; ours may have a store to recover or migrate.
_STARTING_SECONDS = 900
_UNREACHABLE_SECONDS = 20
_REPLAY_SECONDS = 5
_MIGRATED_SECONDS = 60


def wait_until_ready(home: Home, managed: bool) -> list[str]:
    """Start the daemon if need be, and return its notices once the graph is up."""
    client = Client(home, wait_for_start=False)
    began = time.monotonic()
    while True:
        status = client.execute("{ status { graphUp starting problem notices } }")["status"]
        if status["graphUp"]:
            return list(status["notices"])
        if status["problem"]:
            raise SetupError(status["problem"])
        patience = _STARTING_SECONDS if managed or status["starting"] else _UNREACHABLE_SECONDS
        if time.monotonic() - began > patience:
            reasons = " ".join(status["notices"])
            raise GraphUnavailable(f"The daemon runs and queues writes, but Neo4j does not answer. {reasons}".strip())
        time.sleep(0.1)


def drain(client: Client, title: str) -> None:
    most = 0
    with progress() as show:

        def show_pending(pending: int) -> None:
            nonlocal most
            most = max(most, pending)
            show(title, most - pending, most)

        client.wait_until_applied(show_pending)


def apply_queued(client: Client) -> None:
    deadline = time.monotonic() + _REPLAY_SECONDS
    while not (now := client.execute("{ status { graphUp pending notices } }")["status"])["graphUp"]:
        if time.monotonic() > deadline:
            raise GraphUnavailable(" ".join([*now["notices"], f"{now['pending']:,} writes are safe in the outbox."]))
        time.sleep(0.2)
    drain(client, "Applying")


def wait_after_migration(client: Client) -> None:
    deadline = time.monotonic() + _MIGRATED_SECONDS
    while not (status := client.execute("{ status { graphUp starting notices } }")["status"])["graphUp"]:
        if not status["starting"] and time.monotonic() > deadline:
            raise SetupError(" ".join(status["notices"]))
        time.sleep(0.2)
