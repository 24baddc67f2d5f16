"""Hermes Agent."""

from __future__ import annotations

import json
import os

from ....extractors.sources.notices import is_hermes_review
from ....extractors.sources.values import object_at, output_text, text_at
from .. import event
from ..event import HookEvent
from ..install.folders import user_folder, windows_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..install.plan import Place, Setup

TITLE = "Hermes"
PROGRAMS = ("hermes",)
HAS_PROJECT_SCOPE = False
# on_session_end is left out: it fires after every turn.
_KINDS = {
    "pre_llm_call": event.PROMPT,
    "post_llm_call": event.REPLY,
    "post_tool_call": event.TOOL,
    "subagent_stop": event.SUBAGENT,
    "on_session_finalize": event.END,
}
_TEXT_KEYS = {event.PROMPT: "user_message", event.REPLY: "assistant_response", event.SUBAGENT: "child_summary"}
# Nobody types the prompts of these.
_UNATTENDED = ("cron", "curator")
# The only tools of its background review, whose calls look like any other's.
_NOTE_KEEPING = ("memory", "skill_manage", "skill_view", "skills_list")


def folders() -> list[str]:
    return [user_folder(windows_folder("LOCALAPPDATA", "hermes") or ".hermes", "HERMES_HOME")]


def setup(place: Place) -> Setup:
    from ..install.formats.yaml_format import YAML
    from ..install.plan import HOOK_SECONDS, NAME, Config, Entry, Hook, Part, Setup, skill

    handler = {"command": place.hook_command("hermes"), "timeout": HOOK_SECONDS}
    server = Entry(Part.MCP, ("mcp_servers", NAME), place.mcp_server())
    return Setup(
        [
            Config(
                os.path.join(folders()[0], "config.yaml"),
                YAML,
                [server, *(Hook(("hooks", name), handler) for name in _KINDS)],
                off_switches=((Part.MCP, ("mcp_servers", NAME, "enabled"), False),),
            ),
            skill(os.path.join(folders()[0], "skills")),
        ],
        {Part.HOOKS: "approve the hooks when Hermes asks, or start it once with --accept-hooks."},
    )


def read(payload: dict[str, Any]) -> HookEvent | None:
    kind, extra = _KINDS.get(text_at(payload, "hook_event_name")), object_at(payload, "extra")
    if kind is None or is_hermes_review(output_text(extra.get("user_message"))):
        return None
    if payload.get("tool_name") in _NOTE_KEEPING:
        return None
    found = HookEvent(
        kind,
        session=text_at(payload, "session_id"),
        cwd=text_at(payload, "cwd"),
        text=output_text(extra.get(_TEXT_KEYS.get(kind, "result"))),
        turn=text_at(extra, "turn_id"),
        # Hermes takes context only with a prompt, so a session's first prompt also stands for its start.
        source="startup" if extra.get("is_first_turn") else "",
        can_inject=kind == event.PROMPT,
        agent="subagent" if extra.get("platform") == "subagent" else "",
    )
    if kind == event.PROMPT and extra.get("platform") in _UNATTENDED:
        found.text = ""
    if kind == event.TOOL:
        _add_tool_call(found, payload, extra)
    return found


def reply(payload: dict[str, Any], context: str) -> str:
    return json.dumps({"context": context}) if context else ""


def _add_tool_call(found: HookEvent, payload: dict[str, Any], extra: dict[str, Any]) -> None:
    try:
        result = json.loads(found.text)
    except (ValueError, RecursionError):
        result = None
    found.tool = text_at(payload, "tool_name")
    found.tool_input = payload.get("tool_input")
    found.call_id = text_at(extra, "tool_call_id")
    found.text = output_text(result) or text_at(extra, "error_message") or found.text
    found.failed = extra.get("status") == "error" or (isinstance(result, dict) and bool(result.get("exit_code")))
