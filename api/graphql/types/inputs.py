"""What callers write. The fields are those of the drafts."""

from typing import Annotated

import strawberry

from ....schema.bodies import draft_of
from ....schema.drafts import FactDraft, ObservationDraft
from ....schema.errors import BadInput
from ....schema.kinds import FactKind, Role, Tier
from ....schema.model_findings import RESTATED
from ..context import described, required
from ..scalars import DateTime

_KEY = (
    "The caller's own id, unique in the project. Sending it again changes nothing and returns the same id; "
    "with other content it is an error."
)
_WEIGHT = "How much it matters, from 0.1 to 5."
_HOST = "The agent that it came through, such as claude-code."
_UNLANDED = "True if `branch` is not a main line. What it says of the code then retires nothing else until that lands."
_SOURCE = "The file, commit or address that it was read from."


@strawberry.input(description="Something that was said or done.")
class ObservationInput:
    text: str = required("Up to 1 MB. Secrets are masked before it is stored.")
    role: Role = described("Who or what said it. Tool output never becomes a fact.", Role.USER)
    key: str | None = described(_KEY)
    session: str | None = described(
        "Observations of one session form a sequence, by `at` and then by order of sending."
    )
    author: str | None = described("The speaker's name.")
    title: str | None = described("What a document is about.")
    at: DateTime | None = described("When it happened. Default: when it was accepted.")
    host: str | None = described(_HOST)
    branch: str | None = described("The git branch at the time.")
    unlanded: bool | None = described(_UNLANDED)
    source: str | None = described(_SOURCE)
    tier: Tier | None = described("Default: EPISODIC.")
    weight: float | None = described(_WEIGHT)
    tags: list[str] | None = described("Labels, which are searchable.")
    tool: str | None = described("For a tool call: the tool.")
    command: str | None = described("For a tool call: the command that it ran.")
    files: list[str] | None = described("For a tool call: the files that it touched.")
    failed: bool | None = described("For a tool call: whether it failed.")
    extract: bool = described("False keeps the text searchable but draws no facts from it.", True)
    symbols: list[str] | None = described("The functions and types that it added or changed, each as `PATH#NAME`.")
    removed: list[str] | None = described("For a commit: those that it removed.")
    rewritten: list[str] | None = described("For a commit: those, or whole files, that it replaced for the most part.")

    def draft(self) -> ObservationDraft:
        return draft_of(ObservationDraft, vars(self))


@strawberry.input(description="A sentence, a triple, or both.")
class FactInput:
    text: str | None = described("A sentence. Given alone, it is searched for a triple.")
    subject: str | None = described("An entity's name.")
    predicate: str | None = described("Any text. Letter case and word separators do not matter.")
    object: str | None = described(
        "An entity's name. For a plain value such as a port or a timeout, give `value` instead."
    )
    value: str | None = described("A plain value, compared exactly.")
    negated: bool = described("True to say that it does not hold.", False)
    kind: FactKind | None = described("Default: what the text suggests, else FACT.")
    exclusive: bool | None = described(
        "True if the subject has one such object at a time. Default: what the predicate's vocabulary says, else false."
    )
    valid_from: DateTime | None = described("When it became true. Default: when it was said.")
    valid_to: DateTime | None = described("When it stops being true, exclusive.")
    supersedes: strawberry.ID | None = described("A fact that ends where this one starts.")
    key: str | None = described(_KEY)
    reason: str | None = described("Why.")
    alternatives: list[str] | None = described("What was considered and rejected.")
    tags: list[str] | None = described("Labels, which are searchable.")
    subject_kind: str | None = described("The subject's kind, if it has none yet.")
    object_kind: str | None = described("The object's kind, if it has none yet.")
    about: list[str] | None = described("The names of further entities that it affects.")
    evidence: strawberry.ID | None = described("The observation that it came from.")
    restates: strawberry.ID | None = described(
        "In place of `evidence`: the user's turn that this puts into a sentence. It then counts as said there, "
        "and replaces the fact that was extracted from it."
    )
    said_at: DateTime | None = described("When it was said. Default: when it was accepted.")
    confidence: float | None = described("From 0 to 1.")
    rule: str | None = described("The importer or tool that found it. Its text is then taken as it is.")
    tier: Tier | None = described("Default: PROCEDURAL for a lesson, else SEMANTIC.")
    weight: float | None = described(_WEIGHT)
    host: str | None = described(_HOST)
    session: str | None = described("The session in which it was said.")
    branch: str | None = described("The git branch at the time.")
    unlanded: bool | None = described(_UNLANDED)
    source: str | None = described(_SOURCE)

    def draft(self) -> FactDraft:
        if self.restates is None:
            return draft_of(FactDraft, vars(self))
        if self.evidence or self.rule or self.said_at is not None:
            raise BadInput("`restates` cannot be given with `evidence`, `rule` or `saidAt`, which come from its turn.")
        return draft_of(FactDraft, vars(self) | {"evidence": self.restates, "rule": RESTATED})


About = Annotated[str | None, strawberry.argument(description="Only what names this entity, under any of its names.")]
SaidOn = Annotated[
    str | None, strawberry.argument(description="Only what was said on this git branch, even if that was abandoned.")
]
FromSource = Annotated[
    str | None, strawberry.argument(description="Only what has a `source` that starts so, such as docs/adr/ or git:.")
]
