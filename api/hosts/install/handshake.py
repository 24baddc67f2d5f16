"""Starts the MCP server as a host would, to prove that the installed command works."""

import tempfile

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from ....schema.errors import SetupError
from .plan import Place

_SECONDS = 60


def list_tools(place: Place) -> list[str]:
    """The names of the server's tools."""
    server = StdioServerParameters(**place.mcp_server())

    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:

        async def ask() -> list[str]:
            with anyio.fail_after(_SECONDS):
                async with Client(stdio_client(server, errlog=log), mode="legacy") as client:
                    return [tool.name for tool in (await client.list_tools()).tools]

        try:
            return anyio.run(ask)
        except Exception as error:
            log.seek(0)
            cause = log.read().strip().rpartition("\n")[2] or repr(error)
            raise SetupError(
                f"The MCP server did not answer: {cause}. Run `{place.program} mcp` to see why."
            ) from error
