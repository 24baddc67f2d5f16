"""The body of each kind of event. Outboxes store them, so a field is never renamed, dropped or newly required.

The body of `observe` or `remember` is a draft. Unset fields are left out, and times are microseconds since 1970.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, Generic, Literal, NotRequired, Required, TypedDict, TypeVar

from .drafts import FactDraft, ObservationDraft
from .events import Event
from .ids import digest
from .kinds import FactKind, Role, Tier

Draft = TypeVar("Draft", ObservationDraft, FactDraft)
Body = TypeVar("Body")

_ENUMS = {"role": Role, "kind": FactKind, "tier": Tier}
# What makes a second write under the same key "other content". Details of origin may differ between doors.
_CONTENT = (
    *("text", "role", "session", "author", "title", "at"),
    *("subject", "predicate", "object", "value", "negated", "kind"),
    *("exclusive", "valid_from", "valid_to", "supersedes"),
)


def body_of(draft: ObservationDraft | FactDraft) -> dict[str, Any]:
    values = ((field.name, getattr(draft, field.name)) for field in fields(draft))
    return {name: value for name, value in values if value is not None and value != ()}


def draft_of(kind: type[Draft], body: Mapping[str, Any]) -> Draft:
    given: dict[str, Any] = {}
    for field in fields(kind):
        if (value := body.get(field.name)) is not None:
            convert = tuple if isinstance(value, list) else _ENUMS.get(field.name)
            given[field.name] = convert(value) if convert else value
    return kind(**given)


def fingerprint(body: Mapping[str, Any]) -> str:
    """A body that lost a forgotten sentence carries the fingerprint that it had."""
    return body.get("fingerprint") or digest(json.dumps([body.get(name) for name in _CONTENT]))


class EventWith(Event, Generic[Body]):
    """For annotations: an event whose kind is known, and with it the shape of its body."""

    body: Body  # type: ignore[assignment]


Events = Sequence[EventWith[Body]]


class BesideDraft(TypedDict, total=False):
    """What the body of a draft may hold besides its fields."""

    # From before a sentence of it was forgotten.
    fingerprint: str
    trust: int
    # It corrects the version of `supersedes` that starts then.
    corrects: int


class Sent(TypedDict, total=False):
    """What any body may say of its sender: that they had the review token, or that it was the daemon's own upkeep."""

    reviewer: bool
    automatic: bool


class OneRecord(Sent):
    id: str


class Records(Sent):
    ids: list[str]


class EndFact(OneRecord, total=False):
    at: int
    # Somebody waits for the outcome, so an end that would change nothing is refused.
    awaited: bool
    # The branch on which alone it has ended, until that lands.
    branch: str


class KnownAs(Sent):
    names: list[str]


class BranchOutcome(Sent):
    branch: str
    state: str
    # It covers what was said on the branch up to `through`, and counts from `at`.
    through: int
    at: int
    # If it is still open: the name that it goes on under.
    into: NotRequired[str]


class Signal(OneRecord, total=False):
    score: float


class MarkTold(OneRecord, total=False):
    # Without one, the mark is taken away.
    verdict: str


class ResolveConflict(Sent):
    conflict: str
    keep: str
    # The two facts, then the later one's first assertion and its start.
    earlier: str
    later: str
    later_lead: str
    at: int


class OneEntity(Sent):
    name: str


class DescribeEntity(OneEntity, total=False):
    kind: str
    aliases: list[str]


class MergeEntities(OneEntity):
    into: str


class ReplaceRecords(Sent):
    key_prefix: str
    keep: list[str]
    at: int


class Reextract(Sent):
    observations: list[str]


class ModelFindings(Sent):
    observation: str
    hash: str
    # Names with their kinds, and the bodies of fact drafts with their spans.
    entities: list[tuple[str, str | None]]
    facts: list[tuple[dict[str, Any], tuple[int, int]]]
    title: str | None
    gist: str | None
    # The observation and the hash of each other passage that the model had in view.
    read_with: NotRequired[list[tuple[str, str]]]


class Consolidate(OneRecord, total=False):
    """`id` is the run's. Each event carries one of the four lists; the first two pair a copy with its original."""

    known_at: Required[int]
    observations: list[list[str]]
    facts: list[list[str]]
    summaries: list[dict[str, Any]]
    procedures: list[dict[str, Any]]


class MoveProject(Sent):
    into: str
    merge: bool


# A node is a label and properties. A link is its two labels around its type, the two keys, and properties.
Restore = TypedDict(
    "Restore",
    {"checksum": str, "nodes": list[tuple[str, dict[str, Any]]], "links": list[list[Any]], "for": NotRequired[str]},
)


class FinishRestore(Sent, total=False):
    staged: bool


class TaskAction(Sent, total=False):
    action: Required[Literal["add", "update", "claim", "withdraw", "import"]]
    task: Required[str]
    # For `add` and `update`. `work/tasks.py` describes a patch.
    patch: dict[str, Any]
    at: int
    # For `claim`.
    by: str
    lease: int
    renew: bool
    session: str
    # For `withdraw`: the event of a claim whose claimant was told that it failed.
    claim: str
    # For `import`. `work/snapshots.py` reads it.
    snapshot: dict[str, Any]


class FromSession(Sent, total=False):
    session: str
    host: str


class Goal(Sent, total=False):
    title: Required[str]
    max_iterations: Required[int]
    max_failures: Required[int]
    done_when: str
    task: str


class Step(FromSession, total=False):
    goal: Required[str]
    phase: Required[str]
    text: Required[str]
    evidence: list[str]
    action: str
    approach: str
    next: str
    passed: bool
    risky: bool
    # For the phase STATUS.
    status: str
    refused: bool


class Checkpoint(FromSession, total=False):
    cause: Required[str]
    summary: str
    next: str
    questions: list[str]
    files: list[str]
    branch: str
    source: str
    at: int


class Fix(Sent):
    signature: str
    # The ids of observations.
    failure: str
    changes: list[str]
    remark: str | None
    success: str
    at: int


class Propose(FromSession, total=False):
    reason: Required[str]
    text: str
    topic: str
    replaces: str
    source: str
    at: int


class Review(Sent, total=False):
    proposal: Required[str]
    approved: Required[bool]
    text: str
    topic: str
    note: str
    by: str
    at: int
