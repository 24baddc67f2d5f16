"""MCP over streamable HTTP. The guard has already checked the token, `Host` and `Origin`."""

from fastapi import FastAPI
from starlette.types import Receive, Scope, Send

from ...runtime import Runtime


class _Endpoint:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The SDK takes a second and 70 MB to import, and most daemons are never asked for it.
        from ...mcp.http import serve_request

        await serve_request(self._runtime, scope, receive, send)


def attach(app: FastAPI, runtime: Runtime) -> None:
    app.router.add_route("/mcp", _Endpoint(runtime))  # type: ignore[arg-type]
