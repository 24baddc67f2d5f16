"""Whether this home writes to a Neo4j that others may read. Hooks import this: keep it light."""

from __future__ import annotations

from ..graph.home import Home, replace_private_file
from ..schema.errors import SetupError
from .capture_settings import cached_settings

NOTE_FILE = "neo4j-uri"
_DEFAULTS = {"uri": "", "database": "neo4j", "private_uri": ""}


def shared_server(home: Home) -> str:
    """Its name, or "" for the managed one and for one that the user says is theirs alone."""
    noted = last_server(home)
    try:
        named = cached_settings(home, "neo4j", _DEFAULTS)
    except SetupError:  # No daemon starts with these settings, and the one that does will hold what was not shared.
        named = _DEFAULTS
    server = named if named["uri"] else noted
    if server["uri"] in ("", named["private_uri"], noted["private_uri"]):
        return ""
    return server_name(server["uri"], server["database"])


def server_name(uri: str, database: str) -> str:
    return uri if database == _DEFAULTS["database"] else f"{uri} (database {database})"


def note_server(home: Home, uri: str, database: str, private_uri: str) -> None:
    """For hooks and commands, which may not see the variables with which the daemon was started."""
    replace_private_file(home.file(NOTE_FILE), f"{uri}\n{database}\n{private_uri}\n")


def last_server(home: Home) -> dict[str, str]:
    """The settings of the last daemon that used a server other than the managed one."""
    try:
        with open(home.file(NOTE_FILE), "rb") as file:
            lines = file.read().decode("utf-8", "replace").splitlines()
    except (FileNotFoundError, NotADirectoryError):
        lines = []
    return _DEFAULTS | dict(zip(_DEFAULTS, map(str.strip, lines), strict=False))
