"""What a language model, or the calling agent, found in a passage. None of it is trusted until it is checked."""

import re
from dataclasses import dataclass

from . import limits
from .drafts import FactDraft, Findings, FoundFact, Mention
from .errors import BadInput
from .ids import derived_id, digest
from .names import entity_key

BY_AGENT, BY_ENDPOINT = "agent", "llm"
# The agent's sentence for what the user settled in the turn that is its evidence.
RESTATED = "restated"
MODEL_RULES = (BY_AGENT, BY_ENDPOINT, RESTATED)
FACTS_PER_PASSAGE = 20
ENTITIES_PER_PASSAGE = 50
TITLE_CHARS = 120
GIST_CHARS = 1_000


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A stretch of an observation that is handed to a model."""

    observation_id: str
    start: int
    text: str

    @property
    def hash(self) -> str:
        return digest(self.observation_id, str(self.start), self.text)


@dataclass(frozen=True)
class Answer:
    excerpt: Excerpt
    findings: Findings
    title: str | None = None
    gist: str | None = None
    # The other turns that the model had in view, and may have taken words from.
    read_with: tuple[Excerpt, ...] = ()


def event_id_for(excerpt_hash: str) -> str:
    """One answer counts for each passage, however often it is sent."""
    return derived_id("evt", "extraction", excerpt_hash)


def checked_mention(excerpt: Excerpt, mention: Mention) -> Mention:
    limits.check_at_most("The length of an entity's name", len(mention.name), limits.NAME_CHARS)
    limits.check_at_most("The length of an entity's kind", len(mention.kind or ""), limits.NAME_CHARS)
    if not mention.name.strip() or entity_key(mention.name) not in entity_key(excerpt.text):
        raise BadInput(
            f"The entity {mention.name[:80]!r} does not occur in the passage. Give it as it is written there."
        )
    return Mention(mention.name.strip(), (mention.kind or "").strip().lower() or None)


def checked_fact(excerpt: Excerpt, draft: FactDraft, quote: str) -> FoundFact:
    """The quotation ties the fact to the words that forgetting it must erase."""
    found = re.search(r"\s+".join(map(re.escape, quote.split())), excerpt.text) if quote.strip() else None
    if found is None:
        raise BadInput(f"The quote {quote[:80]!r} is not in the passage. Copy the sentence that states the fact.")
    if not (draft.text or "").strip():
        raise BadInput("A fact needs a text that makes sense alone.")
    return FoundFact(draft, (excerpt.start + found.start(), excerpt.start + found.end()))


def check_amounts(findings: Findings, title: str | None, gist: str | None) -> None:
    limits.check_at_most("The number of facts for one passage", len(findings.facts), FACTS_PER_PASSAGE)
    limits.check_at_most("The number of entities for one passage", len(findings.mentions), ENTITIES_PER_PASSAGE)
    limits.check_at_most("The length of the title", len(title or ""), TITLE_CHARS)
    limits.check_at_most("The length of the gist", len(gist or ""), GIST_CHARS)
