"""The explorer at `/`, GraphiQL at the GraphQL address, and their files. Nothing comes from another host."""

from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse

from ....graph.server.web_assets import read_asset
from ....schema.errors import NotFound
from ... import web
from ...runtime import Runtime
from .. import playground

# Trusted types make the browser refuse to parse any string as markup.
_EXPLORER_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
    "trusted-types 'none'"
)
# Not from `mimetypes`, which on Windows asks a registry that is often wrong about scripts.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_EXPLORER = Path(web.__file__).parent
# GraphiQL's style sheet holds its fonts and icons as data, and its dialogs write style elements.
_PLAYGROUND_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; "
    "font-src data:; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_PLAYGROUND = Path(playground.__file__).parent


def attach(app: FastAPI, runtime: Runtime) -> None:
    files = {
        path.relative_to(_EXPLORER).as_posix(): path for path in _EXPLORER.rglob("*") if path.suffix in _MEDIA_TYPES
    }

    @app.get("/")
    def page() -> Response:
        return FileResponse(_EXPLORER / "index.html", headers={"Content-Security-Policy": _EXPLORER_POLICY})

    @app.get("/web/{name:path}")
    def own_file(name: str) -> Response:
        if name not in files:
            raise NotFound("The explorer has no such file.")
        return FileResponse(files[name], media_type=_MEDIA_TYPES[files[name].suffix])

    @app.get("/graphql")
    def playground_page() -> Response:
        return FileResponse(_PLAYGROUND / "index.html", headers={"Content-Security-Policy": _PLAYGROUND_POLICY})

    @app.get("/playground/{name}")
    def playground_file(name: str) -> Response:
        if name not in ("page.css", "page.js"):
            raise NotFound("The playground has no such file.")
        return FileResponse(_PLAYGROUND / name, media_type=_MEDIA_TYPES[Path(name).suffix])

    @app.get("/assets/{name}")
    def library(name: str) -> Response:
        content = read_asset(runtime.home, name)
        headers = {"Cache-Control": "private, max-age=3600"}
        return Response(content, headers=headers, media_type=_MEDIA_TYPES[Path(name).suffix])
