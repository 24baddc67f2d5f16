"""MCP over standard input and output, as a client of the daemon."""

import contextlib
import os
import warnings
from collections.abc import AsyncIterator
from functools import partial
from typing import Any, TextIO, cast
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp import MCPError
from mcp.server.stdio import stdio_server

from ...graph.folders import known_folders
from ...graph.home import Home
from ...schema.errors import BadInput, EverwhenError
from ..client import Client
from ..control.serving import UNKNOWN, announce
from ..nested import project_worked_in
from ..project import chosen_project, default_project, is_above_projects, project_of_folder
from .server import Context, build_server, mend_json
from .tool import Connection

_ROOTS_SECONDS = 2
_LAST_CALLS_SECONDS = 30
_PROJECTS_OFFERED = 20


def serve(home: Home, project: str | None, folder: str | None, requests: TextIO, responses: TextIO) -> None:
    client = Client(home)
    named = [folder, *map(os.environ.get, ("CLAUDE_PROJECT_DIR", "DEVIN_PROJECT_DIR", "CURSOR_PROJECT_DIR"))]
    # A host with no folder open leaves `${workspaceFolder}` as it is.
    known = next((path for path in named if path and os.path.isdir(os.path.expanduser(path))), None)

    calls: set[object] = set()

    @contextlib.asynccontextmanager
    async def connect(context: Context) -> AsyncIterator[Connection]:
        calls.add(call := object())
        try:
            told = known or (not project and await _first_root(context))
            where = os.path.expanduser(told or os.getcwd())
            project_of = partial(project_worked_in if told else _project_of_start, home=home)
            yield Connection(home, client.request, lambda: project or project_of(where), where)
        finally:
            calls.remove(call)

    def on_listed(host: str | None) -> None:
        where = os.path.expanduser(known or os.getcwd())
        # The tools must be listed even if the home cannot be written.
        with contextlib.suppress(OSError, EverwhenError):
            is_placed = not is_above_projects(where) or chosen_project()
            announce(home, host or UNKNOWN, project or (default_project(where, home) if is_placed else UNKNOWN))

    async def run() -> None:
        server, lines = build_server(connect, on_listed), cast(Any, _lines(requests, calls))
        async with stdio_server(lines, anyio.wrap_file(responses)) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)


def _project_of_start(folder: str, home: Home) -> str:
    """A host that starts its servers in `/` or the home folder has not said where the user works."""
    if not is_above_projects(folder) or chosen_project():
        return project_worked_in(folder, home)
    known = [f"{project_of_folder(each, home)} ({each})" for each in known_folders(home)[:_PROJECTS_OFFERED]]
    raise BadInput(
        f"Name the project: this server was started in {folder}, and the host named no open folder. Pass as `project` "
        "the name that `everwhen status` shows in the folder that you work in, or ask the user."
        + (f" Projects on this machine: {', '.join(known)}." if known else "")
    )


async def _lines(requests: TextIO, calls: set[object]) -> AsyncIterator[str]:
    while line := await anyio.to_thread.run_sync(requests.readline, abandon_on_cancel=True):
        if line := line.lstrip("\ufeff \r\n"):
            yield mend_json(line)
    # The SDK drops calls at the end of the input, which for a script that pipes them in comes at once.
    with anyio.move_on_after(_LAST_CALLS_SECONDS):
        await anyio.wait_all_tasks_blocked()
        while calls:
            await anyio.sleep(0.02)
        await anyio.wait_all_tasks_blocked()


async def _first_root(context: Context) -> str | None:
    """Desktop hosts start a server in any folder, and name the open one as a root."""
    client = context.session.client_params
    if not client or client.capabilities.roots is None:
        return None
    with anyio.move_on_after(_ROOTS_SECONDS), contextlib.suppress(MCPError), warnings.catch_warnings(action="ignore"):
        for root in (await context.session.list_roots()).roots:
            if os.path.isdir(path := url2pathname(urlsplit(str(root.uri)).path)):
                return path
    return None
