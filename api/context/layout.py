"""Lays chosen items out as the text that an agent receives. Hooks import this module: keep it light."""

from ...extractors.fence import wrap


def lay_out(entries: list[tuple[str, str]]) -> str:
    """Fence (heading, line) pairs, grouped under their headings in order of first appearance."""
    groups: dict[str, list[str]] = {}
    for heading, line in entries:
        groups.setdefault(heading, []).append(f"- {line}")
    return wrap("\n".join(line for heading, lines in groups.items() for line in (f"{heading}:", *lines)))


def host_length(text: str) -> int:
    """Hosts are written in JavaScript, which measures text in UTF-16 units."""
    return len(text.encode("utf-16-le", "replace")) // 2


def lay_out_within(entries: list[tuple[str, str]], max_chars: int) -> str:
    """Leave out whole items, last first, until the text fits."""
    for count in range(len(entries), 0, -1):
        if host_length(text := lay_out(entries[:count])) <= max_chars:
            return text
    return ""
