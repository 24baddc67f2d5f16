"""The path patterns of rule files, such as `src/**/*.{ts,tsx}`. Hooks import this: keep it light."""

from __future__ import annotations

from fnmatch import fnmatchcase

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_MOST_ALTERNATIVES = 64


def covers(patterns: Sequence[str], path: str) -> bool:
    """As in .gitignore, a pattern without a slash matches in any folder, and one that matches a folder covers all
    that is in it. `!` takes a match back. Where the top of an absolute path lies is not known, so any part may be.
    """
    names = [name for name in path.replace("\\", "/").split("/") if name not in ("", ".")]
    is_absolute = path.startswith(("/", "\\")) or path[1:2] == ":"
    for pattern in reversed(patterns):
        for each in _alternatives(pattern.removeprefix("!")):
            anywhere = is_absolute or "/" not in each.rstrip("/")
            if _fits(["**"] * anywhere + [part for part in each.split("/") if part not in ("", ".")], names):
                return not pattern.startswith("!")
    return all(pattern.startswith("!") for pattern in patterns)


def _alternatives(pattern: str) -> list[str]:
    found = [pattern]
    for each in found:
        head, closed, tail = each.partition("}")
        start, opened, choices = head.rpartition("{")
        if opened and closed and len(found) < _MOST_ALTERNATIVES:
            found += [start + choice + tail for choice in choices.split(",")]
    return found


def _fits(parts: list[str], names: list[str]) -> bool:
    reached = {0}
    for part in parts:
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            # Web frameworks have folders named `[id]`.
            reached = {at + 1 for at in reached - {len(names)} if names[at] == part or fnmatchcase(names[at], part)}
        if not reached:
            return False
    return True
