"""Amp, which gets the MCP server alone."""

from __future__ import annotations

import os

from ..install.folders import user_folder
from ..unhooked import read, reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..install.plan import Place, Setup

__all__ = ["folders", "read", "reply", "setup"]

TITLE = "Amp"
PROGRAMS: tuple[str, ...] = ()
HAS_PROJECT_SCOPE = True


def folders() -> list[str]:
    return [os.path.join(user_folder(".config", "XDG_CONFIG_HOME"), "amp")]


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON5
    from ..install.plan import NAME, Config, Entry, Part, Setup, json_or_jsonc

    settings = json_or_jsonc(os.path.join(place.folder(".amp", folders()[0]), "settings.json"))
    return Setup(
        [Config(settings, JSON5, [Entry(Part.MCP, ("amp.mcpServers", NAME), place.mcp_server())])],
        {Part.MCP: "run `amp mcp approve everwhen` in this project."} if place.project else {},
    )
