"""Running one operation, and giving each error its code."""

import logging
from typing import Any

from graphql import GraphQLError, OperationDefinitionNode, parse
from strawberry.exceptions import MissingQueryError
from strawberry.schema.exceptions import CannotGetOperationTypeError, InvalidOperationTypeError
from strawberry.types.graphql import OperationType

from ...extractors.redact_record import redacted
from ...schema.errors import BadInput, EverwhenError, Forbidden, GraphUnavailable, LimitExceeded
from ...schema.names import mend
from ..caller import Caller
from ..runtime import Runtime
from .context import Context
from .scalars import ZONE
from .schema import schema

_STORED = " The write itself is stored."
_MOST_ERRORS = 20
_MOST_MESSAGE_CHARS = 2_000
_LIMIT_PHRASES = (
    "exceeds maximum operation depth",
    "aliases found",
    "Document contains more than",
    "nested too deeply",
)

log = logging.getLogger(__name__)


async def execute(
    runtime: Runtime,
    query: str,
    variables: dict[str, Any] | None = None,
    caller: Caller | None = None,
    operation: str | None = None,
) -> dict[str, Any]:
    """Gives the response: `data`, and `errors` if there are any."""
    caller = caller or Caller()
    ZONE.set(runtime.zone)
    allowed = [OperationType.QUERY] if caller.read_only else [OperationType.QUERY, OperationType.MUTATION]
    context, was_up = Context(runtime, caller), runtime.graph_up
    try:
        result = await schema.execute(
            mend(query),
            _mended(variables),
            context,
            operation_name=operation,
            allowed_operation_types=allowed,
        )
        context.answer_size.check()
    except LimitExceeded as error:
        return refusal(LimitExceeded(f"{error}{_STORED}") if context.has_written else error)
    except InvalidOperationTypeError as error:
        if error.operation_type is OperationType.MUTATION:
            return refusal(Forbidden("This token is read-only."))
        return refusal(BadInput("A subscription needs a WebSocket."))
    except (MissingQueryError, CannotGetOperationTypeError):
        return refusal(BadInput("The request names no operation that its `query` holds."))
    except RecursionError:
        return refusal(LimitExceeded("The request is nested too deeply."))
    # A hit was found in the graph, which was lost before its details were read. The fallback can give both.
    if was_up and not runtime.graph_up and any(map(_is_unread_detail, result.errors or ())) and _only_reads(query):
        return await execute(runtime, query, variables, caller, operation)
    data = await _without_secrets(runtime, result.data)
    if not result.errors or (context.has_written and result.data and all(map(_is_unread_detail, result.errors))):
        return {"data": data}
    errors = [formatted(error) for error in result.errors[:_MOST_ERRORS]]
    for each in errors:
        each["message"] += _STORED * (context.has_written and len(each.get("path", ())) > 1)
    return {"data": data, "errors": errors}


async def _without_secrets(runtime: Runtime, data: dict[str, Any] | None) -> dict[str, Any] | None:
    """Every door gets its answers here, so this is where text that was stored earlier meets today's rules."""
    if not data or list(data) == ["__schema"]:
        return data
    masked: dict[str, Any] = await runtime.in_thread(redacted, data, runtime.known_secrets.mask)
    return masked


def _only_reads(query: str) -> bool:
    operations = (each for each in parse(mend(query)).definitions if isinstance(each, OperationDefinitionNode))
    return all(each.operation.value == "query" for each in operations)


def _is_unread_detail(error: GraphQLError) -> bool:
    """Such as a receipt's `task`, which is then null. The write was stored, and must not look as if it had failed."""
    return len(error.path or ()) > 1 and isinstance(error.original_error, GraphUnavailable)


def refusal(error: EverwhenError) -> dict[str, Any]:
    return {"data": None, "errors": [{"message": str(error), "extensions": {"code": error.code}}]}


def formatted(error: GraphQLError) -> dict[str, Any]:
    cause: BaseException = error
    while isinstance(cause, GraphQLError) and cause.original_error:
        cause = cause.original_error
    message = error.message
    if isinstance(cause, EverwhenError):
        code, message = cause.code, str(cause)
    elif isinstance(cause, RecursionError) or any(phrase in message for phrase in _LIMIT_PHRASES):
        code = LimitExceeded.code
    elif error.path is None:
        code = BadInput.code
    else:
        log.error("A resolver failed at %s", error.path, exc_info=cause)
        code = EverwhenError.code
        message = f"The daemon failed on this field ({type(cause).__name__}). Read `everwhen logs`."
    return {**error.formatted, "message": message[:_MOST_MESSAGE_CHARS], "extensions": {"code": code}}


def _mended(value: Any) -> Any:
    """Neither SQLite nor the Neo4j driver can encode a lone surrogate."""
    if isinstance(value, str):
        return value if value.isascii() else mend(value)
    if isinstance(value, dict):
        return {name: _mended(item) for name, item in value.items()}
    return [_mended(item) for item in value] if isinstance(value, list) else value
