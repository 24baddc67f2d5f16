"""One decision record, in Nygard's style, MADR or something near them."""

import re
from dataclasses import dataclass
from datetime import tzinfo

from ....schema.errors import BadInput
from ..contents import shortened
from ..dates import WRITTEN_DATE, DateOrder, read_period
from .decision_outcome import read_outcome
from .document import Document
from .markdown import unmarked
from .sections import DATE_FIELDS, DECISION_HEADING, head_of, section_name, stated

_STATUS_WORDS = {
    "partly superseded": r"(?:part(?:ial)?ly|in part) (?:super[sc]e+ded|replaced|deprecated)"
    r"|super[sc]e+ded (?:in part|part(?:ial)?ly)",
    "superseded": r"super[sc]e+ded|replaced",
    "deprecated": r"deprecated|obsoleted?|retired|revoked|reverted|outdated|archived",
    "rejected": r"rejected|declined|withdrawn|abandoned|cancell?ed|not accepted|denied",
    "proposed": r"propos(?:ed|al)|(?:in|under) (?:review|discussion)|rfc|wip|open|not yet \w+",
    "draft": r"draft",
    "pending": r"pending",
    "on hold": r"on hold|deferred|postponed",
    "accepted": r"accepted|approved|adopted|agreed|decided|active|implemented|done|final|completed?|amended|in effect",
}
_STATUS = re.compile("|".join(rf"\b({words})\b" for words in _STATUS_WORDS.values()), re.IGNORECASE)
_STATUSES = list(_STATUS_WORDS)
ENDED = ("superseded", "deprecated")
_LOG_FOLDER = re.compile(r"(^|[_-])(adrs?|madr|decisions?)([_-]|$)", re.IGNORECASE)
_NOT_A_RECORD = re.compile(r"readme|_?index|toc|contributing|changelog", re.IGNORECASE)
_TEMPLATE_NAME = re.compile(
    r"(?:[\W_\d]|m?adr|decision|record|nygard|xxx++|nnn++|short|full|bare|minimal)*+template(?:[\W_]\w+)?",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(r"[\[{<].*title.*[\]}>]|(short )?title( of .*| here)?|(adr )?template", re.IGNORECASE)
_DATE_IN_NAME = re.compile(r"((?:19|20)\d\d)[-_]?([01]\d)[-_]?([0-3]\d)(?!\d)")
_NUMBERING = re.compile(
    r"\[?(?:(?:m?adr|dr|decision(?: record)?)[\s#_-]*(\d+)\]?[\s.:)—–-]*"
    r"|(\d+)(?:[.:)\]]| [—–-])\s+|(0\d+)[\s-]+|adr:\s*)",
    re.IGNORECASE,
)
_EMPTY_FIELD = re.compile(
    r"(?im)\b\w+ed(?: by)? *[:|] *(?:\W*(?:none|n/?a|no|nothing)\b.*|[^\w\n]*$(?!\n\W*(?:adr|\d)))"
)


@dataclass(frozen=True, slots=True)
class DecisionRecord:
    document: Document
    title: str
    number: int | None
    # None when the record states none.
    status: str | None
    date: int | None
    # The day that its status gives for its end, as in "Deprecated on 2024-05-01".
    ended_at: int | None
    decision: str
    reason: str | None
    alternatives: tuple[str, ...]
    problem: str | None = None


def is_log_folder(name: str) -> bool:
    return bool(_LOG_FOLDER.search(name))


def is_template(document: Document) -> bool:
    if not _has_record_form(document):
        return False
    title = document.markdown.title or ""
    title = title[numbering.end() :] if (numbering := _NUMBERING.match(title)) else title
    choices = re.split(r"[|/]", unmarked(stated(document.markdown, "status") or ""))
    lists_statuses = sum(bool(_STATUS.fullmatch(choice.strip("[]{}<>\"' "))) for choice in choices) > 2
    return bool(_TEMPLATE_NAME.fullmatch(document.path.stem) or _PLACEHOLDER.fullmatch(title) or lists_statuses)


def read_record(document: Document, zone: tzinfo | None, order: DateOrder | None = None) -> DecisionRecord | None:
    """None for a document that is not a decision record."""
    if not _has_record_form(document) or _NOT_A_RECORD.fullmatch(document.path.stem) or is_template(document):
        return None
    markdown = document.markdown
    title = markdown.title or ""
    if not title or section_name(title) in ("status", "context", "title"):
        title = unmarked(stated(markdown, "title") or re.sub(r"[-_]+", " ", document.path.stem))
    numbering = _NUMBERING.match(title)
    status_text = stated(markdown, "status", "state") or ""
    tagged = (_status(tag) for tag in markdown.front.get("tags", ()) if _STATUS.fullmatch(tag))
    status = _status(status_text) or next(filter(None, tagged), None)
    date = ended_at = problem = None
    try:
        if status in ENDED:
            fields = (f"{name} {stated(markdown, name, f'{name} on', f'{name} date') or ''}" for name in ENDED)
            ended_at = _end_date("\n".join([status_text, *fields]), zone, order)
        date = _date(document, status_text, zone, order)
    except BadInput as error:
        problem = str(error)
    decision, reason, alternatives = read_outcome(markdown)
    name = shortened(title[numbering.end() if numbering else 0 :] or title, 300)
    number = _number(document, numbering)
    return DecisionRecord(document, name, number, status, date, ended_at, decision, reason, alternatives, problem)


def _has_record_form(document: Document) -> bool:
    markdown, stem = document.markdown, document.path.stem
    if any(map(is_log_folder, document.path.parts[-3:-1])) and re.match(r"\d{3}", stem):
        return True
    sections = [section_name(block.text) for block in markdown.blocks if block.kind == "heading"]
    if sections.count("context") > 1 and sections.count("decision") > 1:  # Many records in one file.
        return False
    decides = any(map(DECISION_HEADING.fullmatch, sections)) or stated(markdown, "decision") is not None
    has_status = stated(markdown, "status", "state") is not None
    framed = any(name.startswith(("context", "considered options", "consequences")) for name in sections)
    if re.match(r"(?i)m?adr[\W_]*\d", stem) or re.match(r"(?i)\W*adr\W*\d", markdown.title or ""):
        return decides or has_status or framed
    if "decision outcome" in sections or {"context", "decision", "consequences"} <= set(sections):
        return True
    return decides and framed + has_status + stem[:1].isdigit() >= 2


def _status(text: str) -> str | None:
    """The first status named, unless a later line or clause goes on to another, as a log of changes does."""
    status = None
    lines = re.sub(r"~~.*?~~", "", text).split("\n")
    text = _EMPTY_FIELD.sub("", "\n".join(map(unmarked, lines)))
    for clause in re.split(r"\n|→|->|[;,.(]|\s[—–-]\s|\b(?:then|now|later)\b", text):
        found = _STATUS.search(clause)
        if not found:
            continue
        named = _STATUSES[(found.lastindex or 1) - 1]
        opens_clause = not re.search(r"[^\W\d_]", clause[: found.start()])
        moves_on = named in (*ENDED, "partly superseded") or (
            named in ("accepted", "rejected") and status in ("proposed", "draft")
        )
        if status is None or (opens_clause and moves_on and status != "partly superseded"):
            status = named
    return status or shortened(unmarked(text.partition("\n")[0]).lower(), 40) or None


def _date(document: Document, status_text: str, zone: tzinfo | None, order: DateOrder | None) -> int | None:
    before_end = re.split(r"(?i)super[sc]e+d|deprecated|replace|amend", unmarked(status_text))[0]
    for text in (*(stated(document.markdown, name) for name in DATE_FIELDS[:-2]), before_end):
        if found := WRITTEN_DATE.search(text or ""):
            return read_period(found[0], zone, order).start
    if named := _DATE_IN_NAME.search(document.path.stem):
        return read_period("-".join(named.groups()), zone).start
    lines = [unmarked(block.text).strip("*_") for block in head_of(document.markdown)]
    alone = next((line for line in lines if WRITTEN_DATE.fullmatch(line)), None)
    found = WRITTEN_DATE.search(alone or stated(document.markdown, *DATE_FIELDS[-2:]) or "")
    return read_period(found[0], zone, order).start if found else None


def _end_date(status_text: str, zone: tzinfo | None, order: DateOrder | None) -> int | None:
    # The text of a link may hold the other record's date.
    for line in re.sub(r"\[[^\[\]]*+\]\([^()]*+\)|(?<!\S)\S+\.md", "", status_text).split("\n"):
        ending = re.search(r"(?i)super[sc]e+ded|replaced|" + _STATUS_WORDS["deprecated"], line)
        found = ending and (WRITTEN_DATE.search(line, ending.end()) or WRITTEN_DATE.match(line))
        if found:
            return read_period(found[0], zone, order).start
    return None


def _number(document: Document, numbering: re.Match[str] | None) -> int | None:
    in_name = re.match(
        r"[\W_]*(?:[a-z]{1,8}[-_ ]?)?(\d{1,6})(?![^\W_])", _DATE_IN_NAME.sub("", document.path.stem), re.I
    )
    digits = in_name[1] if in_name else next(filter(None, numbering.groups()), None) if numbering else None
    return int(digits) if digits else None
