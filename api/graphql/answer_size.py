"""Counting an answer's bytes while it is made, so that one which is too large is never built."""

import json
from typing import Any

from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext

from ...schema import limits
from ...schema.errors import LimitExceeded


class AnswerSize:
    def __init__(self) -> None:
        self.bytes = 0

    def add(self, value: object) -> None:
        if self.bytes <= limits.RESPONSE_BYTES:
            text = json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else str(value)
            self.bytes += len(text) if text.isascii() else len(text.encode("utf-8", "replace"))

    def check(self) -> None:
        if self.bytes > limits.RESPONSE_BYTES:
            raise LimitExceeded(
                f"The response would hold over {limits.RESPONSE_BYTES:,} bytes, which is the limit. "
                "Ask for fewer rows or fields."
            )


class CountingExecutor(StrawberryGraphQLCoreExecutionContext):
    """Names count as well as values, since an alias of any length is repeated in every row."""

    def execute_field(
        self, parent_type: Any, source: Any, field_details_list: Any, path: Any, *more: Any, **named: Any
    ) -> Any:
        self.context_value.answer_size.add(path.key)
        return super().execute_field(parent_type, source, field_details_list, path, *more, **named)

    def complete_leaf_value(self, return_type: Any, result: Any) -> Any:  # type: ignore[override]
        value = super().complete_leaf_value(return_type, result)
        self.context_value.answer_size.add(value)
        return value
