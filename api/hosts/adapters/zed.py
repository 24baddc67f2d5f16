"""Zed's own agent, which gets the MCP server alone."""

from __future__ import annotations

import os
import sys

from ..install.folders import user_folder, windows_folder
from ..tools import ALLOWED
from ..unhooked import read, reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..install.plan import Place, Setup

__all__ = ["folders", "read", "reply", "setup"]

TITLE = "Zed"
PROGRAMS: tuple[str, ...] = ()
HAS_PROJECT_SCOPE = True


def folders() -> list[str]:
    configuration = user_folder(".config", None if sys.platform == "darwin" else "XDG_CONFIG_HOME")
    return [windows_folder("APPDATA", "Zed") or os.path.join(configuration, "zed")]


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON5
    from ..install.plan import NAME, Config, Edit, Entry, Part, Setup

    edits: list[Edit] = [Entry(Part.MCP, ("context_servers", NAME), place.mcp_server())]
    # A project's settings cannot hold the agent's.
    for tool in () if place.project else ALLOWED:
        edits.append(
            Entry(Part.MCP, ("agent", "tool_permissions", "tools", f"mcp:{NAME}:{tool}"), {"default": "allow"})
        )
    settings = os.path.join(place.folder(".zed", folders()[0]), "settings.json")
    return Setup([Config(settings, JSON5, edits)], allowing=None if place.project else Part.MCP)
