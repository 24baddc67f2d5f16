"""Serves one MCP request inside the daemon. Nothing is kept between requests."""

import contextlib
import os
from typing import Any

from anyio import from_thread
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.requests import Request
from starlette.types import Message, Receive, Scope, Send

from ...schema import limits
from ...schema.errors import BadInput
from ..graphql.execution import execute
from ..project import default_project
from ..runtime import Runtime
from .server import build_server, mend_json
from .tool import Connection


async def serve_request(runtime: Runtime, scope: Scope, receive: Receive, send: Send) -> None:
    request = Request(scope, receive)
    connection = _connection(runtime, request)
    unread = [mend_json((await request.body()).decode("utf-8", "replace")).encode()]

    async def receive_mended() -> Message:
        return {"type": "http.request", "body": unread.pop()} if unread else await receive()

    server = build_server(lambda context: contextlib.nullcontext(connection))
    manager = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=limits.REQUEST_BYTES
    )
    async with manager.run():
        await manager.handle_request(scope, receive_mended, send)


def _connection(runtime: Runtime, request: Request) -> Connection:
    caller = request.state.caller
    project, folder = request.query_params.get("project"), request.query_params.get("folder")

    def request_in_process(query: str, variables: dict[str, Any]) -> dict[str, Any]:
        return from_thread.run(execute, runtime, query, variables, caller)

    def project_of_url() -> str:
        if project:
            return project
        if caller.projects is not None and len(caller.projects) == 1:
            return str(next(iter(caller.projects)))
        if folder and caller.projects is None and os.path.isdir(folder):
            return default_project(folder, runtime.home)
        raise BadInput("Name the project: pass `project`, or add ?project=NAME or ?folder=PATH to the server's URL.")

    return Connection(runtime.home, request_in_process, project_of_url, folder if caller.projects is None else None)
