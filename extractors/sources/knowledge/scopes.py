"""The paths that an instruction file is meant for."""

import re
from pathlib import PurePosixPath

from .document import Document

# Those of Claude Code and Cline, Cursor and Windsurf, Copilot, and Kiro.
_FIELDS = ("paths", "globs", "applyto", "filematchpattern")
_ALWAYS = {"alwaysapply": "true", "trigger": "always_on", "inclusion": "always"}
_EVERYTHING = ("*", "**", "**/*")
_FOR_ITS_FOLDER = re.compile(r"(claude|agents?|gemini|qwen)(\.local|\.override)?\.md|\.\w+rules", re.IGNORECASE)
# Up to a comma that is not between braces.
_PATTERN = re.compile(r"(?:\{[^{}]*+\}|[^,])++")
_MOST_PATTERNS, _PATTERN_CHARS = 50, 200


def scope_of(document: Document) -> tuple[str, ...]:
    """Patterns from the top of the repository; none for a file that holds everywhere."""
    front, folder = document.markdown, _folder(document.path)
    values = (value for name in _FIELDS for value in front.front.get(name, ()))
    written = (each.strip(" \"'") for value in values for each in _PATTERN.findall(_unbracketed(value)))
    patterns = list(dict.fromkeys(each[:_PATTERN_CHARS] for each in written if each))[:_MOST_PATTERNS]
    is_always = any((front.field(name) or "").lower() == value for name, value in _ALWAYS.items())
    if is_always or not patterns or any(each in _EVERYTHING for each in patterns):
        return (f"{folder}/**",) if folder else ()
    return tuple(_below(folder, each) if folder else each for each in patterns)


def _unbracketed(value: str) -> str:
    """A list that was not valid YAML, as `[*.ts, *.tsx]` is not, comes as one text."""
    return value[1:-1] if value.startswith("[") and value.endswith("]") else value


def _folder(path: PurePosixPath) -> str:
    """Hosts apply `web/AGENTS.md` and `web/.cursor/rules` to `web` alone."""
    if path.is_absolute() or path.parts[0].endswith(":"):
        return ""
    folders = path.parts[:-1]
    hidden = next((at for at, name in enumerate(folders) if name.startswith(".")), None)
    return "/".join(folders[:hidden]) if hidden is not None or _FOR_ITS_FOLDER.fullmatch(path.name) else ""


def _below(folder: str, pattern: str) -> str:
    bare = pattern.removeprefix("!")
    if bare.startswith(f"{folder}/"):
        return pattern
    return "!" * (bare != pattern) + f"{folder}/{'' if '/' in bare.rstrip('/') else '**/'}{bare.lstrip('/')}"
