"""What a source that can change holds at present. Importing it again replaces what it held before."""

from dataclasses import dataclass, field

from ...schema.drafts import FactDraft, ObservationDraft

# Bookkeeping, such as a status or a version, must not crowd out what people said.
BOOKKEEPING_WEIGHT = 0.3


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


def shortened(text: str, limit: int) -> str:
    """Cut after a sentence where one ends late enough, and otherwise after a word."""
    if len(text) <= limit:
        return text
    head = text[: limit - 1]
    sentence_end = head.rfind(". ")
    return head[: sentence_end + 1] if sentence_end > limit // 3 else head.rsplit(" ", 1)[0] + "…"
