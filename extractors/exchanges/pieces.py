"""A turn cut into the pieces that an excerpt may quote: sentences, list items, table rows and lines of code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_LONGEST_CHARS = 500
_WRAP_COLUMN = 50
_LINE = re.compile(r"[^\r\n]+")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_ITEM = re.compile(r"\s*(?:[-*+•|]|\d{1,3}[.)]|\**[A-D][.):])\s")
_OPTION = re.compile(r"[#* -]{0,8}(?:\d[.)]|[A-Da-d][.):]|Option \w\b)[\s*:]")
_HEADING = re.compile(r"\s*#{1,6}\s|\s*\*\*[^*]+\*\*:?\s*$")
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!^[\dA-D])(?<!^\*\*[\dA-D])[.!?][*\"'”)]{0,3}\s+(?![a-z]\W)|[。！？]"
)
_LONG_PART = re.compile(rf"\S.{{0,{_LONGEST_CHARS - 1}}}(?=\s|$)|\S{{1,{_LONGEST_CHARS}}}", re.DOTALL)
_SAYS_SOMETHING = re.compile(r"[^\s|:*#=_`~+.…-]")


class Piece(NamedTuple):
    start: int
    end: int
    is_code: bool
    # The place of the piece without which it could be misread: the "Never:" above a list, the start of its item.
    under: int | None
    opens_an_option: bool


def pieces_of(text: str) -> list[Piece]:
    pieces: list[Piece] = []
    heading: int | None = None
    lead: int | None = None
    for start, end, is_code in _lines(text):
        line = text[start:end]
        is_item, is_heading = bool(_ITEM.match(line)), not is_code and bool(_HEADING.match(line))
        is_option = not is_code and bool(_OPTION.match(line))
        under, first = lead if is_item or is_code else None if is_heading else heading, len(pieces)
        for opening, closing in _parts(line, is_code):
            if _SAYS_SOMETHING.search(line, opening, closing):
                own = first if is_item and len(pieces) > first else under
                pieces.append(Piece(start + opening, start + closing, is_code, own, is_option and len(pieces) == first))
        if not (is_item or is_code) and len(pieces) > first:
            heading = len(pieces) - 1 if is_heading else heading
            lead = len(pieces) - 1 if line.rstrip("* ").endswith((":", "：")) else heading
    return pieces


def _lines(text: str) -> Iterator[tuple[int, int, bool]]:
    """Lines that an editor wrapped, as in a commit message, count as one."""
    in_code, open_line, width = False, None, 0
    for found in _LINE.finditer(text):
        line = found.group()
        is_prose = not (in_code or _FENCE.match(line) or _ITEM.match(line) or _HEADING.match(line))
        if open_line and is_prose and width >= _WRAP_COLUMN and text[open_line[1] : found.start()] in ("\n", "\r\n"):
            open_line = (open_line[0], found.end())
        else:
            if open_line:
                yield *open_line, False
            open_line = None
            if _FENCE.match(line) and line.count("```") < 2:
                in_code = not in_code
            elif in_code:
                yield found.start(), found.end(), True
            else:
                open_line = found.span()
        width = 0 if _HEADING.match(line) or len(line) > 2 * _WRAP_COLUMN + 20 else len(line)
    if open_line:
        yield *open_line, False


def _parts(line: str, is_code: bool) -> Iterator[tuple[int, int]]:
    ends = [] if is_code or _HEADING.match(line) else [found.end() for found in _SENTENCE_END.finditer(line)]
    for start, end in zip([0, *ends], [*ends, len(line)], strict=True):
        end = start + len(line[start:end].rstrip())
        if end - start <= _LONGEST_CHARS:
            yield end - len(line[start:end].lstrip()), end
        else:
            yield from (part.span() for part in _LONG_PART.finditer(line, start, end))
