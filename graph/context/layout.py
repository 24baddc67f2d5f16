"""Lays chosen items out as the text that an agent receives. Hooks import this module: keep it light."""

from ...extractors.fence import host_length, wrap


def lay_out(entries: list[tuple[str, str]]) -> str:
    """Fence (heading, line) pairs, grouped under their headings in order of first appearance."""
    groups: dict[str, list[str]] = {}
    for heading, line in entries:
        groups.setdefault(heading, []).append(f"- {line}")
    return wrap("\n".join(line for heading, lines in groups.items() for line in (f"{heading}:", *lines)))


def entries_of(text: str) -> list[tuple[str, str]]:
    """The pairs that a text was laid out from."""
    entries, heading = [], ""
    for line in text.split("\n")[2:-1]:
        if line.startswith("- "):
            entries.append((heading, line[2:]))
        else:
            heading = line.removesuffix(":")
    return entries


def lay_out_within(entries: list[tuple[str, str]], max_chars: int) -> str:
    """Leave out whole items, last first, until the text fits."""
    for count in range(len(entries), 0, -1):
        if host_length(text := lay_out(entries[:count])) <= max_chars:
            return text
    return ""
