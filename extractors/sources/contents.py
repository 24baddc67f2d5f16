"""What a source that can change holds at present. Importing it again replaces what it held before."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from ...schema.drafts import FactDraft, ObservationDraft

# Bookkeeping, such as a status or a version, must not crowd out what people said.
BOOKKEEPING_WEIGHT = 0.3
_SENTENCE_END = re.compile(
    r"`[^`]*+`|((?<!\b[a-z]\.[a-z])(?<!\b(?:eg|ie|vs|cf))(?<!\betc)(?<!^\d)[.!?][)\"”*]{0,3}+ (?![a-z])|[。！？] ?)"
)


@dataclass(frozen=True, slots=True)
class Claim:
    """A fact that a source states. `identity` is what has to change in the source for it to count as changed."""

    draft: FactDraft
    identity: tuple[object, ...]
    # The source whose first claim this one supersedes. That claim starts earlier.
    replaces: str | None = None
    # The source whose first observation is the evidence. Default: its own.
    evidence: str | None = None


@dataclass(slots=True)
class Contents:
    """Without records, it stands for a source that is gone."""

    source: str
    changed_at: int
    observations: list[ObservationDraft] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    # Where its one observation was laid out anew, the text that identifies it.
    as_written: str | None = None
    # Why something that it states did not become a fact.
    problem: str | None = None

    def identity_of(self, observation: ObservationDraft) -> tuple[object, ...]:
        return self.as_written or observation.text, observation.tags


def sentences(text: str) -> list[str]:
    """Of text that is on one line. A code span or an abbreviation ends none."""
    ends = [found.end() for found in _SENTENCE_END.finditer(text) if found[1]]
    return [each for start, end in pairwise([0, *ends, len(text)]) if (each := text[start:end].strip())]


def shortened(text: str, limit: int) -> str:
    """Cut after a sentence where one ends late enough, and otherwise after a word. `…` shows the cut."""
    if len(text) <= limit:
        return text
    head = text[: limit - 1]
    whole = " ".join(sentences(head)[:-1])
    return f"{whole} …" if limit // 3 < len(whole) < limit - 1 else head.rsplit(" ", 1)[0] + "…"


def elided(text: str, limit: int) -> str:
    """Without its middle, since what governs a list may stand at either end."""
    return text if len(text) <= limit else f"{text[: limit // 2]} … {text[-(limit // 2) :]}"
