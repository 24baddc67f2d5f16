"""The sections and fields of a decision record."""

import functools
import re
from collections.abc import Iterator

from .markdown import Block, Markdown, unmarked

DECISION_HEADING = re.compile(
    r"(?:the |proposed )?(?:decisions?(?: outcome| made| and \w+)?|outcome|resolution|proposal)"
)
DATE_FIELDS = ("date", "decision date", "decided", "date accepted", "created", "created_at", "last updated", "updated")
_FIELD_CHARS = 2_000
_HEAD_BLOCKS = 20


def section_name(heading: str) -> str:
    return _name(heading[:_FIELD_CHARS])


@functools.lru_cache(maxsize=64)
def _name(heading: str) -> str:
    return re.sub(r"^[\W\d_]++|(?<![\W_])[\W_]++$", "", unmarked(heading)).lower()


def section(markdown: Markdown, name: re.Pattern[str]) -> list[Block]:
    """The blocks under the first such heading, down to its first subsection that follows any prose."""
    found: list[Block] = []
    inside = has_prose = False
    for block in markdown.blocks:
        if block.kind == "heading":
            inside = any(name.fullmatch(section_name(heading)) for heading in block.headings)
            if has_prose and not (inside and found[-1].text.startswith("![")):
                break
        elif inside and block.kind != "break":
            found.append(block)
            has_prose |= block.kind != "code"
    return found


def stated(markdown: Markdown, *names: str) -> str | None:
    """A field, whether it is in the front matter, a section of its own, a `Name: value` line or a table."""
    for name in names:
        own = "\n".join(block.text for block in section(markdown, re.compile(re.escape(name))) if block.kind != "code")
        if value := markdown.field(name) or own or next(_labelled(markdown, name), None):
            return value[:_FIELD_CHARS]
    return None


def head_of(markdown: Markdown) -> list[Block]:
    """Where fields stand. Further down, "Status: ..." is an example or speaks of something else."""
    head = []
    for block in markdown.blocks[:_HEAD_BLOCKS]:
        name = section_name(block.text) if block.kind == "heading" and block is not markdown.blocks[0] else ""
        if name.startswith(("context", "background", "problem")) or DECISION_HEADING.fullmatch(name):
            break
        head.append(block)
    return head


def _labelled(markdown: Markdown, name: str) -> Iterator[str]:
    label = re.compile(rf"(?im)(?:^|[|·.] )[^\w\n]{{0,20}}+_*+{name}[*_]*+\s*+[:|][*_ |]*+\s*+(\S.*)")
    head = head_of(markdown)
    for index, block in enumerate(head):
        text = block.text[:_FIELD_CHARS]
        cells = [section_name(cell) for cell in text.split(" | ")] if block.kind == "row" else []
        below = head[index + 1].text.split(" | ") if index + 1 < len(head) else []
        across = len(cells) > 2 or set(cells) <= {"status", *DATE_FIELDS}
        if across and name in cells and len(below) == len(cells):
            yield below[cells.index(name)]
        elif found := label.search(text):
            yield found[1]
