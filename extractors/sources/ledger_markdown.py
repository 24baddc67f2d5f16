"""The items of a ledger in Markdown: our own file, which can be edited and read back, and the free form of mneme's."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...schema.errors import BadInput
from .knowledge.markdown import PARSER

HEADER = "<!-- everwhen ledger, as known at {} -->"
_HEADER = re.compile(HEADER.format(r"(\S+)").replace(" ", r"\s+"))
_ID = re.compile(r"(?:(?<!\s)\s++)?<!--\s*+(fact_[0-9a-f]++)\s*+-->")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_MARKER = re.compile(r" {0,3}(?:[-*+]|\d{1,9}[.)])(?: +|$)")
# Text that was pasted from a web page is laid out with no-break spaces.
_LAYOUT = re.compile(r"^[ \xa0]*+(?:(?:[-*+]|#{1,6}|\d{1,9}[.)])[ \xa0]++)?", re.MULTILINE)
# A comment is a block of its own, so Markdown would part it from a text that lost its indentation.
_UNINDENTED = re.compile(r"^([-*+] ++<!-- *+fact_[0-9a-f]++ *+--> *+\n) ?(?![\s#]|[-*+] |\Z)", re.MULTILINE)
_BLOCKS = ("paragraph_open", "blockquote_open", "table_open", "fence", "code_block")


@dataclass(frozen=True)
class WrittenFact:
    text: str
    # The heading above it, unless that is the title.
    section: str | None
    line: int
    id: str | None = None
    last_line: int = 0
    is_item: bool = True
    # All the headings above it, the title first.
    headings: tuple[str, ...] = ()


def exported_at(text: str) -> str | None:
    header = _HEADER.search(text)
    return header[1] if header else None


def read_ledger(text: str) -> list[WrittenFact]:
    facts = list(written_facts(text))
    counts = Counter(fact.id for fact in facts if fact.id)
    for twice in (each for each, count in counts.items() if count > 1):
        raise BadInput(f"The id {twice} stands twice. Remove it from the item that is new.")
    return facts


def written_facts(text: str) -> Iterator[WrittenFact]:
    """One for each top-level list item or paragraph. A table or code block goes with the paragraph before it."""
    # A comment may hold blank lines and whole lists, so it goes before the text is parsed.
    text = _COMMENT.sub(lambda found: found[0] if _ID.fullmatch(found[0]) else "\n" * found[0].count("\n"), text)
    text = _LAYOUT.sub(lambda found: found[0].replace("\xa0", " "), text)
    text = _UNINDENTED.sub(r"\1  ", text)
    lines = text.split("\n")
    for start, end, is_item, headings in _blocks(text):
        block = _without_marker(lines[start:end]) if is_item else "\n".join(lines[start:end])
        named = _ID.search(block)
        if body := _ID.sub("", block).replace("<\\!--", "<!--").strip():
            section = headings[max(headings)] if max(headings, default=1) > 1 else None
            yield WrittenFact(
                body, section, start + 1, named[1] if named else None, end, is_item, (*headings.values(),)
            )


def _blocks(text: str) -> list[tuple[int, int, bool, dict[int, str]]]:
    """The lines of each, whether it is a list item, and the headings above it by level."""
    tokens = PARSER.parse(text)
    blocks: list[tuple[int, int, bool, dict[int, str]]] = []
    headings: dict[int, str] = {}
    takes_more = False
    for place, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0:
            level, takes_more = int(token.tag[1]), False
            headings = {above: headings[above] for above in headings if above < level}
            headings[level] = tokens[place + 1].content
        elif token.map and token.type == "list_item_open" and token.level == 1:
            blocks.append((token.map[0], token.map[1], True, headings))
            takes_more = False
        elif token.map and token.type in _BLOCKS and token.level == 0:
            is_prose = token.type in _BLOCKS[:2]
            start = blocks.pop()[0] if takes_more and not is_prose else token.map[0]
            blocks.append((start, token.map[1], False, headings))
            takes_more = True
    return blocks


def _without_marker(lines: Sequence[str]) -> str:
    marker = _MARKER.match(lines[0])
    width = marker.end() if marker else 0
    return "\n".join([lines[0][width:], *(re.sub(rf"^ {{0,{width}}}", "", line) for line in lines[1:])])
