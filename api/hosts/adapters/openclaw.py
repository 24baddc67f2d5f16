"""OpenClaw. Its hooks run in its own process, so a plugin sends their events in Claude Code's form."""

from __future__ import annotations

import json
import os

from ..claude_style import read, reply
from ..install.folders import user_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..install.plan import Place, Setup

__all__ = ["folders", "read", "reply", "setup"]

TITLE = "OpenClaw"
PROGRAMS = ("openclaw",)
HAS_PROJECT_SCOPE = False
_PACKAGE = {"name": "everwhen", "version": "1.0.0", "type": "module", "openclaw": {"extensions": ["./index.js"]}}
_MANIFEST = {
    "id": "everwhen",
    "name": "everwhen",
    "description": "Long-term memory shared by your coding agents",
    "activation": {"onStartup": True},
    "configSchema": {"type": "object", "additionalProperties": False},
}


def folders() -> list[str]:
    return [user_folder(".openclaw", "OPENCLAW_STATE_DIR")]


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON5
    from ..install.plan import NAME, Config, Entry, OwnFile, Part, Setup, plugin, skill

    folder = folders()[0]
    extension = os.path.join(folder, "extensions", NAME)
    permission = {"enabled": True, "hooks": {"allowConversationAccess": True}}
    return Setup(
        [
            # The plugin comes first: a running gateway reloads its configuration, and checks each plugin named there.
            plugin(os.path.join(extension, "index.js"), "openclaw.js", place.hook_words("openclaw")),
            OwnFile(Part.HOOKS, os.path.join(extension, "package.json"), json.dumps(_PACKAGE, indent=2) + "\n"),
            OwnFile(
                Part.HOOKS, os.path.join(extension, "openclaw.plugin.json"), json.dumps(_MANIFEST, indent=2) + "\n"
            ),
            Config(
                user_folder(os.path.join(folder, "openclaw.json"), "OPENCLAW_CONFIG_PATH"),
                JSON5,
                [
                    Entry(Part.MCP, ("mcp", "servers", NAME), place.mcp_server()),
                    Entry(Part.HOOKS, ("plugins", "entries", NAME), permission),
                ],
                off_switches=((Part.HOOKS, ("plugins", "enabled"), False),),
            ),
            skill(os.path.join(folder, "skills")),
        ],
        {
            Part.HOOKS: "restart the gateway. If you keep a plugins.allow list, add everwhen to it. "
            "In chat apps, only those in commands.ownerAllowFrom get memory."
        },
    )
