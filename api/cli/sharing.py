"""What a person is told about a Neo4j server that others may read."""

import shlex
import sqlite3

from ...graph.home import Home
from ...graph.outbox.counts import count_held
from ...schema.errors import SetupError
from ..switch import Switch


def how_to_share(switch: Switch, project: str) -> str:
    name, uri = shlex.quote(project), shlex.quote(switch.server.partition(" ")[0])
    return (
        f"{project} is not shared with {switch.server}, which others may read, so nothing is captured or stored "
        f"for it. `everwhen resume --share --project {name}` shares it. If that server is yours alone, run "
        f"`everwhen settings set neo4j.private_uri {uri}` and `everwhen restart`."
    )


def sharing_notices(home: Home, project: str) -> list[str]:
    try:
        switch = Switch(home)
        held = count_held(home) if switch.server else {}
    except (SetupError, sqlite3.Error):  # `status` reports these where it reads the same files.
        return []
    notices = [] if switch.is_shared(project) else [how_to_share(switch, project)]
    if held:
        from ...graph.queries.view import shown_project

        amounts = ", ".join(f"{count:,} for {shown_project(name)}" for name, count in held.items())
        notices.append(f"Writes are held until their project is shared: {amounts}. `everwhen sync parked` lists them.")
    return notices
