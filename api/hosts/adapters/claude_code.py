"""Claude Code."""

from __future__ import annotations

import os

from .. import claude_style
from ..event import HookEvent
from ..install.folders import user_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..install.plan import Place, Setup

TITLE = "Claude Code"
PROGRAMS = ("claude",)
HAS_PROJECT_SCOPE = True


def folders() -> list[str]:
    return [user_folder(".claude", "CLAUDE_CONFIG_DIR")]


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON
    from ..install.plan import HOOK_SECONDS, NAME, Config, Entry, Part, Setup, nested_hooks, skill

    folder = place.folder(".claude", folders()[0])
    servers = place.folder(".mcp.json", os.path.join(user_folder("", "CLAUDE_CONFIG_DIR"), ".claude.json"))
    handler = {"type": "command", "command": place.hook_command("claude-code"), "timeout": HOOK_SECONDS}
    return Setup(
        [
            Config(servers, JSON, [Entry(Part.MCP, ("mcpServers", NAME), {"type": "stdio", **place.mcp_server()})]),
            Config(
                os.path.join(folder, "settings.json"),
                JSON,
                nested_hooks(dict.fromkeys(claude_style.KINDS, handler)),
                off_switches=((Part.HOOKS, ("disableAllHooks",), True),),
            ),
            skill(os.path.join(folder, "skills")),
        ],
        {Part.MCP: "approve the project's everwhen server when Claude Code asks."} if place.project else {},
    )


def read(payload: dict[str, Any]) -> HookEvent | None:
    # Cursor and Devin also run the hooks in Claude Code's settings.
    if "cursor_version" in payload:
        from . import cursor

        return cursor.read(payload)
    found = claude_style.read(payload)
    if found and os.environ.get("DEVIN_PROJECT_DIR"):
        found.host, found.cwd = "windsurf", found.cwd or os.environ["DEVIN_PROJECT_DIR"]
    return found


def reply(payload: dict[str, Any], context: str) -> str:
    if "cursor_version" in payload:
        from . import cursor

        return cursor.reply(payload, context)
    return claude_style.reply(payload, context)
