"""The scalars and enumerations of the API."""

from contextvars import ContextVar
from datetime import tzinfo
from typing import NewType

import strawberry
from strawberry.scalars import JSON

from ...graph.links import stale
from ...graph.links.kinds import Direction, LinkKind
from ...graph.queries import history
from ...schema import kinds
from ...schema.errors import BadInput
from ...schema.times import OPEN, format_instant, parse_instant

# Microseconds since 1970 inside, ISO 8601 outside.
DateTime = NewType("DateTime", int)

# Scalars are parsed without access to the request.
ZONE: ContextVar[tzinfo | None] = ContextVar("zone", default=None)


def _parse(value: object) -> int:
    if not isinstance(value, str):
        raise BadInput(f'{value!r} is not an ISO 8601 time in quotes, such as "2026-03-01".')
    return parse_instant(value, ZONE.get())


def unless_open(instant: int | None) -> DateTime | None:
    return None if instant is None or instant == OPEN else DateTime(instant)


SCALARS: dict[object, strawberry.types.scalar.ScalarDefinition] = {
    DateTime: strawberry.scalar(
        name="DateTime",
        description="ISO 8601. Input may be a date, and without a zone is read in the home's. Output has an offset.",
        serialize=lambda instant: format_instant(instant, ZONE.get()),
        parse_value=_parse,
    ),
    JSON: strawberry.scalar(
        name="JSON", description="Any JSON value.", serialize=lambda value: value, parse_value=lambda value: value
    ),
}

strawberry.enum(kinds.Role, description="Who or what said it.")
strawberry.enum(kinds.Lane, description="A way of finding: by words, by meaning, or through turns and entities.")
strawberry.enum(kinds.FactKind, description="What sort of thing a fact records.")
strawberry.enum(kinds.Tier, description="Scratch notes, what happened, what holds, or how things are done.")
strawberry.enum(kinds.ExchangeKind, description="What an exchange is made of.")
strawberry.enum(kinds.Trust, description="Whose word a fact rests on. Lower trust never retires higher.")
strawberry.enum(stale.StaleCause, description="What became of the code that a fact is about.")
strawberry.enum(LinkKind, description="What joins two things in the graph, the surest first.")
strawberry.enum(Direction, description="From subject to object (OUT), the reverse (IN), or both.")
strawberry.enum(history.ChangeKind, description="What happened to a fact between two instants.")
