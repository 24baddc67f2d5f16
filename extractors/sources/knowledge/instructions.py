"""Files written for agents: instructions such as CLAUDE.md and AGENTS.md, and the notes in a memory folder."""

import re
from dataclasses import replace
from datetime import tzinfo
from itertools import islice, takewhile
from pathlib import PurePosixPath

from ....schema.drafts import FactDraft
from ....schema.errors import BadInput
from ....schema.files import FOR_SOME_PATHS, INSTRUCTIONS, PATH_TAG
from ....schema.kinds import FactKind
from ....schema.limits import FACT_CHARS, STATEMENTS_PER_DOCUMENT
from ..contents import Claim, Contents, shortened
from ..dates import read_period
from .decision_outcome import summary
from .document import Document
from .markdown import Block, parse_markdown, unmarked
from .scopes import scope_of
from .statements import FORBIDS, Statement, statements, with_tags_as_labels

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
_LEADING_DATE = re.compile(r"\W*+(\d{4}-\d\d-\d\d)\b")
_REASON_CHARS = 1_200
_SCOPE_CHARS = 5_000


def is_instruction_file(path: PurePosixPath) -> bool:
    return bool(_NAMES.fullmatch(path.name.lower()) or _RULE_FOLDERS.search(str(path)))


def is_memory_note(document: Document) -> bool:
    front = document.markdown
    return front.field("type") in _NOTE_KINDS and bool(front.field("name") and front.field("description"))


def read_instructions(document: Document) -> Contents:
    """Each item and paragraph was put there to be remembered, so each is a fact."""
    contents = Contents(document.source, document.changed_at)
    scope = scope_of(document)
    opening = f"For {', '.join(f'`{each}`' for each in scope)}: " if scope else ""
    labelled = with_tags_as_labels(document.markdown_text)
    found = statements((document.markdown if labelled == document.markdown_text else parse_markdown(labelled)).blocks)
    for text, statement in {each.text: each for each in islice(found, STATEMENTS_PER_DOCUMENT)}.items():
        draft = FactDraft(
            shortened(opening, _SCOPE_CHARS) + text,
            kind=FactKind.RULE if scope or _is_a_rule(statement) else None,
            tags=tuple(PATH_TAG + each for each in scope),
            said_at=document.changed_at,
            rule=INSTRUCTIONS,
        )
        contents.claims.append(Claim(draft, (opening + text,)))
    if next(found, None):
        contents.problem = f"Only its first {STATEMENTS_PER_DOCUMENT:,} statements became facts, which is the limit."
    tags = ("instructions", FOR_SOME_PATHS) if scope else ("instructions",)
    contents.observations = document.observations(extract=False, tags=tags)
    return contents


def _is_a_rule(statement: Statement) -> bool:
    is_under_rules = any(FORBIDS.search(part) for part in statement.frame) or any(
        map(_RULE_HEADING.search, statement.block.headings[-1:])
    )
    return is_under_rules or bool(_ORDER.search(statement.text))


def read_memory_note(document: Document, zone: tzinfo | None) -> Contents:
    """A note is one memory: its description is the fact, and its body the evidence."""
    front = document.markdown
    paragraphs = [unmarked(block.text) for block in front.blocks if block.kind == "paragraph"]
    text = shortened(unmarked(front.field("description") or ""), FACT_CHARS)
    is_decision = any(re.match(r"decision\b", paragraph, re.IGNORECASE) for paragraph in paragraphs[:1])
    reason = next((each.removeprefix("Why:").strip() for each in paragraphs if each.startswith("Why:")), "")
    draft = FactDraft(
        text,
        kind=FactKind.DECISION if is_decision else _NOTE_KINDS[front.field("type") or ""],
        reason=_reason(front.blocks) or None,
        said_at=_leading_date(text, zone) or document.changed_at,
        rule="memory note",
    )
    observations = [
        replace(part, title=front.field("name")) for part in document.observations(extract=False, tags=("memory",))
    ]
    return Contents(document.source, document.changed_at, observations, [Claim(draft, (text, draft.kind, reason))])


def _reason(blocks: list[Block]) -> str:
    """The paragraph that starts with "Why:", and what it leads on to."""
    for index, block in enumerate(blocks):
        if block.kind == "paragraph" and (text := unmarked(block.text)).startswith("Why:"):
            following = takewhile(lambda each: each.kind in ("item", "code", "row"), blocks[index + 1 :])
            own = replace(block, text=text.removeprefix("Why:"))
            return summary([own, *following] if text.endswith(":") else [own], _REASON_CHARS)
    return ""


def _leading_date(text: str, zone: tzinfo | None) -> int | None:
    found = _LEADING_DATE.match(text)
    try:
        return read_period(found[1], zone).start if found else None
    except BadInput:
        return None
