"""What the editors of configuration files share. They splice text, so that all they do not touch keeps its bytes."""

from typing import Any, Protocol

# Keys and list positions, from the top of a file.
KeyPath = tuple[str | int, ...]


class Unreadable(Exception):
    """The file cannot be parsed, or cannot be edited without changing something of the user's."""


class Format(Protocol):
    def parse(self, text: str) -> Any:
        """The file's data; an empty mapping if it holds none."""

    def add(self, text: str, container: KeyPath, key: str | None, value: Any) -> str:
        """Add a new key to a mapping or, with no key, an item at the end of a list."""

    def remove(self, text: str, path: KeyPath) -> str:
        """Remove a key or an item, and leave its container even if that is then empty."""


def line_start(text: str, at: int) -> int:
    return text.rfind("\n", 0, at) + 1


def line_end(text: str, at: int) -> int:
    """Where the line's break is, or the end of the text."""
    found = text.find("\n", at)
    return len(text) if found < 0 else found


def without_lines(text: str, start: int, end: int) -> str:
    """Remove the whole lines that the span touches."""
    start, end = line_start(text, start), line_end(text, end)
    return text[:start] + text[end + 1 :] if end < len(text) else text[: max(start - 1, 0)]
