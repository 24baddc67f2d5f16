"""Lets a feature add fields to a shared type from its own module."""

from collections.abc import Callable
from typing import Any

import strawberry
from strawberry.types import get_object_definition
from strawberry.types.field import StrawberryField


def field_of(owner: type, description: str, name: str | None = None) -> Callable[[Callable[..., Any]], None]:
    """Decorates a resolver whose first parameter is `root`. The field takes the function's name by default."""

    def add(resolver: Callable[..., Any]) -> None:
        field: Any = strawberry.field(resolver, description=description, name=name)
        assert isinstance(field, StrawberryField)
        field.origin, field.python_name = owner, resolver.__name__
        get_object_definition(owner, strict=True).fields.append(field)

    return add
