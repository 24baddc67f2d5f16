"""MCP over standard input and output, as a client of the daemon."""

import contextlib
import os
import warnings
from collections.abc import AsyncIterator
from typing import Any, TextIO, cast
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp import MCPError
from mcp.server.stdio import stdio_server

from ...graph.home import Home
from ..client import Client
from ..project import current_branch, default_project
from .server import Context, build_server, mend_json
from .tool import Connection

_ROOTS_SECONDS = 2


def serve(home: Home, project: str | None, folder: str | None, requests: TextIO, responses: TextIO) -> None:
    client = Client(home)
    named = [folder, *map(os.environ.get, ("CLAUDE_PROJECT_DIR", "DEVIN_PROJECT_DIR", "CURSOR_PROJECT_DIR"))]
    # A host with no folder open leaves `${workspaceFolder}` as it is.
    known = next((path for path in named if path and os.path.isdir(os.path.expanduser(path))), None)

    async def connect(context: Context) -> Connection:
        where = os.path.expanduser(known or (not project and await _first_root(context)) or os.getcwd())
        return Connection(
            home, client.request, lambda: project or default_project(where), lambda: current_branch(where)
        )

    async def run() -> None:
        server = build_server(connect)
        async with stdio_server(cast(Any, _mended(requests)), anyio.wrap_file(responses)) as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())

    anyio.run(run)


async def _mended(requests: TextIO) -> AsyncIterator[str]:
    while line := await anyio.to_thread.run_sync(requests.readline, abandon_on_cancel=True):
        if line := line.lstrip("\ufeff \r\n"):
            yield mend_json(line)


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
