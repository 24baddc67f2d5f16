"""Records on their way in: what importers, extractors and the API hand to the write path.

Times are integer microseconds since 1970. The body of an `observe` or `remember` event is a draft's
fields, less those that are unset.
"""

from dataclasses import dataclass, field

from .kinds import FactKind, Role, Tier

# The subject of a statement about the project as a whole, such as "we use pnpm".
PROJECT_SUBJECT = "project"


@dataclass(frozen=True, slots=True)
class ObservationDraft:
    text: str
    role: Role = Role.USER
    key: str | None = None
    session: str | None = None
    author: str | None = None
    title: str | None = None
    at: int | None = None
    host: str | None = None
    branch: str | None = None
    # The file, commit or address that it was read from.
    source: str | None = None
    tier: Tier | None = None
    weight: float | None = None
    tags: tuple[str, ...] = ()
    # What a tool call did.
    tool: str | None = None
    command: str | None = None
    files: tuple[str, ...] = ()
    failed: bool | None = None
    # False keeps the text searchable but draws no facts from it.
    extract: bool = True
    # The functions and types that an edit or a commit added or changed, each as `PATH#NAME`.
    symbols: tuple[str, ...] = ()
    # Those that a commit removed, and those, or whole files, that it replaced for the most part.
    removed: tuple[str, ...] = ()
    rewritten: tuple[str, ...] = ()
    # Its `branch` is not a main line, so what it states about the code waits for that to land.
    unlanded: bool | None = None


@dataclass(frozen=True, slots=True)
class FactDraft:
    text: str | None = None
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    value: str | None = None
    negated: bool = False
    kind: FactKind | None = None
    exclusive: bool | None = None
    valid_from: int | None = None
    valid_to: int | None = None
    supersedes: str | None = None
    key: str | None = None
    reason: str | None = None
    alternatives: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    subject_kind: str | None = None
    object_kind: str | None = None
    # Names of further entities that it affects.
    about: tuple[str, ...] = ()
    # The id of the observation that it came from.
    evidence: str | None = None
    # When it was said. Default: when it was accepted, or when its evidence happened.
    said_at: int | None = None
    confidence: float | None = None
    # The extraction rule or importer that found it.
    rule: str | None = None
    tier: Tier | None = None
    weight: float | None = None
    host: str | None = None
    session: str | None = None
    branch: str | None = None
    source: str | None = None
    unlanded: bool | None = None


@dataclass(frozen=True, slots=True)
class Mention:
    """An entity that a text names. `name` is the canonical spelling where the extractor knows one."""

    name: str
    kind: str | None = None
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Withdrawal:
    """ "We dropped Redis": ends the affirmed statements of `object` that started earlier, whenever they arrive.

    A `subject` narrows it to subjects that contain all its words, and a `predicate` to that predicate.
    """

    object: str
    subject: str | None = None
    predicate: str | None = None


@dataclass(frozen=True, slots=True)
class FoundFact:
    """A fact found in a text. `span` is the sentence it came from, which is erased when the fact is forgotten."""

    draft: FactDraft
    span: tuple[int, int]
    withdraws: tuple[Withdrawal, ...] = ()
    # For text given to `remember`: the entities in it, with their kinds and aliases.
    mentions: tuple[Mention, ...] = ()
    # It is too doubtful to be kept, unless it surely replaces a stored fact.
    must_replace: bool = False


@dataclass(slots=True)
class Findings:
    mentions: list[Mention] = field(default_factory=list)
    facts: list[FoundFact] = field(default_factory=list)
