"""A Markdown document as front matter and a flat list of blocks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_LINK = re.compile(r"!?\[((?:[^\[\]]|\[[^\[\]]*\])*)\]\([^()\s]*(?:\([^()]*\)[^()\s]*)*(?: +\"[^\"]*\")?\)")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_TEXTS = ("inline", "fence", "code_block")
_Kind = Literal["heading", "paragraph", "item", "row", "code"]
_KINDS: dict[str, _Kind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "list_item_open": "item",
    "tr_open": "row",
    "fence": "code",
    "code_block": "code",
}


@dataclass(frozen=True, slots=True)
class Block:
    """`text` is Markdown. An item includes what is nested in it, and a row has its cells between `|`."""

    kind: _Kind
    text: str
    # The headings above it, outermost first; a heading's own text is the last.
    headings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Markdown:
    # Keys are in lower case, and those of nested mappings stand beside the others.
    front: dict[str, list[str]]
    blocks: list[Block]
    # The targets of `[label]: target` definitions, by label in upper case.
    link_targets: dict[str, str]

    def field(self, name: str) -> str | None:
        return ", ".join(self.front.get(name, ())) or None

    @property
    def title(self) -> str | None:
        heading = next((block.text for block in self.blocks[:3] if block.kind == "heading"), None)
        return unmarked(self.field("title") or heading or "") or None


def parse_markdown(text: str) -> Markdown:
    front = _FRONT_MATTER.match(text)
    environment: dict[str, dict[str, dict[str, str]]] = {}
    tokens = _PARSER.parse(text[front.end() :] if front else text, environment)
    targets = {label: link["href"] for label, link in environment.get("references", {}).items()}
    return Markdown(_front_matter(front[1] or "") if front else {}, list(_blocks(tokens)), targets)


def unmarked(text: str) -> str:
    """On one line, without link targets and emphasis. Code spans stay, since they mark names."""
    parts = re.split(r"(`[^`]*`)", _LINK.sub(lambda link: "" if link[0][0] == "!" else link[1], text))
    parts[::2] = [re.sub(r"\*\*(?![/.])|(?<![/*])\*\*", "", part) for part in parts[::2]]
    parts[::2] = [re.sub(r"(?<![\w/])_([^_\s][^_]{0,200})_(?!\w)", r"\1", part) for part in parts[::2]]
    return " ".join("".join(parts).split())


def _front_matter(text: str) -> dict[str, list[str]]:
    try:
        loaded = YAML(typ="base", pure=True).load(text)
    except (YAMLError, RecursionError):
        # Agents write "description: a: b", which is not YAML.
        loaded = {key: value.strip("\"' ") for key, value in re.findall(r"(?m)^\s*([\w-]+):[ \t]+(.+)$", text)}
    if not isinstance(loaded, dict):
        return {}
    nested = [pair for value in loaded.values() if isinstance(value, dict) for pair in value.items()]
    return {str(key).lower(): _strings(value) for key, value in [*nested, *loaded.items()]}


def _strings(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [each.strip() for each in values if isinstance(each, str) and each.strip() not in ("", "null", "~")]


def _blocks(tokens: Sequence[Token]) -> Iterator[Block]:
    open_headings: dict[int, str] = {}
    index = 0
    while index < len(tokens):
        token, end = tokens[index], index
        if token.type in ("heading_open", "paragraph_open", "list_item_open", "tr_open"):
            while tokens[end].nesting != -1 or tokens[end].level != token.level:
                end += 1
        parts = [_COMMENT.sub("", each.content).strip() for each in tokens[index : end + 1] if each.type in _TEXTS]
        if token.type == "heading_open":
            level = int(token.tag[1])
            open_headings = {above: text for above, text in open_headings.items() if above < level}
            open_headings[level] = unmarked(parts[0])
        if any(parts):
            kind = _KINDS[token.type]
            yield Block(kind, (" | " if kind == "row" else "\n\n").join(parts), tuple(open_headings.values()))
        index = end + 1
