"""A server that was named only in the environment is unknown to a hook or an MCP server that starts the daemon.

Falling back to the private one would split a home's memory in two without a word, so the home notes the address.
"""

import contextlib
import os

from ...graph import settings
from ...graph.home import Home
from ...schema.errors import SetupError
from ...schema.settings import Neo4j
from ..shared_server import NOTE_FILE, last_server, note_server


def check_and_note(home: Home, given: Neo4j) -> None:
    if given.uri:
        note_server(home, given.uri, given.database, given.private_uri)
    elif last := last_server(home)["uri"]:
        raise SetupError(
            f"This home last used the Neo4j at {last}, but now no server is named. Writes from hooks stay queued. "
            f"Put uri and password under [neo4j] in {home.file(settings.FILE_NAME)}, "
            "or run `everwhen up` to use a private server instead."
        )


def allow_private_server(home: Home) -> str | None:
    """For a start that a person asked for. Returns what to tell them, if the store changes."""
    last = last_server(home)["uri"]
    if not last or settings.load(home, Neo4j).uri:
        return None
    with contextlib.suppress(FileNotFoundError):
        os.unlink(home.file(NOTE_FILE))
    return f"This home now uses its private Neo4j. What it stored at {last} is still there."
