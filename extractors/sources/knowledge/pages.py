"""An ordinary document. Its facts are left to extraction, except where a sentence alone would mislead."""

import re
from itertools import islice

from ....schema.drafts import FactDraft
from ....schema.files import INSTRUCTIONS
from ....schema.kinds import FactKind
from ....schema.limits import STATEMENTS_PER_DOCUMENT
from ..contents import Claim, Contents
from .decision_record import is_log_folder
from .document import Document
from .markdown import Block
from .statements import FORBIDS, Statement, statements

# A changelog tells what once was, and its lines would be taken for what is.
_HISTORIES = ("changelog", "changes", "history", "news", "releases")
_INDEX_NAME = re.compile(r"readme|_?index|toc|log", re.IGNORECASE)
_NAMES_A_RECORD = re.compile(r"\bm?adr[ #_-]?\d|\b(?:adrs?|decisions?)/\d|[(/]\d{3,8}-[\w-]{1,200}+\.\w", re.IGNORECASE)
_NOT_IN_FORCE = re.compile(
    r"^[^\w\n]{0,9}status[^\w\n]{1,9}(?:rejected|declined|withdrawn|proposed|draft|super[sc]eded|deprecated)\b",
    re.IGNORECASE | re.MULTILINE,
)
# Under "How to avoid timeouts" stand things to do.
_A_PURPOSE = re.compile(r"\b(?:to avoid|avoiding) (?!in\b|when\b)\w", re.IGNORECASE)
_LEAD_CHARS = 80


def read_page(document: Document) -> Contents:
    contents = Contents(document.source, document.changed_at)
    blocks = document.markdown.blocks
    if document.path.stem.lower() in _HISTORIES:
        contents.observations = document.observations(extract=False)
    elif is_log_folder(document.path.parent.name) and _INDEX_NAME.fullmatch(document.path.stem):
        # Each record says for itself whether it is in force.
        contents.observations = document.observations(extract=False, tags=("document", "index"))
    else:
        framed = islice(statements(blocks), STATEMENTS_PER_DOCUMENT)
        forbidden = [each for each in framed if _is_forbidden(each)]
        for text in dict.fromkeys(each.text for each in forbidden):
            draft = FactDraft(text, kind=FactKind.RULE, said_at=document.changed_at, rule=INSTRUCTIONS)
            contents.claims.append(Claim(draft, (text,)))
        aside = [block.lines for block in (*(each.block for each in forbidden), *_about_records(blocks))]
        contents.observations = document.observations(extract=True, aside=aside)
    return contents


def _is_forbidden(statement: Statement) -> bool:
    """In a long lead-in, "never" is more likely said of something else than of the list."""
    leads = (part.rpartition(". ")[2] for part in statement.frame)
    return statement.block.kind != "code" and any(
        len(lead) <= _LEAD_CHARS and FORBIDS.search(lead) and not _A_PURPOSE.search(lead) for lead in leads
    )


def _about_records(blocks: list[Block]) -> list[Block]:
    """The entries of a list of decision records, and the sections that say that they are not in force."""
    void = {block.headings for block in blocks if block.headings and _NOT_IN_FORCE.search(block.text)}
    return [
        block
        for block in blocks
        if (block.kind in ("item", "row") and _NAMES_A_RECORD.search(block.text))
        or any(block.headings[:depth] in void for depth in range(1, len(block.headings) + 1))
    ]
