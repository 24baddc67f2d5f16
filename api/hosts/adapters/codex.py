"""Codex CLI, whose IDE extension shares its configuration."""

from __future__ import annotations

import os

from ..claude_style import KINDS, read, reply
from ..install.folders import user_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..install.plan import Place, Setup

__all__ = ["folders", "read", "reply", "setup"]

TITLE = "Codex"
PROGRAMS = ("codex",)
HAS_PROJECT_SCOPE = True
_SESSION_END_SECONDS = 3  # The most that Codex allows.


def folders() -> list[str]:
    return [user_folder(".codex", "CODEX_HOME")]


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON
    from ..install.formats.toml_format import TOML
    from ..install.plan import HOOK_SECONDS, NAME, Config, Entry, Part, Setup, nested_hooks, shared_skill

    folder = place.folder(".codex", folders()[0])
    handler = {"type": "command", "command": place.hook_command("codex"), "timeout": HOOK_SECONDS}
    if place.on_windows:
        handler["commandWindows"] = place.powershell_command("codex")
    handlers = {name: handler for name in KINDS if name not in ("PostToolUseFailure", "PostCompact")}
    handlers["SessionEnd"] = {**handler, "timeout": _SESSION_END_SECONDS}
    server = {**place.mcp_server(), "startup_timeout_sec": 30, "omit_tools_from": ["deferred"]}
    # By itself it waits one second, and then begins without our tools. `required` would stop it whenever we fail.
    patience = Entry(Part.MCP, ("mcp_optional_startup_grace_ms",), 10_000)
    notes = {Part.HOOKS: "open /hooks in Codex and trust the new hooks; until then it skips them."}
    if place.project:
        notes[Part.MCP] = "trust this project in Codex; it reads .codex only then."
    return Setup(
        [
            Config(
                os.path.join(folder, "config.toml"),
                TOML,
                [Entry(Part.MCP, ("mcp_servers", NAME), server), patience],
                off_switches=(
                    (Part.HOOKS, ("features", "hooks"), False),
                    (Part.MCP, ("mcp_servers", NAME, "enabled"), False),
                ),
            ),
            Config(os.path.join(folder, "hooks.json"), JSON, nested_hooks(handlers)),
            shared_skill(place),
        ],
        notes,
    )
