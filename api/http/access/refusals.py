"""An error outside GraphQL execution, in GraphQL's shape, so that a client needs one way to read errors."""

import json

from starlette.responses import Response

from ....schema import errors

_STATUS: tuple[tuple[type[errors.EverwhenError], int], ...] = (
    (errors.BadInput, 400),
    (errors.Unauthenticated, 401),
    (errors.Forbidden, 403),
    (errors.NotFound, 404),
    (errors.Conflict, 409),
    (errors.GraphUnavailable, 503),
    (errors.SetupError, 503),
    (errors.OutboxFull, 507),
)


def error_response(error: errors.EverwhenError, status: int | None = None) -> Response:
    status = status or next((status for kind, status in _STATUS if isinstance(error, kind)), 500)
    body = json.dumps({"errors": [{"message": str(error), "extensions": {"code": error.code}}]})
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    return Response(body, status, headers, media_type="application/json")
