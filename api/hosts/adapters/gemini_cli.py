"""Gemini CLI."""

from __future__ import annotations

import os

from .. import claude_style, event
from ..event import HookEvent
from ..install.folders import user_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..install.plan import Place, Setup

TITLE = "Gemini CLI"
PROGRAMS = ("gemini",)
HAS_PROJECT_SCOPE = True
_KINDS = {
    "SessionStart": event.START,
    "BeforeAgent": event.PROMPT,
    "AfterTool": event.TOOL,
    "AfterAgent": event.REPLY,
    "PreCompress": event.BEFORE_COMPACT,
    "SessionEnd": event.END,
}


def folders() -> list[str]:
    return [os.path.join(user_folder("", "GEMINI_CLI_HOME"), ".gemini")]


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON5
    from ..install.plan import HOOK_SECONDS, NAME, Config, Entry, Part, Setup, nested_hooks, skill

    folder = place.folder(".gemini", folders()[0])
    command = place.hook_command("gemini-cli")
    # Alone among the hosts, it counts in milliseconds.
    handler = {"type": "command", "name": NAME, "command": command, "timeout": HOOK_SECONDS * 1_000}
    return Setup(
        [
            Config(
                os.path.join(folder, "settings.json"),
                JSON5,
                [
                    Entry(Part.MCP, ("mcpServers", NAME), place.mcp_server()),
                    *nested_hooks(dict.fromkeys(_KINDS, handler)),
                ],
                off_switches=((Part.HOOKS, ("hooksConfig", "enabled"), False),),
            ),
            # It also reads the folder that hosts share, and warns at every start of a skill that is in both.
            skill(os.path.join(os.path.dirname(folder), ".agents", "skills")),
        ],
        {Part.MCP: "trust your project's folder when Gemini CLI asks; it starts servers only then."},
    )


def read(payload: dict[str, Any]) -> HookEvent | None:
    return claude_style.read(payload, _KINDS)


def reply(payload: dict[str, Any], context: str) -> str:
    # With nothing on stdout it would parse stderr.
    return claude_style.reply(payload, context) or "{}"
