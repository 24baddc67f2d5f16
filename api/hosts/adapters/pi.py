"""pi. Its hooks run in its own process, so an extension sends their events in Claude Code's form."""

from __future__ import annotations

import os

from ..claude_style import read, reply
from ..install.folders import user_folder
from ..tools import ALWAYS_LOADED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..install.plan import Place, Setup

__all__ = ["folders", "read", "reply", "setup"]

TITLE = "pi"
PROGRAMS: tuple[str, ...] = ()
HAS_PROJECT_SCOPE = True


def folders() -> list[str]:
    return [user_folder(".pi/agent", "PI_CODING_AGENT_DIR")]


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON
    from ..install.plan import NAME, Config, Entry, Part, Setup, plugin, shared_skill

    folder = place.folder(".pi", folders()[0])
    # It declares no other tool of a server to the model.
    server = {**place.mcp_server(), "toolExposure": dict.fromkeys(ALWAYS_LOADED, "direct")}
    return Setup(
        [
            Config(
                os.path.join(folder, "mcp.json"),
                JSON,
                [Entry(Part.MCP, ("mcpServers", NAME), server)],
                off_switches=((Part.MCP, ("mcpServers", NAME, "enabled"), False),),
            ),
            plugin(os.path.join(folder, "extensions", f"{NAME}.js"), "pi.js", place.hook_words("pi")),
            shared_skill(place),
        ],
        {Part.MCP: "trust this project in pi; it reads .pi only then."} if place.project else {},
    )
