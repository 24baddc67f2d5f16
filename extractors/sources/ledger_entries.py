"""A ledger's entries with their reasons and dates, written as list items and read back however they were edited."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from ...schema.kinds import FactKind
from ...schema.names import sentence_key
from ...schema.work.ledger import DEFAULT_TOPIC, kind_of_topic
from .ledger_markdown import HEADER, WrittenFact

_TITLE = "Approved facts"
_MOST_LISTED = 100
_LABELS = {
    "reason": "reason", "reasons": "reason", "why": "reason", "since": "since", "date": "since", "until": "until",
    "replaces": "replaces", "supersedes": "replaces", "rejected": "rejected",
}  # fmt: skip
_LABEL = rf"[^\S\n]*+(?:[-*+•][^\S\n]++)?[*_]{{0,2}}({'|'.join(_LABELS)})[*_]{{0,2}}[^\S\n]?"
_DETAIL = re.compile(rf"^{_LABEL}[:：](?:[*_]{{1,2}}(?=\s))?", re.IGNORECASE | re.MULTILINE)
_ESCAPED = re.compile(rf"^({_LABEL})\\(?=[:：])", re.IGNORECASE | re.MULTILINE)
_REPLACED_ID = re.compile(r" ?\\?\[(fact\\?_[0-9a-f]+)\\?\]$")
_ITEM = re.compile(r"\n[^\S\n]*[-*+] ")


@dataclass(frozen=True)
class Entry:
    text: str
    topic: str = DEFAULT_TOPIC
    # That of the statement which it was written from, in the memory of whoever wrote it.
    id: str | None = None
    reason: str | None = None
    # Dates, as they are written.
    since: str | None = None
    until: str | None = None
    # The text of each, and its id if that is known.
    replaces: tuple[tuple[str, str | None], ...] = ()
    rejected: tuple[str, ...] = ()
    # The headings that it was read under, and the line that leads into its list.
    above: tuple[str, ...] = ()
    # Its first and last line, counted from 1, and its file.
    lines: tuple[int, int] = (0, 0)
    path: str = ""

    @property
    def kind(self) -> FactKind:
        return next(filter(None, map(kind_of_topic, reversed(self.above))), None) or FactKind.DECISION

    @property
    def statement(self) -> str:
        """On one line. Without a heading such as "Never", an item would say the opposite of what was meant."""
        leads = (each for each in self.above if not kind_of_topic(each) and each.casefold() != _TITLE.casefold())
        return " ".join(": ".join((*leads, self.text)).split())


def write_ledger(entries: Sequence[Entry], known_at: str | None = None) -> str:
    """With `known_at` it stands for the whole ledger at that time."""
    lines = [f"# {_TITLE}", "", HEADER.format(known_at)] if known_at else []
    last_topic = None
    for entry in entries:
        if entry.topic != last_topic:
            lines += ["", f"## {entry.topic}", ""]
        text = _DETAIL.sub(lambda found: re.sub("[:：]", r"\\\g<0>", found[0]), entry.text)
        body = "\n".join([text, *(f"- {label}: {' '.join(value.split())}" for label, value in _details(entry))])
        # The id comes first, on a line of its own, so that no text can swallow it.
        lines += [f"- <!-- {entry.id} -->"]
        lines += [line and f"  {line}" for line in body.replace("<!--", "<\\!--").splitlines()]
        last_topic = entry.topic
    return "\n".join(lines).lstrip("\n") + "\n"


def _details(entry: Entry) -> Iterator[tuple[str, str]]:
    single = {"Reason": entry.reason, "Since": entry.since, "Until": entry.until}
    yield from ((label, value) for label, value in single.items() if value)
    yield from (("Replaces", f"{text} [{old_id}]" if old_id else text) for text, old_id in entry.replaces)
    yield from (("Rejected", each) for each in entry.rejected)


def entries_of(facts: Iterable[WrittenFact], as_written: Container[str] = ()) -> list[Entry]:
    """`as_written` has the sentence keys of texts that are known to be whole, whatever labels they hold."""
    entries: list[Entry] = []
    lead: tuple[str, ...] = ()
    previous = None
    for fact in facts:
        text, *labelled = [fact.text] if sentence_key(fact.text) in as_written else _DETAIL.split(fact.text)
        same_section = previous is not None and previous.headings == fact.headings
        if not text.strip():
            # Details that lost their indentation. Those that lost their text belong to an entry that was deleted.
            if entries and previous and same_section and not fact.id and entries[-1].lines[1] == previous.last_line:
                entries[-1] = _with(replace(entries[-1], lines=(entries[-1].lines[0], fact.last_line)), labelled)
        elif not fact.is_item and not fact.id and not labelled and text.endswith((":", "：")):
            lead = (text[:-1],)
        else:
            lead = lead if fact.is_item and same_section else ()
            entry = Entry(_ESCAPED.sub(r"\1", text.strip()), fact.section or DEFAULT_TOPIC, fact.id)
            above = (*(each.strip("*_: ") for each in fact.headings), *lead)
            entries.append(_with(replace(entry, above=above, lines=(fact.line, fact.last_line)), labelled))
        previous = fact
    return entries


def _with(entry: Entry, labelled: Sequence[str]) -> Entry:
    """`labelled` has a label, then what follows it, and so on."""
    for label, rest in zip(labelled[::2], labelled[1::2], strict=True):
        name = _LABELS[label.lower()]
        first, *more = (" ".join(each.split()) for each in _ITEM.split(rest))
        # Items after a filled label are further points of the entry. After a bare one, they are its values.
        if first and more:
            entry = replace(entry, text="\n- ".join((entry.text, *more)))
        for value in [first] if first else filter(None, more):
            entry = _with_detail(entry, name, value)
    return entry


def _with_detail(entry: Entry, name: str, value: str) -> Entry:
    if name == "replaces":
        named = _REPLACED_ID.search(value)
        replaced = (value[: named.start()], named[1].replace("\\", "")) if named else (value, None)
        return replace(entry, replaces=(*entry.replaces, replaced)[:_MOST_LISTED])
    if name == "rejected":
        return replace(entry, rejected=(*entry.rejected, value)[:_MOST_LISTED])
    if name == "reason":
        return replace(entry, reason=f"{entry.reason}; {value}" if entry.reason else value)
    return replace(entry, since=value) if name == "since" else replace(entry, until=value)
