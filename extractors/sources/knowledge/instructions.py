"""Files written for agents: instructions such as CLAUDE.md and AGENTS.md, and the notes in a memory folder."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import tzinfo
from pathlib import PurePosixPath

from ....schema.drafts import FactDraft
from ....schema.errors import BadInput
from ....schema.kinds import FactKind
from ..contents import Claim, Contents, shortened
from ..dates import read_period
from .document import Document
from .markdown import Block, unmarked

_NAMES = re.compile(
    r"(claude|agents?|gemini|qwen|copilot-instructions|memory)(\.local|\.override)?\.md|.*\.(instructions\.md|mdc)"
    r"|\.(cursor|windsurf|cline)rules"
)
_RULE_FOLDERS = re.compile(r"(^|/)(\.(claude|cursor|windsurf|roo)/rules|\.clinerules|\.kiro/steering)/")
_NOTE_KINDS = {
    "user": FactKind.PREFERENCE,
    "feedback": FactKind.LESSON,
    "project": FactKind.FACT,
    "reference": FactKind.FACT,
}
_ORDER = re.compile(
    r"\b(must|should|do not|don't)\b"
    r"|(^|[.:;] )(always|never|no|only|use|run|prefer|avoid|keep|write|make sure|ensure|follow)\b",
    re.IGNORECASE,
)
_RULE_HEADING = re.compile(
    r"\b(rules?|conventions?|guidelines?|style|polic(y|ies)|standards?|etiquette|constraints?)\b", re.IGNORECASE
)
_ABOUT_ITSELF = re.compile(r"this (file|document|guide)\b", re.IGNORECASE)
# An entry of an index, an import of another file, or a box to tick.
_POINTER = re.compile(r"\[[^\]]+\]\([^)]+\.md\)\s*($|[—–:-])|@\S+$|\[[ xX]\] ")
_LEADING_DATE = re.compile(r"\W*(\d{4}-\d\d-\d\d)\b")
_STATEMENT_CHARS = 1_200
_SELF_CONTAINED_WORDS = 10
_LEAD_IN_CHARS = 120


def is_instruction_file(path: PurePosixPath) -> bool:
    return bool(_NAMES.fullmatch(path.name.lower()) or _RULE_FOLDERS.search(str(path)))


def is_memory_note(document: Document) -> bool:
    front = document.markdown
    return front.field("type") in _NOTE_KINDS and bool(front.field("name") and front.field("description"))


def read_instructions(document: Document) -> Contents:
    """Each item and paragraph was put there to be remembered, so each is a fact."""
    claims = {}
    for text, block in _statements(document.markdown.blocks):
        is_rule = _ORDER.search(text) or any(map(_RULE_HEADING.search, block.headings[-1:]))
        draft = FactDraft(
            text, kind=FactKind.RULE if is_rule else None, said_at=document.changed_at, rule="instructions"
        )
        claims[text] = Claim(draft, (text,))
    observations = document.observations(extract=False, tag="instructions")
    return Contents(document.source, document.changed_at, observations, list(claims.values()))


def read_memory_note(document: Document, zone: tzinfo | None) -> Contents:
    """A note is one memory: its description is the fact, and its body the evidence."""
    front = document.markdown
    paragraphs = [unmarked(block.text) for block in front.blocks if block.kind == "paragraph"]
    text = shortened(unmarked(front.field("description") or ""), _STATEMENT_CHARS)
    is_decision = any(re.match(r"decision\b", paragraph, re.IGNORECASE) for paragraph in paragraphs[:1])
    reason = next((each.removeprefix("Why:").strip() for each in paragraphs if each.startswith("Why:")), "")
    draft = FactDraft(
        text,
        kind=FactKind.DECISION if is_decision else _NOTE_KINDS[front.field("type") or ""],
        reason=shortened(reason, _STATEMENT_CHARS) or None,
        said_at=_leading_date(text, zone) or document.changed_at,
        rule="memory note",
    )
    observations = [
        replace(part, title=front.field("name")) for part in document.observations(extract=False, tag="memory")
    ]
    return Contents(document.source, document.changed_at, observations, [Claim(draft, (text, draft.kind, reason))])


def _leading_date(text: str, zone: tzinfo | None) -> int | None:
    found = _LEADING_DATE.match(text)
    try:
        return read_period(found[1], zone).start if found else None
    except BadInput:
        return None


def _statements(blocks: list[Block]) -> Iterator[tuple[str, Block]]:
    """Each statement with as much of its surroundings as it needs to make sense alone."""
    lead_in = ""
    columns: list[str] = []
    for block in blocks:
        text = unmarked(re.sub(r"(?<![.:;!?*])\n\n", "; ", block.text))
        if block.kind != "row":
            columns = []
        elif not columns:
            columns = text.split(" | ")
            continue
        else:
            text = "; ".join(f"{name}: {cell}" for name, cell in zip(columns, text.split(" | "), strict=False) if cell)
        if block.kind == "paragraph" and text.endswith(":"):
            lead_in = text if len(text) <= _LEAD_IN_CHARS else ""
            if lead_in:
                continue
        elif block.kind in ("heading", "paragraph"):
            lead_in = ""
        if block.kind == "heading" or _POINTER.match(block.text) or _ABOUT_ITSELF.match(text):
            continue
        if block.kind == "code":
            if "\n" in block.text or not (lead_in or block.headings):
                continue
            text = f"`{text}`"
        if lead_in:
            text = f"{lead_in} {text}"
        elif len(block.headings) > 1 and len(text.split()) < _SELF_CONTAINED_WORDS:
            text = f"{block.headings[-1].rstrip(':')}: {text}"
        if re.search(r"\w", text):
            yield shortened(text, _STATEMENT_CHARS), block
