"""A hook that has appended to the outbox says so here."""

from fastapi import FastAPI, Response

from ...runtime import Runtime


def attach(app: FastAPI, runtime: Runtime) -> None:
    @app.post("/wake")
    async def wake() -> Response:
        runtime.wake()
        return Response(status_code=204)
