"""Claude Code."""

from __future__ import annotations

import json
import os

from .. import claude_style
from ..event import HookEvent
from ..install.folders import user_folder
from ..tools import ALLOWED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

    from ..install.plan import Place, Setup

TITLE = "Claude Code"
PROGRAMS = ("claude",)
HAS_PROJECT_SCOPE = True
PLUGIN_TOOLS = tuple(f"mcp__plugin_everwhen_everwhen__{tool}" for tool in ALLOWED)


def folders() -> list[str]:
    return [user_folder(".claude", "CLAUDE_CONFIG_DIR")]


def server(place: Place) -> dict[str, Any]:
    # Without `alwaysLoad` the first request does not wait for the server. Each tool says whether it is deferred.
    return {"type": "stdio", **place.mcp_server(), "alwaysLoad": True}


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON
    from ..install.plan import HOOK_SECONDS, NAME, Config, Entry, Part, Setup, allowances, nested_hooks, skill

    folder = place.folder(".claude", folders()[0])
    servers = place.folder(".mcp.json", os.path.join(user_folder("", "CLAUDE_CONFIG_DIR"), ".claude.json"))
    handler = {"type": "command", "command": place.hook_command("claude-code"), "timeout": HOOK_SECONDS}
    if place.on_windows:
        # Its shell there may be Git Bash or PowerShell, which quote differently. With `args` it uses neither.
        handler |= {"command": place.hook_program, "args": place.hook_words("claude-code")[1:]}
    allowed = allowances(("permissions", "allow"), "mcp__{server}__{tool}")
    return Setup(
        [
            Config(servers, JSON, [Entry(Part.MCP, ("mcpServers", NAME), server(place))]),
            Config(
                os.path.join(folder, "settings.json"),
                JSON,
                [*nested_hooks(dict.fromkeys(claude_style.KINDS, handler)), *allowed],
                off_switches=((Part.HOOKS, ("disableAllHooks",), True),),
            ),
            skill(os.path.join(folder, "skills")),
        ],
        {Part.MCP: "approve the project's everwhen server when Claude Code asks."} if place.project else {},
        allowing=Part.MCP,
    )


def read(payload: dict[str, Any]) -> HookEvent | None:
    if os.environ.get("CLAUDE_PLUGIN_ROOT") and _settings_have_our_hooks():
        return None
    if other := _other_host(payload):
        sent: HookEvent | None = other.read(payload)
        return sent
    found = claude_style.read(payload)
    if found and os.environ.get("DEVIN_PROJECT_DIR"):
        found.host, found.cwd = "windsurf", found.cwd or os.environ["DEVIN_PROJECT_DIR"]
    return found


def reply(payload: dict[str, Any], context: str) -> str:
    if other := _other_host(payload):
        return str(other.reply(payload, context))
    # A plugin cannot add to `permissions.allow`. The user's own rules to deny or ask still come first.
    if payload.get("hook_event_name") == "PreToolUse" and payload.get("tool_name") in PLUGIN_TOOLS:
        return json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}})
    return claude_style.reply(payload, context)


def _other_host(payload: dict[str, Any]) -> ModuleType | None:
    """Cursor, Copilot and Devin also run the hooks in Claude Code's settings. Devin sends them in the same form."""
    if "cursor_version" in payload:
        from . import cursor

        return cursor
    if "timestamp" in payload and not os.environ.get("DEVIN_PROJECT_DIR") and "permission_mode" not in payload:
        from . import copilot

        return copilot
    return None


def _settings_have_our_hooks() -> bool:
    """The plugin's hook then stands back, or everything would be told twice."""
    for folder in (folders()[0], os.path.join(os.environ.get("CLAUDE_PROJECT_DIR", ""), ".claude")):
        try:
            with open(os.path.join(folder, "settings.json"), "rb") as file:
                if b"everwhen-hook" in file.read():
                    return True
        except OSError:
            continue
    return False
