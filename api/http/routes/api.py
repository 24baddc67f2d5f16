"""Where programs come in: GraphQL, MCP and a hook's nudge. Nothing runs over GET, which other sites can trigger."""

import json
from typing import Any

from fastapi import FastAPI, Request, Response
from starlette.types import Receive, Scope, Send

from ....schema.errors import BadInput
from ...client import WAIT_HEADER
from ...graphql.execution import execute
from ...runtime import Runtime


class _Mcp:
    """Over streamable HTTP. The guard has already checked the token, `Host` and `Origin`."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The SDK takes a second and 70 MB to import, and most daemons are never asked for it.
        from ...mcp.http import serve_request

        await serve_request(self._runtime, scope, receive, send)


def attach(app: FastAPI, runtime: Runtime) -> None:
    async def post(request: Request) -> Response:
        body = _parsed(await request.body())
        if WAIT_HEADER in request.headers:
            await runtime.until_started()
        answer = await execute(
            runtime, body["query"], body.get("variables"), request.state.caller, body.get("operationName")
        )
        return Response(
            json.dumps(answer, ensure_ascii=False).encode("utf-8", "replace"), media_type="application/json"
        )

    app.add_route("/graphql", post, methods=["POST"])
    app.router.add_route("/mcp", _Mcp(runtime))  # type: ignore[arg-type]

    # A hook that has appended to the outbox says so here.
    @app.post("/wake")
    async def wake() -> Response:
        runtime.wake()
        return Response(status_code=204)


def _parsed(content: bytes) -> dict[str, Any]:
    try:
        body = json.loads(content.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The request is not JSON: {error}.") from None
    shapes = {"query": (str,), "variables": (dict, type(None)), "operationName": (str, type(None))}
    if not isinstance(body, dict) or not all(isinstance(body.get(name), kinds) for name, kinds in shapes.items()):
        raise BadInput(
            'The request must be a JSON object such as {"query": "{ status { graphUp } }", "variables": {}}.'
        )
    return body
