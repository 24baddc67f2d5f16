"""Codex tells a hook a command's output but not how it ended. That is at the end of its rollout."""

from __future__ import annotations

import os

from ...extractors.sources.outcomes import exit_code_in
from ...extractors.sources.values import decoded, object_at, output_text

_TAIL_BYTES = 1_000_000


def exit_code_of(call_id: str, path: str) -> int | None:
    """None also if the rollout has not caught up."""
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            lines = file.read().split(b"\n")
    except OSError:
        return None
    quoted_id = f'"{call_id}"'.encode("utf-8", "replace")
    for line in reversed(lines):
        if quoted_id in line:
            payload = object_at(decoded(line.decode("utf-8", "replace")), "payload")
            output = decoded(payload.get("output"))
            for holder in (payload, object_at(payload, "item"), object_at(output, "metadata")):
                if isinstance(code := holder.get("exit_code"), int):
                    return code
            if output:
                return exit_code_in(output_text(output))
    return None
