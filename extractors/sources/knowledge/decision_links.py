"""Which decision records supersede or amend which, from what either of the two says."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from .decision_record import DecisionRecord

SUPERSEDES, PARTLY_SUPERSEDES, AMENDS = "supersedes", "partly supersedes", "amends"

_REFERENCE = re.compile(
    r"\[\[(?P<wiki>[^\[\]|]++)[^\[\]]*+\]\]"
    r"|\[(?P<label>[^\[\]]*+)\](?:\((?P<target>[^)\s]{0,300}+)[^)]{0,300}+\)|\[(?P<named>[^\[\]]*+)\])?"
    r"|(?P<file>(?<![\w./-])[\w./-]+\.(?:mdx?|rst|adoc))\b"
    r"|\b(?:m?adr|dr|decision record)s?[\s#_-]*(?P<number>\d+)\b(?!-\d\d-)",
    re.IGNORECASE,
)
# A reference is replaced by one private-use character, so that the patterns below see only the sentence's own words.
_FIRST_MARK = 0xF0000
_MARK = r"[\U000F0000-\U000FFFFD]"
_VERB = re.compile(
    r"\b(?:(?P<passive>super[sc]e+ded|replaced|obsoleted|deprecated|overridden|amended)"
    r"(?: (?:in part|in full|\w+ly|on \S+|\([^()]*+\))){0,9}[ ,]*+(?:by|with|in favou?r of|(?=[:|→]))"
    r"|(?P<active>super[sc]e+d(?:es?|ing)|replaces?|obsoletes|deprecates|overrides|amends?|amendment (?:to|of)))(?!\w)",
    re.IGNORECASE,
)
# A status such as "Superseded [0004](0004-just.md)" or "Superseded, see ADR 4".
_WITHOUT_BY = re.compile(
    rf"^(\W*+(?:status\W++)?super[sc]e+ded)(?: (?:on|in|since))?(?:[^\w{_MARK[1:-1]}]|\d|\bsee\b)*+(?=({_MARK}))",
    re.IGNORECASE,
)
_HINT = re.compile(r"super[sc]e|replac|obsolet|deprecat|overrid|amend", re.IGNORECASE)
_UNSURE = re.compile(
    r"\b(not|never|no|nor|neither|without|nothing|may|might|could|would|should|if|unless|until|once|when|whether"
    r"|example|e\.g|rather than|instead of|to be|will be)\b|n't",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\W*(if|unless|once|when|should)\b", re.IGNORECASE)
_PARTLY = re.compile(r"\b(part(ial)?ly|partial|parts?|portions?|sections?|clauses?|items?|aspects?)\b|§", re.IGNORECASE)
_ITSELF = re.compile(
    r"(?:^|\b(?:this|it|we|status|accepted|approved|proposed|deprecated|note|update|and)\b"
    r"|\b(?:this|the current|the present) (?:\w+ )?(?:adr|record|decision|document|proposal|one|approach|design))"
    r"(?:[\W\d]|\b(?:is|was|has|been|now|since|also|hereby|thus|therefore|later|in part|in full|will|\w+ly)\b)*$",
    re.IGNORECASE,
)
_THIS_RECORD = re.compile(
    r"\W*(?:this|the current|the present)(?: (?:adr|record|decision|document|one)\b|\W*$)", re.IGNORECASE
)
_FILLER = (
    r"(?:[^\w\U000F0000-\U000FFFFD]|\b(?:the|both|parts?|portions?|of|in|from|decisions?|made|adrs?|records?"
    r"|earlier|previous|our|new|sections?|items?|clauses?|\d+|\w+ly)\b)*+"
)
_DIRECT = re.compile(rf"{_FILLER}({_MARK})", re.IGNORECASE)
# "supersedes the retry policy of ADR 3"
_PART_OF = re.compile(rf"(?!{_FILLER}{_MARK})(?: [\w'’-]+){{1,6}} (?:of|in|from) ({_MARK})", re.IGNORECASE)
_JOINER = re.compile(rf"(?:\s*\([^)]*\))?(?:[\s,&·+/]|\band\b|\bby\b|\bas well as\b)*({_MARK})", re.IGNORECASE)
_SENTENCE_CHARS = 600
_PASSAGE_CHARS = 20_000


@dataclass(frozen=True, slots=True, order=True)
class Link:
    """`newer` and `older` are sources."""

    newer: str
    relation: str
    older: str


def find_links(records: Sequence[DecisionRecord]) -> list[Link]:
    log = _Log(records)
    said: dict[tuple[str, str], set[str]] = {}
    for record in records:
        for link in _stated_links(record, log):
            if link.newer != link.older:
                said.setdefault((link.newer, link.older), set()).add(link.relation)
    status = {record.document.source: record.status for record in records}
    return sorted(Link(newer, _agreed(relations, status[older]), older) for (newer, older), relations in said.items())


def _agreed(relations: set[str], older_status: str | None) -> str:
    """When the two records differ, the older one's status settles whether any of it still stands."""
    if relations == {AMENDS}:
        return AMENDS
    if older_status == "superseded":
        return SUPERSEDES
    return PARTLY_SUPERSEDES if PARTLY_SUPERSEDES in relations or older_status == "partly superseded" else SUPERSEDES


class _Log:
    """Finds the record that a link, a file name or a number stands for."""

    def __init__(self, records: Sequence[DecisionRecord]) -> None:
        self.numbers: dict[str | None, int | None] = {record.document.source: record.number for record in records}
        self._by_name: dict[str | int, list[DecisionRecord]] = {}
        for record in records:
            for name in {record.document.path.stem.lower(), record.title.lower(), record.number}:
                if name is not None:
                    self._by_name.setdefault(name, []).append(record)

    def find(self, reference: re.Match[str], origin: DecisionRecord) -> str | None:
        label = reference["label"] or ""
        defined = origin.document.markdown.link_targets.get((reference["named"] or label).upper())
        target = unquote(reference["target"] or reference["file"] or reference["wiki"] or defined or "")[
            :_SENTENCE_CHARS
        ]
        path = re.sub(r"(?i)(\.(mdx?|rst|adoc|html))?/?([#?].*)?$", "", target)
        name = posixpath.basename(path).lower()
        folder = posixpath.normpath(posixpath.join(origin.document.path.parent, posixpath.dirname(path)))
        if found := self._nearest(name, folder, anywhere=True):
            return found
        if "://" in target:  # A number there belongs to another project's log, or to an issue.
            return None
        numbers = (
            re.match(r"(?i)\W*+(?:m?adr)?[\s#_-]*+(\d{1,6})(?!\d|-\d\d-)", text)
            for text in (reference["number"] or name, label)
        )
        number = next((int(found[1]) for found in numbers if found), None)
        if re.search(r"(?i)\b(issues?|pulls?|pr)/", target):
            return None
        here = str(origin.document.path.parent)
        return self._nearest(label.lower() if number is None else number, folder if target.startswith(".") else here)

    def _nearest(self, name: str | int, folder: str, anywhere: bool = False) -> str | None:
        known = [(record, record.document.path.parent) for record in self._by_name.get(name, [])]
        beside = [record for record, parent in known if str(parent) == folder]
        # Logs often move old records into a folder such as `superseded/`.
        near = [
            record
            for record, parent in known
            if anywhere or folder == str(parent.parent) or posixpath.dirname(folder) == str(parent)
        ]
        candidates = beside or near
        return candidates[0].document.source if len(candidates) == 1 else None


def _stated_links(record: DecisionRecord, log: _Log) -> Iterator[Link]:
    for text in _passages(record):
        sources: list[str | None] = []

        def mark(reference: re.Match[str], sources: list[str | None] = sources) -> str:
            sources.append(log.find(reference, record))
            return chr(_FIRST_MARK + len(sources) - 1)

        text = re.sub(r"(?i)^(\W*+super[sc]e+ded)[.;] (?=see\b)", r"\1, ", re.sub(_MARK, "", text[:_PASSAGE_CHARS]))
        marked = re.sub(r"[*_`]", "", _REFERENCE.sub(mark, _with_numbers_spelled(text)))
        for sentence in re.split(r"(?<!e\.g)[.;!]\s+|\n\n|\n(?=[A-Z][\w -]*:|Super|Amend|Replace)", marked):
            sentence = " ".join(sentence[:_SENTENCE_CHARS].split())
            if (bare := _WITHOUT_BY.match(sentence)) and not re.search("[:|→]", bare[0][bare.end(1) :]):
                # Said of an earlier record, it is the past tense.
                other = log.numbers.get(sources[ord(bare[2]) - _FIRST_MARK])
                is_earlier = other is not None and record.number is not None and other < record.number
                sentence = f"{'Supersedes' if is_earlier else 'Superseded by'} {sentence[bare.end() :]}"
            if not sentence.endswith("?"):
                yield from _links_in(sentence, record.document.source, sources)


def _passages(record: DecisionRecord) -> Iterator[str]:
    """The prose that can state a link, with fields and short sections rewritten as sentences."""
    markdown = record.document.markdown
    for key, values in markdown.front.items():
        name = re.sub(r"[_-]|(?<=ed)(?=by)", " ", key)
        if values and (key == "status" or _VERB.fullmatch(name)):
            yield f"{name}: {', '.join(values)}"
    previous = ""
    for block in markdown.blocks:
        heading = block.headings[-1] if block.headings else ""
        if block.kind == "code" or not _HINT.search(f"{heading} {previous} {block.text}"):
            previous = ""
            continue
        if block.kind != "heading" and _VERB.fullmatch(heading):
            yield f"{heading}: {block.text}"
        else:
            text = re.sub(r"!\[[^\[\]]*+\]\([^()]*+\)|~~.*?~~", "", block.text[:_PASSAGE_CHARS])
            # In a code span, "superseded by" is quoted and not said.
            text = re.sub(r"`[^`]*`", lambda span: "" if _VERB.search(span[0]) and " " in span[0] else span[0], text)
            text = re.sub(r":([*_]*)\n\n", r":\1 ", text)
            yield f"{previous} {text}" if block.kind == "item" else text
        if block.kind != "item":
            previous = (
                block.text[-_SENTENCE_CHARS:]
                if block.kind == "paragraph" and block.text.rstrip("*_").endswith(":")
                else ""
            )


def _with_numbers_spelled(text: str) -> str:
    """In "superseded by 0007" and "ADRs 3 and 4", the bare numbers are records too."""
    bare = (
        r"(?i)\b(super[sc]e+de[sd](?: by)?[*:| ]+|(?:amend|replace)(?:s|e?d by)[*_]*:[*| ]+)"
        r"#?(?=\d{1,5}\b(?![.-]\d| [b-z]))"
    )
    text = re.sub(bare, r"\1ADR ", text)
    run = r"(?i)\b(adrs?[ #-]*\d+)((?:(?:, | and |, and | & )\d{1,5}\b(?![.-]\d| [b-z]))+)"
    return re.sub(run, lambda found: found[1] + re.sub(r"\d+", r"ADR \g<0>", found[2]), text)


def _links_in(sentence: str, here: str, sources: Sequence[str | None]) -> Iterator[Link]:
    start = 0
    for verb in _VERB.finditer(sentence):
        before, after = sentence[start : verb.start()], sentence[verb.end() :]
        if _UNSURE.search(re.split(r"[,:(—–]|\bbut\b", before)[-1]) or _CONDITION.match(sentence):
            continue
        marks, length = _listed(after)
        others = [sources[ord(mark) - _FIRST_MARK] for mark in marks] or ([here] if _THIS_RECORD.match(after) else [])
        start = verb.end() + length
        named = re.search(
            rf"({_MARK})(?:[\s,]|\([^)]*\)|\b(?:which|that|is|was|has|been|now|itself|in turn|in part|\w+ly)\b)*$",
            before,
        )
        whole = bool(named or _ITSELF.search(before))
        word = (verb["passive"] or verb["active"]).lower()
        # "Our queue was superseded by ADR 7" speaks of a part of this record; other verbs are too common for that.
        if not whole and not (verb["passive"] and word.startswith(("super", "amend")) and not re.search(_MARK, before)):
            continue
        subject = sources[ord(named[1]) - _FIRST_MARK] if named else here
        scope = before[-40:] + verb[0] + after[:length] + re.split(r"[,:—–]", after[length:].lstrip(","))[0][:25]
        partly = not whole or _PARTLY.search(scope) or re.match(r"['’]s\b", after[length:]) or _PART_OF.match(after)
        relation = AMENDS if word.startswith("amend") else PARTLY_SUPERSEDES if partly else SUPERSEDES
        for other in others:
            # What a record says of two others is hearsay; they speak for themselves.
            if subject and other and here in (subject, other):
                yield Link(other, relation, subject) if verb["passive"] else Link(subject, relation, other)


def _listed(text: str) -> tuple[list[str], int]:
    """The references that a verb is followed by, and where they end."""
    found = _DIRECT.match(text) or _PART_OF.match(text)
    marks, end = [], 0
    while found:
        marks.append(found[1])
        end = found.end()
        found = _JOINER.match(text, end)
    return marks, end
