"""The explorer's page at `/`, and its files."""

from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse

from ....schema.errors import NotFound
from ... import web
from ...runtime import Runtime

# Trusted types make the browser refuse to parse any string as markup.
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self'; img-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
    "trusted-types 'none'"
)
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_FOLDER = Path(web.__file__).parent


def attach(app: FastAPI, runtime: Runtime) -> None:
    files = {path.relative_to(_FOLDER).as_posix(): path for path in _FOLDER.rglob("*") if path.suffix in _MEDIA_TYPES}

    @app.get("/")
    def page() -> Response:
        return FileResponse(_FOLDER / "index.html", headers={"Content-Security-Policy": _POLICY})

    @app.get("/web/{name:path}")
    def own_file(name: str) -> Response:
        if name not in files:
            raise NotFound("The explorer has no such file.")
        return FileResponse(files[name], media_type=_MEDIA_TYPES[files[name].suffix])
