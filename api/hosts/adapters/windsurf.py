"""Windsurf, now called Devin Desktop. Its two agents, Cascade and Devin Local, each have their own files and hooks."""

from __future__ import annotations

import os

from ....extractors.sources.values import object_at, text_at
from .. import claude_style, event
from ..claude_style import reply
from ..event import HookEvent
from ..install.folders import user_folder, windows_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..install.plan import Place, Setup

__all__ = ["folders", "read", "reply", "setup"]

TITLE = "Windsurf"
PROGRAMS = ("windsurf", "devin")
HAS_PROJECT_SCOPE = True
_DEVIN_KINDS = {
    "SessionStart": event.START,
    "UserPromptSubmit": event.PROMPT,
    "PostToolUse": event.TOOL,
    "PostCompaction": event.COMPACTED,
    "Stop": event.REPLY,
    "SessionEnd": event.END,
}
_CASCADE_KINDS = {
    "pre_user_prompt": event.PROMPT,
    "post_write_code": event.TOOL,
    "post_run_command": event.TOOL,
    "post_cascade_response": event.REPLY,
}


def folders() -> list[str]:
    return [user_folder(".codeium/windsurf"), windows_folder("APPDATA", "devin") or user_folder(".config/devin")]


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON5
    from ..install.plan import HOOK_SECONDS, NAME, Config, Entry, Hook, Part, Setup, nested_hooks, skill

    cascade, devin = place.folder(".windsurf", folders()[0]), place.folder(".devin", folders()[1])
    command = place.hook_command("windsurf")
    server = Entry(Part.MCP, ("mcpServers", NAME), place.mcp_server())
    handlers = {name: {"type": "command", "command": command, "timeout": HOOK_SECONDS} for name in _DEVIN_KINDS}
    cascade_handler = {
        "command": command,
        **({"powershell": place.powershell_command("windsurf")} if place.on_windows else {}),
    }
    files = [
        Config(os.path.join(devin, "mcp_config.json"), JSON5, [server]),
        Config(
            os.path.join(cascade, "hooks.json"),
            JSON5,
            [Hook(("hooks", name), cascade_handler) for name in _CASCADE_KINDS],
        ),
    ]
    if place.project:
        files.append(Config(os.path.join(devin, "hooks.v1.json"), JSON5, nested_hooks(handlers, under=())))
    else:
        files.append(Config(os.path.join(devin, "config.json"), JSON5, nested_hooks(handlers)))
        files.append(Config(os.path.join(cascade, "mcp_config.json"), JSON5, [server]))
    return Setup([*files, skill(os.path.join(cascade, "skills"))])


def read(payload: dict[str, Any]) -> HookEvent | None:
    if "agent_action_name" in payload:
        return _read_cascade(payload)
    found = claude_style.read(payload, _DEVIN_KINDS)
    if found:
        found.cwd = found.cwd or os.environ.get("DEVIN_PROJECT_DIR", "")
    return found


def _read_cascade(payload: dict[str, Any]) -> HookEvent | None:
    name, details = text_at(payload, "agent_action_name"), object_at(payload, "tool_info")
    if name not in _CASCADE_KINDS:
        return None
    found = HookEvent(
        _CASCADE_KINDS[name],
        session=text_at(payload, "trajectory_id"),
        turn=text_at(payload, "execution_id"),
        cwd=text_at(details, "cwd"),
        text=text_at(details, "user_prompt", "response"),
    )
    if name == "post_run_command":
        found.tool, found.tool_input = "Bash", {"command": text_at(details, "command_line")}
    elif name == "post_write_code":
        found.tool, found.tool_input = "Edit", details
    return found
