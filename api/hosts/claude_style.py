"""The hook protocol that Claude Code defined and other hosts adopted. Hooks import this: keep it light."""

from __future__ import annotations

import json

from ...extractors.sources.values import output_text, text_at
from . import event
from .event import HookEvent

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

KINDS = {
    "SessionStart": event.START,
    "SessionEnd": event.END,
    "UserPromptSubmit": event.PROMPT,
    "PostToolUse": event.TOOL,
    "PostToolUseFailure": event.TOOL,
    "Stop": event.REPLY,
    "SubagentStart": event.SUBAGENT_START,
    "SubagentStop": event.SUBAGENT,
    "PreCompact": event.BEFORE_COMPACT,
    "PostCompact": event.COMPACTED,
}
# Context returned from a stop event would make the agent carry on.
_INJECTING = (event.START, event.PROMPT, event.TOOL, event.SUBAGENT_START)
_MACHINE_PROMPTS = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")


def read(payload: dict[str, Any], kinds: Mapping[str, str] = KINDS) -> HookEvent | None:
    """`kinds` maps the host's event names to ours."""
    name = text_at(payload, "hook_event_name")
    kind = kinds.get(name)
    source = text_at(payload, "source", "trigger", "reason")
    if kind is None or (kind == event.PROMPT and source in _MACHINE_PROMPTS) or payload.get("is_interrupt"):
        return None
    # Claude Code runs agents without a type for its own ends, such as suggesting the next prompt.
    if kind == event.SUBAGENT and payload.get("agent_type") == "":
        return None
    found = HookEvent(
        kind,
        session=text_at(payload, "session_id"),
        cwd=text_at(payload, "cwd"),
        source=source,
        turn=text_at(payload, "prompt_id", "turn_id"),
        agent=text_at(payload, "agent_id"),
        transcript_path=text_at(payload, "transcript_path"),
        can_inject=kind in _INJECTING,
    )
    if kind == event.PROMPT:
        found.text = text_at(payload, "prompt")
    elif kind == event.TOOL:
        _add_tool_call(found, payload, failed=name.endswith("Failure"))
    else:
        found.text = text_at(payload, "last_assistant_message", "prompt_response", "compact_summary", "summary")
    return found


def reply(payload: dict[str, Any], context: str) -> str:
    """What to print so that the model gets `context`."""
    if not context:
        return ""
    return json.dumps(
        {"hookSpecificOutput": {"hookEventName": payload.get("hook_event_name"), "additionalContext": context}}
    )


def _add_tool_call(found: HookEvent, payload: dict[str, Any], failed: bool) -> None:
    response = payload.get("tool_response")
    details = response if isinstance(response, dict) else {}
    error = output_text(payload.get("error") or details.get("error"))
    found.tool = text_at(payload, "tool_name")
    found.tool_input = payload.get("tool_input")
    found.call_id = text_at(payload, "tool_use_id")
    found.text = "\n".join(filter(None, (output_text(response), error)))
    if failed or error or details.get("success") is False or details.get("is_error") or details.get("isError"):
        found.failed = True
    elif not isinstance(response, str):  # Bare output does not tell how a command ended.
        found.failed = False
