"""Drafts to event bodies and back."""

import json
from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

from .drafts import FactDraft, ObservationDraft
from .ids import digest
from .kinds import FactKind, Role, Tier

Draft = TypeVar("Draft", ObservationDraft, FactDraft)

_ENUMS = {"role": Role, "kind": FactKind, "tier": Tier}
# What makes a second write under the same key "other content". Details of origin may differ between doors.
_CONTENT = (
    *("text", "role", "session", "author", "title", "at"),
    *(
        "subject",
        "predicate",
        "object",
        "value",
        "negated",
        "kind",
        "exclusive",
        "valid_from",
        "valid_to",
        "supersedes",
    ),
)


def body_of(draft: ObservationDraft | FactDraft) -> dict[str, Any]:
    values = ((field.name, getattr(draft, field.name)) for field in fields(draft))
    return {name: value for name, value in values if value is not None and value != ()}


def draft_of(kind: type[Draft], body: Mapping[str, Any]) -> Draft:
    given: dict[str, Any] = {}
    for field in fields(kind):
        if (value := body.get(field.name)) is not None:
            convert = tuple if isinstance(value, list) else _ENUMS.get(field.name)
            given[field.name] = convert(value) if convert else value
    return kind(**given)


def fingerprint(body: Mapping[str, Any]) -> str:
    """A body that lost a forgotten sentence carries the fingerprint that it had."""
    return body.get("fingerprint") or digest(json.dumps([body.get(name) for name in _CONTENT]))
