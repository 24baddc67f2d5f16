"""Which agents have our tools at present. Each MCP server that was asked for them holds a lock on a file of its own.

Hooks import this: keep it light.
"""

from __future__ import annotations

import os

from ...graph.home import Home
from ...schema.ids import digest
from .lock import try_lock

_FOLDER = "serving"
# For a client whose name is that of no known host, and for a server that does not know its folder yet.
UNKNOWN = ""


def announce(home: Home, host: str, project: str) -> None:
    """Until this process ends."""
    home.ensure()
    os.makedirs(home.file(_FOLDER), mode=0o700, exist_ok=True)
    from contextlib import suppress

    for name in os.listdir(home.file(_FOLDER)):
        with suppress(OSError):  # Another server is clearing up too.
            if not _is_held(home, name):
                os.unlink(home.file(_FOLDER, name))
    descriptor = os.open(home.file(_FOLDER, f"{digest(host, project)}.{os.getpid()}"), os.O_RDWR | os.O_CREAT, 0o600)
    if not try_lock(descriptor, shared=False):
        os.close(descriptor)


def has_tools(home: Home, host: str, project: str) -> bool:
    wanted = (digest(host, project), digest(host, UNKNOWN), digest(UNKNOWN, project))
    try:
        return any(name.startswith(wanted) and _is_held(home, name) for name in os.listdir(home.file(_FOLDER)))
    except OSError:
        return False


def _is_held(home: Home, name: str) -> bool:
    descriptor = os.open(home.file(_FOLDER, name), os.O_RDONLY)
    try:
        return not try_lock(descriptor, shared=True)
    finally:
        os.close(descriptor)
