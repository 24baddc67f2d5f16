"""GET /export: a stream, which a GraphQL response cannot be."""

import tempfile
from collections.abc import Iterator
from typing import IO, Annotated, Literal

from fastapi import FastAPI, Query, Request
from fastapi.responses import StreamingResponse

from ....graph.queries.observations import project_names, require_projects
from ....graph.queries.view import open_view, shown_project
from ....graph.transfer.export import export_lines
from ....graph.transfer.leaks import without_secrets
from ....graph.transfer.markdown import markdown_lines
from ....schema.export_format import encoded
from ...graphql.context import Context
from ...runtime import Runtime

_CHUNK_BYTES = 256 * 1024


def attach(app: FastAPI, runtime: Runtime) -> None:
    @app.get("/export", include_in_schema=False)
    async def export(
        request: Request,
        project: Annotated[list[str] | None, Query()] = None,
        format: Literal["jsonl", "markdown"] = "jsonl",
    ) -> StreamingResponse:
        await runtime.until_started()
        spool = await runtime.in_thread(_spooled, Context(runtime, request.state.caller), project, format)
        media_type = "application/jsonl" if format == "jsonl" else "text/markdown; charset=utf-8"
        return StreamingResponse(_chunks(spool), media_type=media_type, headers={"Content-Length": str(spool.tell())})


def _spooled(context: Context, wanted: list[str] | None, format: str) -> IO[bytes]:
    """Through a file, so that a slow reader does not hold up writes."""
    graph = context.backend.graph
    present = project_names(graph, with_forgotten=True)
    names = [context.project(name) for name in wanted] if wanted else context.visible_projects(present)
    require_projects(names, present)
    spool = tempfile.TemporaryFile(dir=context.runtime.home.path)  # noqa: SIM115 - `_chunks` closes it.
    if format == "jsonl":
        lines = export_lines(graph, {name: shown_project(name) for name in names})
        spool.writelines(encoded(without_secrets(graph, names, lines)))
    else:
        for name in names:
            text = markdown_lines(open_view(graph, name), context.runtime.zone, context.runtime.known_secrets)
            spool.writelines(line.encode() for line in text)
    return spool


def _chunks(spool: IO[bytes]) -> Iterator[bytes]:
    with spool:
        spool.seek(0)
        while chunk := spool.read(_CHUNK_BYTES):
            yield chunk
