"""GraphiQL at the GraphQL address, and the browser libraries for every page. Nothing comes from another host."""

from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse

from ....graph.server.web_assets import read_asset
from ....schema.errors import NotFound
from ...runtime import Runtime
from .. import playground

# GraphiQL's style sheet holds its fonts and icons as data, and its dialogs write style elements.
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; "
    "font-src data:; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# Not from `mimetypes`, which on Windows asks a registry that is often wrong about scripts.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript"}
_FOLDER = Path(playground.__file__).parent


def attach(app: FastAPI, runtime: Runtime) -> None:
    @app.get("/graphql")
    def page() -> Response:
        return FileResponse(_FOLDER / "index.html", headers={"Content-Security-Policy": _POLICY})

    @app.get("/playground/{name}")
    def own_file(name: str) -> Response:
        if name not in ("page.css", "page.js"):
            raise NotFound("The playground has no such file.")
        return FileResponse(_FOLDER / name, media_type=_MEDIA_TYPES[Path(name).suffix])

    @app.get("/assets/{name}")
    def library(name: str) -> Response:
        content = read_asset(runtime.home, name)
        headers = {"Cache-Control": "private, max-age=3600"}
        return Response(content, headers=headers, media_type=_MEDIA_TYPES[Path(name).suffix])
