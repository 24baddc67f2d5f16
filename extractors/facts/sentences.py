"""The sentences of a message that are the writer's own prose: no code, logs, tables, quotations or lists of options."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from .wording import masked, pattern

_LONGEST_SENTENCE = 420
_LINE = re.compile(r"[^\r\n]+")
_FENCE = re.compile(r"\s*(```|~~~)")
_OPENING_TAG = re.compile(r"\s*<([A-Za-z][\w-]*)(?: [^>]*)?>")
_MARKER = re.compile(
    r"\s*(?:(?:[-*+•]|\d{1,3}[.)])\s+)?(?:\[[ xX]\]\s+)?(?:[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?\s*)?"
)
_NOT_PROSE = re.compile(
    r"""\s*(?:[>|$%{}<⎿│├└⏺❯›▎@]|//|===|---|\w+=\S+\s+\S+=|env\s\w+=|/\*|\+\+\+|[+-]\t|\[[\w :.-]+\]\s|\[\d\d?:\d\d
        |\d+[→:|]\s*\D{0,1}\s{2}|\d{4}[-/]\d\d[-/]\d\d[ T]\d
        |(?i:error|fatal|panic|warning|warn|traceback|remote|debug|info|hint|usage)\b\s*[:(\[]|\w+(?:Error|Exception):
        |[\w./-]+\.\w+:\d+(?::|\s(?![—–-]))|at\s\S+\s\(|-\s\[\s\])|\t|\s{4,}(?![\s*+\d-])|.*(?:[{}]|\);|\s=>
        |\s:=\s.*)\s*$""",
    re.VERBOSE,
)
_HEADING = re.compile(r"\s*#{1,6}\s|\s*\*\*[^*]+\*\*:?\s*$")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])\s|\s+\S|\**[A-D][.):]")
# What is listed under these has not been settled, or is somebody else's.
_UNSETTLED = pattern(
    r"""\b(?:options?|alternatives?|ideas?|suggestions?|proposals?|proposed|possib\w+|questions?|next steps?|todo
    |could|would|might|examples?|e\.g|considered|hypothes[ei]s|approaches|ways|paths|either|if|pros|cons|future
    |follow-?ups?|recommend\w*|said|says|wrote|writes|quote|output|test plan|rejected|(?:I|we)(?:'ll| will))\b"""
)
_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)(?<!\bcf)(?<!\bapprox)[.!?]+\**(?=\s)|[。！？]")
_EMPHASIS = re.compile(r"\*\*|(?<![\w*/])\*(?=\w)|(?<=\w)\*(?![\w*/])")
_LINK = re.compile(r"\[([^\]\n]+)\]\([^)\s]+\)")
_WRAPPED = re.compile(r"[\w,`]\r?\n[ \t]{0,3}[a-z`(]")
_WRAP_COLUMN = 60


@dataclass(frozen=True, slots=True)
class Sentence:
    """`text` is the stretch from `start` to `end`, without Markdown."""

    start: int
    end: int
    text: str


def sentences(text: str) -> Iterator[Sentence]:
    for start, end in _unwrapped(text, _prose_lines(text)):
        line = text[start:end]
        breaks = [match.end() for match in _END.finditer(masked(line.replace("\n", " "), asides=True))]
        for first, last in zip([0, *breaks], [*breaks, len(line)], strict=True):
            written = line[first:last]
            if 8 <= len(written) <= _LONGEST_SENTENCE:
                opening = start + last - len(written.lstrip())
                yield Sentence(opening, start + first + len(written.rstrip()), _unformatted(written))


def _unformatted(written: str) -> str:
    written = " ".join(written.split())
    for match in reversed(list(_EMPHASIS.finditer(masked(written)))):
        written = written[: match.start()] + written[match.end() :]
    return _LINK.sub(r"\1", written)


def _prose_lines(text: str) -> Iterator[tuple[int, int]]:
    closer = ""
    unsettled_section = unsettled_list = False
    for found in _LINE.finditer(text):
        line = found.group()
        if closer:
            closer = "" if closer in line else closer
        elif fence := _FENCE.match(line):
            closer = "" if fence[1] in line[fence.end() :] else fence[1]
        elif (tag := _OPENING_TAG.match(line)) and f"</{tag[1]}>" in text[found.end() :]:
            closer = "" if f"</{tag[1]}>" in line else f"</{tag[1]}>"
        elif _HEADING.match(line) and not line.rstrip("* ").endswith("."):
            unsettled_section, unsettled_list = _UNSETTLED.search(line) is not None, False
        elif not (unsettled_section or (unsettled_list and _LIST_ITEM.match(line)) or _NOT_PROSE.match(line[:2000])):
            if not _LIST_ITEM.match(line):
                introduction = line.rstrip("* ")[-100:].rpartition(". ")[2]
                unsettled_list = introduction.endswith("?") or (
                    introduction.endswith(":") and _UNSETTLED.search(introduction) is not None
                )
            marker = _MARKER.match(line)
            yield found.start() + (marker.end() if marker else 0), found.end()


def _unwrapped(text: str, lines: Iterator[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Joins the lines of a paragraph that an editor wrapped."""
    start = end = width = 0
    for first, last in lines:
        wrapped = _WRAPPED.match(text, end - 1) if width >= _WRAP_COLUMN else None
        if not (wrapped and wrapped.end() == first + 1):
            if end:
                yield start, end
            start = first
        end, width = last, last - first
    if end:
        yield start, end
