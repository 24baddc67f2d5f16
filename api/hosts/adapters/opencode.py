"""OpenCode. It has no shell hooks, so a plugin sends its events in Claude Code's form."""

from __future__ import annotations

import os

from ..claude_style import read, reply
from ..install.folders import user_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..install.plan import Place, Setup

__all__ = ["folders", "read", "reply", "setup"]

TITLE = "OpenCode"
PROGRAMS = ("opencode",)
HAS_PROJECT_SCOPE = True


def folders() -> list[str]:
    if os.environ.get("OPENCODE_CONFIG_DIR"):
        return [user_folder("", "OPENCODE_CONFIG_DIR")]
    return [os.path.join(user_folder(".config", "XDG_CONFIG_HOME"), "opencode")]


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON5
    from ..install.plan import NAME, Config, Entry, Part, Setup, json_or_jsonc, plugin, shared_skill

    config = json_or_jsonc(os.path.join(place.project or folders()[0], "opencode.json"))
    server: dict[str, object] = {"type": "local", "command": [place.program, "mcp"], "timeout": 30_000}
    if place.variables:
        server["environment"] = dict(place.variables)
    plugins = os.path.join(place.folder(".opencode", folders()[0]), "plugins")
    return Setup(
        [
            Config(
                config,
                JSON5,
                [Entry(Part.MCP, ("mcp", NAME), server)],
                off_switches=((Part.MCP, ("mcp", NAME, "enabled"), False),),
            ),
            plugin(os.path.join(plugins, f"{NAME}.js"), "opencode.js", place.hook_words("opencode")),
            shared_skill(place),
        ]
    )
