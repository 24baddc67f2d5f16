"""Reading JSON whose shape is another program's private matter: a value of the wrong type counts as missing.

Hooks import this: keep it light.
"""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_OUTPUT_KEYS = ("stdout", "stderr", "output", "aggregated_output", "llmContent", "text", "content", "message", "result")
_MAX_DEPTH = 8
_PATH_CHARS = 4_096


def text_at(record: object, *keys: str) -> str:
    """The first of these keys that holds text, else ""."""
    if isinstance(record, dict):
        for key in keys:
            if isinstance(value := record.get(key), str) and value:
                return value
    return ""


def as_path(text: str) -> str:
    """What no file system could hold counts as missing."""
    try:
        return text if len(text) <= _PATH_CHARS and b"\0" not in os.fsencode(text) else ""
    except UnicodeEncodeError:
        return ""


def object_at(record: object, key: str) -> dict[str, Any]:
    value = record.get(key) if isinstance(record, dict) else None
    return value if isinstance(value, dict) else {}


def objects_at(record: object, key: str) -> list[dict[str, Any]]:
    value = record.get(key) if isinstance(record, dict) else None
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def output_text(value: object, depth: int = 0) -> str:
    """The text in a tool's result: a string, content blocks, or an object such as `{stdout, stderr}`."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        value = [value.get(key) for key in _OUTPUT_KEYS]
    if not isinstance(value, list) or depth > _MAX_DEPTH:
        return ""
    return "\n".join(filter(None, (output_text(item, depth + 1) for item in value)))


def decoded(value: object) -> object:
    """Hosts often put a JSON object or array inside a string. Anything else is returned as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            pass
    return value


def said_in(content: object) -> str:
    """The text of a message's content, a string or blocks, without thoughts, images and tool blocks."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    texts = (
        block if isinstance(block, str) else text_at(block, "text")
        for block in content
        if not (isinstance(block, dict) and (block.get("thought") or block.get("type") in ("thinking", "reasoning")))
    )
    return "\n".join(filter(None, texts))
