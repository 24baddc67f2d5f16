"""The Claude Code plugin and its marketplace, made from what `everwhen install` writes so that the two agree."""

import json

from everwhen.api.hosts.adapters.claude_code import PLUGIN_TOOLS, server
from everwhen.api.hosts.claude_style import KINDS
from everwhen.api.hosts.install.plan import HOOK_SECONDS, NAME, Place, asset
from everwhen.schema.version import VERSION

_ABOUT = {
    "name": NAME,
    "description": "Long-term memory shared by your coding agents. It needs the everwhen program on PATH.",
}


def plugin_files() -> dict[str, str]:
    """By their path in the checkout."""
    place = Place(None, NAME, f"{NAME}-hook", {}, on_windows=False)
    group = {"hooks": [{"type": "command", "command": place.hook_command("claude-code"), "timeout": HOOK_SECONDS}]}
    hooks = {name: [group] for name in KINDS} | {"PreToolUse": [{"matcher": "|".join(PLUGIN_TOOLS), **group}]}
    documents = {
        "marketplace.json": {
            **_ABOUT,
            "owner": {"name": NAME},
            "plugins": [{**_ABOUT, "source": f"./.claude-plugin/{NAME}"}],
        },
        f"{NAME}/.claude-plugin/plugin.json": {**_ABOUT, "version": VERSION, "author": {"name": NAME}},
        f"{NAME}/.mcp.json": {"mcpServers": {NAME: server(place)}},
        f"{NAME}/hooks/hooks.json": {"hooks": hooks},
    }
    files = {path: json.dumps(document, indent=2) + "\n" for path, document in documents.items()}
    skill = "".join(line for line in asset("skill.md").splitlines(True) if not line.startswith("<!--"))
    return {
        f".claude-plugin/{path}": text for path, text in (files | {f"{NAME}/skills/{NAME}/SKILL.md": skill}).items()
    }
