"""A mneme ledger: approved facts in free Markdown, and one JSON file for each proposal."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import tzinfo
from pathlib import Path

from ....schema.errors import BadInput
from ....schema.limits import DOCUMENT_BYTES
from ....schema.names import sentence_key
from ....schema.times import parse_instant
from ....schema.work.ledger import ProposalStatus
from ..ledger_markdown import written_facts
from ..source import Source
from ..values import text_at

_ROOT_NAMES = (".ledger", ".openclaw")
_TOPIC_FILES = ("architecture.md", "invariants.md", "performance_rules.md", "pitfalls.md")
_NO_REASON = "In the mneme ledger"

# Reports a fault in one file and goes on with the next.
Reading = Callable[[Source], AbstractContextManager[None]]


@dataclass(frozen=True)
class Entry:
    text: str
    topic: str
    status: ProposalStatus
    path: Path
    reason: str = _NO_REASON
    proposed_at: int | None = None
    reviewed_at: int | None = None


def detect(source: Source) -> bool:
    facts = source.path / "facts"
    if not source.is_folder or not facts.is_dir():
        return False
    return source.path.resolve().name in _ROOT_NAMES or any((facts / name).is_file() for name in _TOPIC_FILES[1:])


def read(root: Path, zone: tzinfo | None, reading: Reading) -> Iterator[Entry]:
    """The facts files say what holds. An approved proposal only lends its dates and its reason to its text there."""
    proposals = []
    for source in map(Source, sorted(root.glob("proposals/*.json"))):
        with reading(source):
            proposals.append(_proposal(source, zone))
    approved = [each for each in proposals if each.status == ProposalStatus.APPROVED]
    by_text = {sentence_key(fact.text): each for each in approved for fact in written_facts(each.text)}
    for source in map(Source, sorted(root.glob("facts/*.md"))):
        facts = []
        with reading(source):
            facts = list(written_facts(source.text(DOCUMENT_BYTES)))
        for fact in facts:
            proposal = by_text.get(sentence_key(fact.text))
            # An approved text is appended to its file, where the last heading has nothing to do with it.
            text = f"{fact.section}: {fact.text}" if fact.section and not proposal else fact.text
            entry = Entry(text, source.path.stem, ProposalStatus.APPROVED, source.path)
            yield replace(proposal, text=text, topic=entry.topic, path=entry.path) if proposal else entry
    yield from (each for each in proposals if each.status != ProposalStatus.APPROVED)


def _proposal(source: Source, zone: tzinfo | None) -> Entry:
    record = source.json()
    status = text_at(record, "status").upper()
    if not text_at(record, "content").strip() or status not in tuple(ProposalStatus):
        raise BadInput("It is not a proposal: it needs a `content`, and a `status` of pending, approved or rejected.")
    created, reviewed = (text_at(record, name) for name in ("created", "reviewed"))
    return Entry(
        record["content"].strip(),
        Path(text_at(record, "file")).stem,
        ProposalStatus(status),
        source.path,
        text_at(record, "reason").strip() or _NO_REASON,
        parse_instant(created, zone) if created else None,
        parse_instant(reviewed, zone) if reviewed else None,
    )
