"""The schema, put together from the modules in `operations`."""

from typing import Any

import strawberry
from strawberry.extensions import (
    AddValidationRules,
    MaxAliasesLimiter,
    MaxTokensLimiter,
    ParserCache,
    QueryDepthLimiter,
    ValidationCache,
)
from strawberry.schema.config import StrawberryConfig
from strawberry.tools import merge_types
from strawberry.types import get_object_definition

from ...schema import limits
from ...schema.discovery import modules_of
from . import operations
from .scalars import SCALARS

_ROOTS = {
    "Query": "Reads. Most take `asOf`, a point on both clocks.",
    "Mutation": "Writes. Each is durable once it is acknowledged.",
    "Subscription": "Live feeds, over a WebSocket.",
}
# Each limiter makes a new class of rule, and the validation cache goes by those. So they are made once.
_LIMITING_RULES = [
    *QueryDepthLimiter(limits.QUERY_DEPTH).validation_rules,
    *MaxAliasesLimiter(limits.QUERY_ALIASES).validation_rules,
]


class _Schema(strawberry.Schema):
    def process_errors(self, *args: Any, **kwargs: Any) -> None:
        """Strawberry would log each error with the text of its query, which is not redacted."""


def _root(name: str) -> Any:
    parts = tuple(getattr(module, name) for module in modules_of(operations) if hasattr(module, name))
    if not parts:
        return None
    merged = merge_types(name, parts)
    get_object_definition(merged, strict=True).description = _ROOTS[name]
    return merged


schema = _Schema(
    _root("Query"),
    _root("Mutation"),
    _root("Subscription"),
    config=StrawberryConfig(scalar_map=SCALARS),
    extensions=[
        lambda: MaxTokensLimiter(limits.QUERY_TOKENS),
        lambda: AddValidationRules(_LIMITING_RULES),
        lambda: ParserCache(maxsize=256),
        lambda: ValidationCache(maxsize=256),
    ],
)
