"""Gemini CLI."""

from __future__ import annotations

import json
import os

from .. import claude_style, event
from ..event import HookEvent
from ..install.folders import user_folder
from ..tools import ALLOWED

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
# It turns `<` and `>` in a hook's context into `&lt;` and `&gt;`, and leaves these alone.
_WIDE_BRACKETS = str.maketrans("<>", "＜＞")
# The lowest priority, so that every rule of the user's comes first.
_POLICY = f"""# Written by `everwhen install`; `everwhen uninstall` removes it unless you have edited it.
[[rule]]
toolName = {json.dumps([f"mcp_everwhen_{tool}" for tool in ALLOWED])}
decision = "allow"
priority = 0
"""


def folders() -> list[str]:
    # Antigravity shares the folder itself.
    return [os.path.join(_folder(), "settings.json"), os.path.join(_folder(), "tmp")]


def _folder() -> str:
    return os.path.join(user_folder("", "GEMINI_CLI_HOME"), ".gemini")


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON5
    from ..install.plan import HOOK_SECONDS, NAME, Config, Entry, OwnFile, Part, Setup, nested_hooks, skill

    folder = place.folder(".gemini", _folder())
    command = place.native_command("gemini-cli")
    # Alone among the hosts, it counts in milliseconds.
    handler = {"type": "command", "name": NAME, "command": command, "timeout": HOOK_SECONDS * 1_000}
    # It reads no policies from a project.
    policies = [] if place.project else [OwnFile(Part.MCP, os.path.join(folder, "policies", f"{NAME}.toml"), _POLICY)]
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
            *policies,
        ],
        {Part.MCP: "trust your project's folder when Gemini CLI asks; it starts servers only then."},
        allowing=Part.MCP if policies else None,
    )


def read(payload: dict[str, Any]) -> HookEvent | None:
    found = claude_style.read(payload, _KINDS)
    if found:
        # With -p it puts a start's context before the prompt, and --resume drops every message that begins so.
        found.can_inject = found.can_inject and found.kind != event.START
        found.brings_brief = found.kind == event.PROMPT
    return found


def reply(payload: dict[str, Any], context: str) -> str:
    # With nothing on stdout it would parse stderr.
    return claude_style.reply(payload, context.translate(_WIDE_BRACKETS)) or "{}"
