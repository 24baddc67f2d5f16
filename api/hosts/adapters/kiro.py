"""Kiro, whose editor and CLI share one file. It gets the MCP server alone."""

from __future__ import annotations

import os

from ..install.folders import user_folder
from ..tools import ALLOWED
from ..unhooked import read, reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..install.plan import Place, Setup

__all__ = ["folders", "read", "reply", "setup"]

TITLE = "Kiro"
PROGRAMS = ("kiro", "kiro-cli")
HAS_PROJECT_SCOPE = True


def folders() -> list[str]:
    return [user_folder(".kiro")]


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON5
    from ..install.plan import NAME, Config, Entry, Part, Setup

    path = os.path.join(place.folder(".kiro", folders()[0]), "settings", "mcp.json")
    server = Entry(Part.MCP, ("mcpServers", NAME), {**place.mcp_server(), "autoApprove": list(ALLOWED)})
    off_switch = (Part.MCP, ("mcpServers", NAME, "disabled"), True)
    return Setup([Config(path, JSON5, [server], (off_switch,))], allowing=Part.MCP)
