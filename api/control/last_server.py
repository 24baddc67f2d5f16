"""A server that was named only in the environment is unknown to a hook or an MCP server that starts the daemon.

Falling back to the private one would split a home's memory in two without a word, so the home notes the address.
"""

import contextlib
import os
from pathlib import Path

from ...graph import settings
from ...graph.home import Home, replace_private_file
from ...schema.errors import SetupError
from ...schema.settings import Neo4j

_FILE_NAME = "neo4j-uri"


def check_and_note(home: Home, uri: str) -> None:
    if uri:
        replace_private_file(home.file(_FILE_NAME), uri + "\n")
    elif last := _read(home):
        raise SetupError(
            f"This home last used the Neo4j at {last}, but now no server is named. Writes from hooks stay queued. "
            f"Put uri and password under [neo4j] in {home.file(settings.FILE_NAME)}, "
            "or run `everwhen up` to use a private server instead."
        )


def allow_private_server(home: Home) -> str | None:
    """For a start that a person asked for. Returns what to tell them, if the store changes."""
    last = _read(home)
    if not last or settings.load(home, Neo4j).uri:
        return None
    with contextlib.suppress(FileNotFoundError):
        os.unlink(home.file(_FILE_NAME))
    return f"This home now uses its private Neo4j. What it stored at {last} is still there."


def _read(home: Home) -> str | None:
    try:
        return Path(home.file(_FILE_NAME)).read_text(encoding="utf-8", errors="replace").strip()
    except FileNotFoundError:
        return None
