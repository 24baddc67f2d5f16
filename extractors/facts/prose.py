"""A message as the sentences that the judge reads, each with its place under a heading or in a list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ..exchanges.pieces import Piece, pieces_of
from .wording import masked

# A longer sentence often joins an order for today to a rule.
_WHOLE_CHARS = 120
# A statement that runs on into a request with no comma, and would be taken for part of the question.
_RUNS_ON = re.compile(r"(?:\S+ ){5,60}?(?!(?:and|but|so|how|why) )\S*[^\s,:;—–-] (?=(?:can|could) you )")
_TAGGED = re.compile(r"^[ \t]*<([A-Za-z][\w-]{0,40})(?: [^>\n]{0,200})?>", re.MULTILINE)
# An opening mark follows no word, and a closing one no space, which tells them from marks for inches.
_QUOTATION = re.compile(r'(?<![^\s(:])["“](?=\w)[^"“”\n]{1,2000}(?<!\s)["”](?!\w)')
_MARKER = re.compile(
    r"""[#\s]*(?:(?P<bullet>[-*+•])\s+)?(?:\[[xX]\]\s+)?
    (?:(?P<bold>\*\*)?(?:(?i:option)\ (?P<named>\w)\b\W{0,3}|\(?(?P<label>\d{1,2}(?=[.)])|[A-Da-d](?=[.):]))[.):])
    (?:\*\*)?\s+)?(?:[\u2600-\u27bf\U0001f300-\U0001faff]\ufe0f?\s*)?""",
    re.VERBOSE,
)
_NOT_PROSE = re.compile(
    r"""\s*(?:[>|$%{}<⎿│├└⏺❯›▎]|@@|//|===|---|\w+=\S+\s+\S+=|env\s\w+=|/\*|\+\+\+|[+-]\t|\[[\w :.-]+\]\s|\[\d\d?:\d\d
        |"[\w.-]+":\s*["\[{\dtfn]|[A-Z][a-z]*(?:-[A-Z]\w*)+:\s\S+$
        |\d+[→:|]\s*\D{0,1}\s{2}|\d{4}[-/]\d\d[-/]\d\d[ T]\d
        |(?i:error|fatal|panic|warning|warn|traceback|remote|debug|info|hint|usage)\b\s*[:(\[]|\w+(?:Error|Exception):
        |[\w./-]+\.\w+:\d+(?::|\s(?![—–-]))|at\s\S+\s\(|-\s\[\s\])|\t|\s{4,}(?![\s*+\d-])""",
    re.VERBOSE,
)
_HEADING = re.compile(r"\s*#{1,6}\s.*|\s*\*\*[^*]*[^*.]\*\*:?\s*")
_CODE_ENDINGS = ("{", "}", ");", " =>")
_EMPHASIS = re.compile(r"\*\*|(?<![\w*/])\*(?=\w)|(?<=\w)\*(?![\w*/])")
_LINK = re.compile(r"\[([^\]\n]+)\]\([^)\s]+\)")


@dataclass(frozen=True, slots=True)
class Sentence:
    """`text` is the stretch from `start` to `end`, without Markdown."""

    start: int
    end: int
    text: str
    # Where its line or paragraph starts.
    line: int
    # False for code, logs, tables and block quotes. They are context, and never a fact.
    is_prose: bool = True
    # The "2", "B" or "-" of the list item that it opens.
    marker: str = ""
    # The heading or lead-in that it stands under.
    lead: str = ""
    is_heading: bool = False


def sentences_of(text: str, at_semicolons: bool = True) -> list[Sentence]:
    pieces, tagged = pieces_of(text), list(_tagged_blocks(text))
    quotations = [each.span() for each in _QUOTATION.finditer(text)]
    found: list[Sentence] = []
    line, is_prose, lead = -1, True, ""
    for piece, before in zip(pieces, [None, *pieces], strict=False):
        marker, start = "", piece.start
        if before is None or "\n" in text[before.end : start]:
            line = text.rfind("\n", 0, start) + 1
            is_prose = _is_prose(text, line, piece) and not any(first <= start < last for first, last in tagged)
            lead = "" if piece.under is None else _without_marker(text, pieces[piece.under])
            if is_prose and (opening := _MARKER.match(text, start, piece.end)) and opening.end() < piece.end:
                marker, start = opening["named"] or opening["label"] or (opening["bullet"] and "-") or "", opening.end()
        is_heading = _HEADING.fullmatch(text, line, piece.end) is not None
        # A quotation that runs over several sentences is somebody else's, as a block quote is.
        is_own = is_prose and not any(first < start < last for first, last in quotations)
        for first, last in _parts(text, start, piece.end) if is_own and at_semicolons else [(start, piece.end)]:
            found.append(Sentence(first, last, unformatted(text[first:last]), line, is_own, marker, lead, is_heading))
            marker = ""
    return [sentence for sentence in found if sentence.text]


def unformatted(written: str) -> str:
    written = " ".join(written.split())
    for match in reversed(list(_EMPHASIS.finditer(masked(written)))):
        written = written[: match.start()] + written[match.end() :]
    return _LINK.sub(r"\1", written)


def _is_prose(text: str, line: int, piece: Piece) -> bool:
    written = text[line : piece.end]
    return not (piece.is_code or _NOT_PROSE.match(written) or written.endswith(_CODE_ENDINGS) or " := " in written)


def _without_marker(text: str, piece: Piece) -> str:
    opening = _MARKER.match(text, piece.start, piece.end)
    return unformatted(text[opening.end() if opening else piece.start : piece.end])


def _tagged_blocks(text: str) -> Iterator[tuple[int, int]]:
    for tag in _TAGGED.finditer(text):
        if (closing := text.find(f"</{tag[1]}>", tag.end())) >= 0:
            yield tag.start(), closing


def _parts(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    if end - start > _WHOLE_CHARS:
        origin = start
        for joint in re.finditer(r";\s+", masked(text[start:end], asides=True)):
            yield start, origin + joint.start() + 1
            start = origin + joint.end()
    if request := _RUNS_ON.match(masked(text[start:end])):
        yield start, start + request.end() - 1
        start += request.end()
    yield start, end
