"""The HTTP application: the routes, behind the guard."""

from collections.abc import Callable

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.telemetry import TelemetryConfig
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from ...graph import settings
from ...schema.errors import BadInput, EverwhenError, NotFound
from ...schema.settings import Daemon
from ..runtime import Runtime
from .access.guard import Guard
from .access.refusals import error_response
from .activity import Activity, WakeOnRequest
from .routes import api, export, health, pages, plain, sign_in, subscriptions

_ROUTES: list[Callable[[FastAPI, Runtime], None]] = [
    api.attach,
    export.attach,
    health.attach,
    pages.attach,
    plain.attach,
    sign_in.attach,
    subscriptions.attach,
]
# These need no token.
_PUBLIC_PATHS = {"/health", "/sign-in"}
# These, like the public ones, neither wake the daemon nor keep it awake.
_PASSIVE_PATHS = {"/metrics"}
# Variables that are meant for the user's other programs could otherwise turn it on.
_NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}


def create_app(runtime: Runtime, activity: Activity) -> ASGIApp:
    # FastAPI's own documentation pages load scripts from public hosts.
    app = FastAPI(title="everwhen", docs_url=None, redoc_url=None, openapi_url=None, telemetry=_NO_TELEMETRY)
    for kind in (EverwhenError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _as_graphql_error)
    for attach in _ROUTES:
        attach(app, runtime)
    awake = WakeOnRequest(app, activity, _PUBLIC_PATHS | _PASSIVE_PATHS)
    return Guard(awake, runtime.home, settings.load(runtime.home, Daemon), _PUBLIC_PATHS)


async def _as_graphql_error(request: Request, error: Exception) -> Response:
    if isinstance(error, EverwhenError):
        return error_response(error)
    if isinstance(error, RequestValidationError):
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:5])
        return error_response(BadInput(f"The request is not valid: {faults}."))
    if isinstance(error, HTTPException):
        kind = NotFound if error.status_code == 404 else BadInput
        response = error_response(kind(f"{error.detail}. The API is POST /graphql."), error.status_code)
        response.headers.update(error.headers or {})
        return response
    return error_response(EverwhenError("The daemon failed on this request. Read `everwhen logs`."))
