"""A document's items, paragraphs and rows, each with the headings, lead-in and parents that give it its sense."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ..contents import elided, sentences
from .markdown import Block, neighbours, unmarked

FORBIDS = re.compile(
    r"\b(?:never|don['’]?ts?|do not|(?:must|should|may|shall) not|not to|avoid\w*|forbidden|prohibited|banned"
    r"|disallowed|not allowed|anti-?patterns?)\b|[❌🚫⛔]",
    re.IGNORECASE,
)
_QUALIFIES = re.compile(r"\b(?:when(?:ever)?|if|unless|before|after|while|during|only|always|no|not)\b", re.IGNORECASE)
# A title that only says what kind of file this is.
_NAMES_THE_FILE = re.compile(
    r"(?:\W|\b(?:claude|code|agents?|gemini|copilot|cursor|md|memory|index|instructions|rules|notes|project|repository"
    r"|guide(?:lines)?|ai|for)\b)*+|\w++\.md\b.*",
    re.IGNORECASE,
)
_POINTS_DOWN = re.compile(r"\b(?:following|follows|these|below)\b|^\W*+things\b", re.IGNORECASE)
_LABEL = re.compile(r"(?:[^\w\s*]{1,3} ?)?(\*\*|__)[^*\n]{1,200}(?<![.!])\1:?")
_ABOUT_ITSELF = re.compile(
    r"this (?:file|document|guide) (?:provides|gives|contains|describes|offers|serves|is (?:a|an|the|for))\b",
    re.IGNORECASE,
)
# An entry of an index, an import of another file, or a box to tick.
_POINTER = re.compile(r"\[[^\]]++\]\([^)]+\.md\)\s*+($|[—–:-])|@\S++$|\[[ xX]\] ")
_STRUCK = re.compile(r"~~[^~]++~~")
_LONE_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*+)([^<>]*+)>|<summary>(.*)</summary>")
_LAYOUT_TAGS = ("div", "p", "br", "hr", "img", "details", "center", "section", "a", "span", "table", "tr", "td", "ul")
_STATEMENT_CHARS = 1_200
_SENTENCE_CHARS = 10_000
_LEAD_CHARS = 300
_FRAME_CHARS = 2_000
_CODE_CHARS, _CODE_LINES = 300, 4
# Fewer, such as "For example", say nothing by themselves.
_FEWEST_WORDS = 3
_MOST_STACKED = 4


@dataclass(frozen=True, slots=True)
class Statement:
    # What it stands under, outermost first.
    frame: tuple[str, ...]
    own: str
    block: Block

    @property
    def text(self) -> str:
        frame = " ".join(part if part.endswith((":", "：", ".", "?", "!", "。")) else f"{part}:" for part in self.frame)
        return f"{elided(frame, _FRAME_CHARS)} {self.own}".lstrip()


def statements(blocks: Sequence[Block]) -> Iterator[Statement]:
    titles = [block.headings[0] for block in blocks if block.level == 1]
    title = titles[0] if len(titles) == 1 and not (FORBIDS.search(titles[0]) or _QUALIFIES.search(titles[0])) else None
    for each in _within(blocks, ()):
        headings = each.block.headings
        if headings and headings[0] == title and (len(headings) > 1 or _NAMES_THE_FILE.fullmatch(title)):
            headings = headings[1:]
        for piece in _pieces(each.own):
            yield Statement((*filter(None, headings), *each.frame), piece, each.block)


def with_tags_as_labels(text: str) -> str:
    """Prompts group their rules in tags such as `<never>`, whose content Markdown would pass over as HTML."""
    lines, is_code = [], False
    for line in text.split("\n"):
        is_code ^= line.lstrip().startswith(("```", "~~~"))
        if not is_code and (tag := _LONE_TAG.fullmatch(line.rstrip())):
            name = "" if tag[2] in _LAYOUT_TAGS else re.sub(r"[\"=_]", " ", f"{tag[2]}{tag[3]}")
            label = re.sub(r"</?\w++>|\*", "", name if tag[4] is None else tag[4]).strip()
            line = "\n***\n" if tag[1] else f"\n**{label}**\n" if label else ""
        lines.append(line)
    return "\n".join(lines)


def plain(block: Block) -> str:
    """Code that is too long to quote gives ""."""
    if block.kind == "code":
        lines = [line.strip() for line in block.text.split("\n") if line.strip()]
        is_short = len(lines) <= _CODE_LINES and len(block.text) <= _CODE_CHARS
        return " ".join(f"`{line}`" for line in lines) if is_short else ""
    if block.kind == "row":
        cells = ((elided(name, _LEAD_CHARS), cell) for name, cell in block.cells if cell)
        return unmarked(_STRUCK.sub("", "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells)))
    return unmarked(_STRUCK.sub("", block.text))


def _within(blocks: Sequence[Block], frame: tuple[str, ...], is_item: bool = False) -> Iterator[Statement]:
    """A bold line holds like a heading, and a lead-in for the list, table or paragraph that comes next."""
    label: tuple[str, ...] = ()
    lead: tuple[str, ...] = ()
    for before, block, after in neighbours(list(_nested(blocks))):
        if before and not _carries_on(lead, before, block):
            lead = ()
        if block.kind in ("heading", "break"):
            label = lead = ()
            is_empty = after is None or 0 < after.level <= block.level
            if is_empty and FORBIDS.search(block.text) and len(block.text.split()) >= _FEWEST_WORDS:
                yield Statement(frame, plain(block), replace(block, headings=block.headings[:-1]))
        elif block.kind == "item":
            if not _POINTER.match(block.text):
                yield from _within(block.inner, (*frame, *label, *lead), is_item=True)
        elif block.kind != "paragraph":
            is_wanted = block.kind == "row" or lead or (block.headings and "\n" not in block.text)
            if is_wanted and (text := plain(block)):
                yield Statement((*frame, *label, *lead), text, block)
        elif not is_item and _is_a_label(block, after):
            is_stacked = before is not None and bool(_LABEL.fullmatch(before.text))
            label, lead = (*label[-_MOST_STACKED:] * is_stacked, plain(block)), ()
        else:
            own, leading = _parted(plain(block), after, is_parent=is_item and before is None)
            if own and not (_POINTER.match(block.text) or _ABOUT_ITSELF.match(own)):
                yield Statement((*frame, *label, *lead), own, block)
            if leading:
                lead = (*lead[-_MOST_STACKED:] * _is_a_lead_in(before), leading)


def _nested(blocks: Sequence[Block]) -> Iterator[Block]:
    """People leave out the indent under an item such as "Never:". The items after it are its own all the same."""
    at = 0
    while at < len(blocks):
        parent, start = blocks[at], at + 1
        at = start
        if _is_an_open_item(parent):
            # Items with another bullet are its own up to the next with its bullet.
            while at < len(blocks) and blocks[at].kind == "item" and not _is_an_open_item(blocks[at]):
                if blocks[at].marker == parent.marker != blocks[start].marker:
                    break
                at += 1
        yield replace(parent, inner=(*parent.inner, *blocks[start:at])) if at > start else parent


def _is_an_open_item(block: Block) -> bool:
    return len(block.inner) == 1 and _is_a_lead_in(block.inner[0])


def _carries_on(lead: tuple[str, ...], before: Block, block: Block) -> bool:
    """Under "Never:", all the paragraphs up to the next list or lead-in are meant."""
    if before.kind != "paragraph":
        return block.kind == "item" or bool(block.cells)
    return block.kind != "paragraph" or _is_a_lead_in(before) or _forbids(lead)


def _is_a_label(block: Block, after: Block | None) -> bool:
    """A whole rule may be in bold too, and must not be lost when nothing stands under it."""
    has_content = after is not None and after.kind in ("item", "row", "paragraph")
    return bool(_LABEL.fullmatch(block.text)) and (has_content or len(block.text.split()) < _FEWEST_WORDS)


def _forbids(lead: tuple[str, ...]) -> bool:
    return any(FORBIDS.search(part) for part in lead)


def _is_a_lead_in(block: Block | None) -> bool:
    return block is not None and block.kind == "paragraph" and block.text.rstrip("*_").endswith((":", "："))


def _parted(text: str, after: Block | None, is_parent: bool) -> tuple[str, str]:
    """What a paragraph says by itself, and what it says of the block after it."""
    said = sentences(text)
    is_open = text.endswith((":", "："))
    if not said or after is None or after.kind in ("heading", "break"):
        return " ".join(said[:-1]) if is_open else text, ""
    if after.kind == "code" and not plain(after):
        says_enough = len(text.split()) >= _FEWEST_WORDS
        return (f"{text} [code in the file]" if says_enough else "") if is_open else text, ""
    is_unfinished = text[-1] not in '.!?。)"`'
    introduces = after.kind == "item" and (is_parent or is_unfinished or _POINTS_DOWN.search(said[-1]))
    if not (is_open or introduces):
        return text, ""
    if len(text) <= _LEAD_CHARS or len(said) == 1:
        return "", elided(text, _FRAME_CHARS)
    leading = [said[0]] * is_parent + [each for each in said[is_parent:-1] if _POINTS_DOWN.search(each)]
    return " ".join(said[:-1]) if is_open else text, elided(" ".join([*leading, said[-1]]), _FRAME_CHARS)


def _pieces(text: str) -> Iterator[str]:
    """A long text is divided between its sentences. Where even a sentence must be, both sides show it."""
    piece = ""
    for sentence in sentences(text) if re.search(r"\w", text) else ():
        if piece and len(piece) + len(sentence) > _STATEMENT_CHARS:
            yield piece
            piece = ""
        *full, last = (sentence[at : at + _SENTENCE_CHARS] for at in range(0, len(sentence), _SENTENCE_CHARS))
        yield from (f"{'…' * bool(number)}{part}…" for number, part in enumerate(full))
        piece = f"{piece} {'…' * bool(full)}{last}".lstrip()
    if piece:
        yield piece
