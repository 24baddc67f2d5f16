"""Masking the secrets in a record: an event's body, a node's properties or an answer. Each field has its rules."""

import json
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from .fence import CLOSING
from .redact import redact, redact_name
from .sources.outcomes import redact_call

# They are often random, and what they identify would be lost if they changed.
IDENTIFYING = frozenset(
    {"id", "ids", "key", "key_prefix", "keep", "session", "sessions", "project", "into", "source", "files"}
)
IDENTIFYING |= {"symbols", "removed", "rewritten"}
# Elsewhere a single word is an id, a cursor or a name.
_SAID = frozenset(
    {"text", "value", "object", "reason", "title", "summary", "description", "note", "command", "evidence"}
)
_CACHED_CHARS = 4_000

# Takes a field's name and a string in it.
Mask = Callable[[str, str], str]


def redacted_field(name: str, text: str) -> str:
    if not is_said(name, text):
        return redact_name(text)
    return _cached(text) if len(text) <= _CACHED_CHARS else _redacted_text(text)


def is_said(name: str, text: str) -> bool:
    return name not in IDENTIFYING and (name in _SAID or " " in text or "\n" in text or "=" in text.rstrip("="))


def redacted(value: Any, mask: Mask = redacted_field, name: str = "text") -> Any:
    """Every string in a JSON value."""
    if isinstance(value, str):
        return _redacted_patch(value, mask) if name == "patch" and value[:1] == "{" else mask(name, value)
    if isinstance(value, list | tuple):
        return [redacted(item, mask, name) for item in value]
    if not isinstance(value, dict):
        return value
    clean = {key: redacted(item, mask, key) for key, item in value.items()}
    return clean | without_secret_value(clean)


def _redacted_text(text: str) -> str:
    if text.startswith("$ "):
        return redact_call(text)
    # A span that is never closed must not take the fence's end with it.
    return redact(text.removesuffix(CLOSING)) + CLOSING if text.endswith(CLOSING) else redact(text)


_cached = lru_cache(maxsize=2_048)(_redacted_text)


def _redacted_patch(patch: str, mask: Mask) -> str:
    """A task's change is stored as JSON in a string."""
    try:
        changes = json.loads(patch)
    except ValueError:
        return mask("text", patch)
    clean = redacted(changes, mask)
    return patch if clean == changes else json.dumps(clean, ensure_ascii=False)


def without_secret_value(fact: Mapping[str, Any]) -> dict[str, str]:
    """A value is a secret by the name beside it: (staging, DB_PASSWORD, hunter2) or (DB_PASSWORD, is, hunter2).

    Gives the fields that change.
    """
    value = fact.get("value")
    if not isinstance(value, str) or not isinstance(fact.get("predicate"), str):
        return {}
    for name in (fact["predicate"], fact.get("subject")):
        prefix = "_".join(name.split()) + "=" if isinstance(name, str) else "="
        assignment = _cached(prefix + value[:_CACHED_CHARS])
        if assignment.startswith(prefix) and assignment != prefix + value[:_CACHED_CHARS]:
            value = assignment[len(prefix) :]
    if value == fact["value"]:
        return {}
    text = fact.get("text")
    return {"value": value} | ({"text": value.join(text.rsplit(fact["value"], 1))} if isinstance(text, str) else {})
