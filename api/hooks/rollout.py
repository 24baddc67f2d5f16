"""Codex tells a hook a command's output but not how it ended. That is at the end of its rollout."""

from __future__ import annotations

from ...extractors.sources.outcomes import exit_code_in
from ...extractors.sources.values import decoded, object_at, output_text
from ..hosts.transcript_tail import latest_records


def exit_code_of(call_id: str, path: str) -> int | None:
    """None also if the rollout has not caught up."""
    for _, record in latest_records(path, f'"{call_id}"'):
        payload = object_at(record, "payload")
        output = decoded(payload.get("output"))
        for holder in (payload, object_at(payload, "item"), object_at(output, "metadata")):
            if isinstance(code := holder.get("exit_code"), int):
                return code
        if output:
            return exit_code_in(output_text(output))
    return None
