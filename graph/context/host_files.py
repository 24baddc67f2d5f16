"""The instruction files that each host loads by itself, which it need not be told again."""

import re

_AGENTS = r"agents?(?:\.override)?\.md"
_CLAUDE = r"claude(?:\.local)?\.md"
_LOADED = {
    "antigravity": rf"{_AGENTS}|gemini\.md|\.agents?/rules/.*",
    "claude-code": rf"{_CLAUDE}|\.claude/rules/.*|\.claude/projects/.*/memory/memory\.md",
    "cline": rf"{_AGENTS}|\.clinerules(?:/.*)?|\.cline/rules/.*",
    "codex": _AGENTS,
    "copilot": rf"{_AGENTS}|claude\.md|\.github/copilot-instructions\.md",
    "cursor": rf"{_AGENTS}|{_CLAUDE}|\.cursorrules|\.cursor/rules/.*",
    "gemini-cli": r"gemini\.md",
    "hermes": rf"{_AGENTS}|{_CLAUDE}|\.cursorrules",
    "openclaw": rf"{_AGENTS}|memory\.md",
    "opencode": rf"{_AGENTS}|{_CLAUDE}",
    "pi": rf"{_AGENTS}|claude\.md",
    "windsurf": rf"{_AGENTS}|\.windsurfrules|\.windsurf/rules/.*",
}


def is_loaded_by(host: str | None, source: str | None) -> bool:
    """`source` is a record's, which may end in a line number or a heading."""
    if host not in _LOADED or not source:
        return False
    return re.search(rf"(?:^|/)(?:{_LOADED[host]})(?:$|[:#])", source, re.IGNORECASE) is not None
