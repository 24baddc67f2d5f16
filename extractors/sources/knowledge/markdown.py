"""A Markdown document as front matter and a list of blocks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ..contents import elided
from .front_matter import Fields, split_front_matter

_LINK = re.compile(r"!?\[((?:[^\[\]]|\[[^\[\]]*+\])*+)\]\([^()\s]*+(?:\([^()]*+\)[^()\s]*+)*+(?: ++\"[^\"]*+\")?\)")
# One that is never closed is matched too, so that the search does not start over at each `<!--` after it.
_COMMENT = re.compile(r"`[^`\n]*+`|(<!--.*?-->)|<!--.*", re.DOTALL)
# The parser drops what is nested deeper, and a level of a list counts twice.
PARSER = MarkdownIt("commonmark", {"maxNesting": 40}).enable("table").disable("inline")
# Every block carries its headings. A longer one is a paragraph that happens to be underlined.
_HEADING_CHARS = 300
_TITLE_CHARS = 1_000
_TEXTS = ("inline", "fence", "code_block")
_Kind = Literal["heading", "paragraph", "item", "row", "code", "break"]
_KINDS: dict[str, _Kind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "list_item_open": "item",
    "tr_open": "row",
    "fence": "code",
    "code_block": "code",
    "hr": "break",
}


@dataclass(frozen=True, slots=True)
class Block:
    """`text` is Markdown. An item includes what is nested in it, and a row has its cells between `|`."""

    kind: _Kind
    text: str
    # The headings above it, outermost first; a heading's own text is the last.
    headings: tuple[str, ...]
    # Its first line, from 0, and the one after its last.
    lines: tuple[int, int]
    # What an item is made of.
    inner: tuple["Block", ...] = ()
    # A row's cells, each with the name of its column. A header has none.
    cells: tuple[tuple[str, str], ...] = ()
    # Of a heading, from 1.
    level: int = 0
    # Of an item: its bullet, or what follows its number.
    marker: str = ""


@dataclass(frozen=True, slots=True)
class Markdown:
    front: Fields
    blocks: list[Block]
    # The targets of `[label]: target` definitions, by label in upper case.
    link_targets: dict[str, str]

    def field(self, name: str) -> str | None:
        return ", ".join(self.front.get(name, ())) or None

    @property
    def title(self) -> str | None:
        heading = next((block.text for block in self.blocks[:3] if block.kind == "heading"), None)
        return unmarked((self.field("title") or heading or "")[:_TITLE_CHARS]) or None


def parse_markdown(text: str) -> Markdown:
    front, body = split_front_matter(text)
    environment: dict[str, dict[str, dict[str, str]]] = {}
    tokens = PARSER.parse(body, environment)
    targets = {label: link["href"] for label, link in environment.get("references", {}).items()}
    return Markdown(front, list(_blocks(tokens)), targets)


def unmarked(text: str) -> str:
    """On one line, without link targets, emphasis and escapes. Code spans stay, since they mark names."""
    parts = re.split(r"(`[^`]*`)", _LINK.sub(lambda link: "" if link[0][0] == "!" else link[1], text))
    parts[::2] = [_without_emphasis(part) for part in parts[::2]]
    return " ".join("".join(parts).split())


def neighbours(blocks: Sequence[Block]) -> Iterator[tuple[Block | None, Block, Block | None]]:
    """Each block between the one before it and the one after it."""
    return zip([None, *blocks], blocks, [*blocks[1:], None], strict=False)


def without_comments(text: str) -> str:
    return _COMMENT.sub(lambda found: "" if found[1] else found[0], text) if "<!--" in text else text


def _without_emphasis(text: str) -> str:
    text = re.sub(r"\*\*(?![/.])|(?<![/*])\*\*", "", text)
    text = re.sub(r"(?<![\w/\\])_([^_\s][^_]{0,200}+)_(?!\w)", r"\1", text)
    return re.sub(r"\\([_*\[\]<>#|])", r"\1", text)


def _blocks(tokens: Sequence[Token], above: tuple[str, ...] = ()) -> Iterator[Block]:
    open_headings: dict[int, str] = {}
    headings, index = above, 0
    columns: list[str] = []
    while index < len(tokens):
        token, end = tokens[index], index
        if token.type in _KINDS and token.nesting:
            while tokens[end].nesting != -1 or tokens[end].level != token.level:
                end += 1
        parts = [without_comments(each.content).strip() for each in tokens[index : end + 1] if each.type in _TEXTS]
        kind, lines = _KINDS.get(token.type), (token.map[0], token.map[1]) if token.map else (0, 0)
        if kind == "heading":
            level = int(token.tag[1])
            open_headings = {outer: text for outer, text in open_headings.items() if outer < level}
            open_headings[level] = elided(unmarked(parts[0]), _HEADING_CHARS)
            headings = (*above, *open_headings.values())
            yield Block(kind, parts[0], headings, lines, level=level)
        elif kind == "row" and tokens[index - 1].type == "thead_open":
            columns = parts
            yield Block(kind, " | ".join(parts), headings, lines)
        elif kind == "row" and any(parts):
            yield Block(kind, " | ".join(parts), headings, lines, cells=tuple(zip(columns, parts, strict=False)))
        elif kind == "break" or (kind and any(parts)):
            inner = tuple(_blocks(tokens[index + 1 : end], headings)) if kind == "item" else ()
            yield Block(kind, "\n\n".join(parts), headings, lines, inner, marker=token.markup)
        index = end + 1
