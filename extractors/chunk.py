"""Long text into passages, cut at headings, code fences, definitions, paragraphs and sentences, in that order."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from langchain_text_splitters import TextSplitter

PASSAGE_CHARS = 1_400
_OVERLAP_CHARS = 150
_BREAKS = [
    r"\n#{1,6} ",
    r"\n```",
    r"\n(?:async def|def|class|func|fn|function) ",
    r"\n\n",
    r"\n",
    r"(?<=[.!?。]) ",
    " ",
    "",
]


def passage_spans(text: str) -> list[tuple[int, int]]:
    if len(text) <= PASSAGE_CHARS:
        return [(0, len(text))]
    spans: list[tuple[int, int]] = []
    start, end = -1, 0
    for piece in _splitter().split_text(text):
        start = text.index(piece, max(start + 1, end - _OVERLAP_CHARS))
        end = start + len(piece)
        # The splitter strands a heading when the section under it is too long for one passage.
        if spans and end - spans[-1][0] <= PASSAGE_CHARS:
            spans[-1] = (spans[-1][0], end)
        else:
            spans.append((start, end))
    return spans or [(0, 0)]


@cache
def _splitter() -> "TextSplitter":
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    return RecursiveCharacterTextSplitter(
        _BREAKS, is_separator_regex=True, chunk_size=PASSAGE_CHARS, chunk_overlap=_OVERLAP_CHARS
    )
