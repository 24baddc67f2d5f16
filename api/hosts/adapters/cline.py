"""Cline. Its CLI takes no context from a prompt's hook, so a plugin sends its events in Claude Code's form."""

from __future__ import annotations

import os

from ..claude_style import read, reply
from ..install.folders import user_folder
from ..tools import ALLOWED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..install.plan import Place, Setup

__all__ = ["folders", "read", "reply", "setup"]

TITLE = "Cline"
PROGRAMS = ("cline",)
HAS_PROJECT_SCOPE = False


def folders() -> list[str]:
    return [user_folder(".cline", "CLINE_DIR")]


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON
    from ..install.plan import NAME, Config, Entry, Part, Setup, plugin, shared_skill

    data = user_folder(os.path.join(folders()[0], "data"), "CLINE_DATA_DIR")
    # Without a timeout of its own it gives a server only moments to start.
    server = {**place.mcp_server(), "timeout": 60, "autoApprove": list(ALLOWED)}
    return Setup(
        [
            Config(
                user_folder(os.path.join(data, "settings", "cline_mcp_settings.json"), "CLINE_MCP_SETTINGS_PATH"),
                JSON,
                [Entry(Part.MCP, ("mcpServers", NAME), server)],
                off_switches=((Part.MCP, ("mcpServers", NAME, "disabled"), True),),
            ),
            plugin(os.path.join(folders()[0], "plugins", f"{NAME}.js"), "cline.js", place.hook_words("cline")),
            shared_skill(place),
        ],
        allowing=Part.MCP,
    )
