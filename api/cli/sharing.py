"""What a person is told about a Neo4j server that others may read."""

import shlex
import sqlite3

from ...graph.home import Home
from ...graph.outbox.counts import count_held
from ...schema.errors import SetupError
from ..clones import clone_at, note_clone
from ..kinship import has_memories
from ..repository import find_repository
from ..switch import Switch

_PROJECTS = """query($after: String) {
  projects(first: 1000, after: $after) { nodes { name knownAs } pageInfo { hasNextPage endCursor } } }"""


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
        held = count_held(home)
    except (SetupError, sqlite3.Error):  # `status` reports these where it reads the same files.
        return []
    notices = [] if switch.is_shared(project) else [how_to_share(switch, project)]
    if held:
        from ...graph.queries.view import shown_project

        amounts = ", ".join(f"{count:,} for {shown_project(name)}" for name, count in held.items())
        notices.append(f"Writes are held back from this store: {amounts}. `everwhen sync parked` says until when.")
    return notices


def teams_name_for(home: Home, project: str, folder: str) -> str:
    """The team's project may have its name from an earlier address, or from the repository that this is a fork of."""
    from ..client import Client

    repository = find_repository(folder)
    clone = clone_at(home, repository.common) if repository else None
    if not clone or clone.project != project or has_memories(home, project):
        return project
    stored = {each["name"]: each["knownAs"] for each in Client(home).pages(_PROJECTS, "projects")}
    if project not in stored:
        clone.project = next((name for name in stored if {name, *stored[name]} & set(clone.names)), project)
        note_clone(home, clone)
    return clone.project
