"""The main records, as reads give them. docs/graph.md describes the properties. A task is a `work.tasks.Task`.

The graph stores no nulls, so a property that is unset is missing. Times are microseconds since 1970.
"""

from typing import Any, NotRequired, TypedDict


class RecordRow(TypedDict):
    id: str
    project: str


class EntityRow(RecordRow):
    key: str
    name: str
    # Missing where the entity is known only as the end of a fact.
    kind: NotRequired[str | None]
    aliases: NotRequired[list[str]]


class ExchangeRow(RecordRow):
    kind: str
    at: int
    recorded_at: int
    session: NotRequired[str]
    commit: NotRequired[str]
    source: NotRequired[str]


class _Said(RecordRow):
    text: str
    role: str
    tier: str


class _Origin(TypedDict, total=False):
    tags: list[str]
    weight: float
    host: str
    session: str
    branch: str
    # Of an observation or an assertion: it was said off the main line.
    unlanded: bool
    source: str
    machine: str
    recorded_by: str
    # Added by the reads of `upkeep/lives.py`: what its weight and decay follow from.
    life: dict[str, Any]


class _ObservationDetails(_Origin, total=False):
    key: str
    author: str
    title: str
    tool: str
    command: str
    files: list[str]
    symbols: list[str]
    removed: list[str]
    rewritten: list[str]
    failed: bool
    extract: bool
    awaits_reading: bool
    expires_at: int
    # The hashes of the passages that a model has read, and what it wrote about the whole.
    extracted: list[str]
    summary_title: str
    summary_gist: str
    summarised_at: int


class ObservationRow(_Said, _ObservationDetails):
    at: int
    position: int
    recorded_at: int
    recorded_to: int


class _StatementDetails(_Origin, total=False):
    subject: str
    subject_key: str
    predicate: str
    object: str
    object_key: str
    value: str
    about: list[str]
    reason: str
    alternatives: list[str]
    confidence: float
    rule: str


class _Stated(_Said, _StatementDetails):
    kind: str
    slot: str
    negated: bool
    exclusive: bool
    trust: int
    said_at: int
    valid_from: int
    valid_to: int


class AssertionRow(_Stated):
    """One statement of a fact."""

    claim: str
    start_stated: bool
    position: int
    recorded_at: int
    key: NotRequired[str]
    span: NotRequired[list[int]]
    # Flat: from, to, from, to.
    gaps: NotRequired[list[int]]
    # The ids of the assertions and endings that it was said in place of, which do not bear on it.
    overrules: NotRequired[list[str]]
    retracted_at: NotRequired[int]
    # The retractions that were undone. Flat: from, to, from, to.
    once_retracted: NotRequired[list[int]]
    # Since when a correction of only its wording or dates speaks for it, in the observation that it was said in.
    mended_at: NotRequired[int]
    # The fact's id, once the assertion that gave it has been forgotten.
    inherited_id: NotRequired[str]


class FactRow(_Stated):
    """One version of a fact. `lead` is the id of the assertion that it starts with."""

    version_id: str
    lead: str
    ordinal: str
    recorded_from: int
    recorded_to: int
    subject_id: NotRequired[str]
    object_id: NotRequired[str]
    # As `schema/branches.py` writes and reads them.
    unlanded_on: NotRequired[list[str]]
    branch_state: NotRequired[str]
    retired_on: NotRequired[list[str]]
    retired_times: NotRequired[list[int]]
    # Added for the brief, by `queries/briefing.py` and `context/merit.py`.
    sayings: NotRequired[list[dict[str, Any]]]
    confirmed: NotRequired[bool]
    merit: NotRequired[int]
    # Added by `links/stale.py`: how its code has moved on, and whether by more than a new name.
    stale: NotRequired[str]
    outdated: NotRequired[bool]
    # Added by `queries/conflicts.py`: the text of a later fact that may have replaced it.
    later_word: NotRequired[str]
    # Added for an excerpt: the names that it took the place of.
    replaced: NotRequired[list[str]]
