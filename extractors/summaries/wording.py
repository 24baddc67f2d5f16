"""Cutting text to size."""

from collections.abc import Iterable

from ..tokens import count_tokens

_ELLIPSIS = " …"


def shortened(text: str, most_chars: int) -> str:
    """On one line, cut between words where there are any."""
    line = " ".join(text[: most_chars * 8].split())
    if len(line) <= most_chars:
        return line
    head = line[: most_chars - len(_ELLIPSIS) + 1]
    words = head.rpartition(" ")[0]
    return (words if len(words) > most_chars // 2 else head[:-1]).rstrip(",;: ") + _ELLIPSIS


def within_tokens(text: str, most_tokens: int) -> str:
    """The text on one line, shortened until it counts for no more."""
    chars = most_tokens * 5
    while chars > len(_ELLIPSIS) + 1:
        if count_tokens(line := shortened(text, chars)) <= most_tokens:
            return line
        chars = chars * 7 // 8
    return ""


def fitting(lines: Iterable[str], most_tokens: int) -> list[str]:
    """In order, each line that still fits, with its line break."""
    kept = []
    for line in lines:
        if (cost := count_tokens(line) + 1) <= most_tokens:
            kept.append(line)
            most_tokens -= cost
    return kept
