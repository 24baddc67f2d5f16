"""The HTTP application: every module in `routes`, behind the guard.

A route module exports `attach(app, runtime)`. It may also list `PUBLIC_PATHS`, which need no token, and
`PASSIVE_PATHS`, which neither wake the daemon nor keep it awake.
"""

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.telemetry import TelemetryConfig
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from ...graph import settings
from ...schema.discovery import modules_of
from ...schema.errors import BadInput, EverwhenError, NotFound
from ...schema.settings.daemon import Daemon
from ..runtime import Runtime
from . import routes
from .access.guard import Guard
from .access.refusals import error_response
from .activity import Activity, WakeOnRequest

# Variables that are meant for the user's other programs could otherwise turn it on.
_NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}


def create_app(runtime: Runtime, activity: Activity) -> ASGIApp:
    # FastAPI's own documentation pages load scripts from public hosts.
    app = FastAPI(title="everwhen", docs_url=None, redoc_url=None, openapi_url=None, telemetry=_NO_TELEMETRY)
    for kind in (EverwhenError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _as_graphql_error)
    public: set[str] = set()
    passive: set[str] = set()
    for module in modules_of(routes):
        module.attach(app, runtime)
        public.update(getattr(module, "PUBLIC_PATHS", ()))
        passive.update(getattr(module, "PASSIVE_PATHS", ()))
    awake = WakeOnRequest(app, activity, public | passive)
    return Guard(awake, runtime.home, settings.load(runtime.home, Daemon), public)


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
