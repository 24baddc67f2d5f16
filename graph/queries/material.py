"""What there is to tell, and who is told. The graph and the fallback both supply it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from ...extractors.exchanges.bearing import Match
from ...schema.files import PATH_TAG
from ...schema.kinds import FactKind, Trust
from ...schema.model_findings import MODEL_RULES
from ...schema.rows import FactRow

# Beside the kinds of exchange, for an observation that stands alone.
DOCUMENT, NOTE = "DOCUMENT", "NOTE"
# Each search gives this many passages.
DEPTH = 60
# Past this a term is simply common.
MOST_COUNTED = 300
# Of a turn in which nothing matched.
READ_CHARS = 4_000
MOST_NAMING = 20
MOST_TURNS = 300
MOST_PATH_RULES = 2_000
# Extraction gives less to passing remarks. Those are found when asked for.
LEAST_CONFIDENCE = 0.7


def paths_of(fact: FactRow) -> list[str]:
    """The patterns of the paths that it is meant for; none if it holds everywhere."""
    return [tag.removeprefix(PATH_TAG) for tag in fact.get("tags") or () if tag.startswith(PATH_TAG)]


def says_what_holds(fact: FactRow) -> bool:
    """A plain statement or a lesson with no triple is as often the description of the fault in hand."""
    return fact["kind"] not in (FactKind.FACT, FactKind.LESSON) or bool(fact.get("predicate"))


def deserves_a_line(fact: FactRow) -> bool:
    """What an agent concluded, and what may not last, is left to its exchange, which has it in context."""
    if not (fact.get("rule") and fact.get("session")) or fact["rule"] in MODEL_RULES:
        return True
    return says_what_holds(fact) and fact["trust"] != Trust.AGENT and fact.get("confidence", 1) >= LEAST_CONFIDENCE


class Reader(NamedTuple):
    """The agent, and what it has in view."""

    session: str | None = None
    host: str | None = None
    # Its session's turns from this time on. Earlier ones were compacted away.
    since: int = 0
    # The `marks` of what it was told.
    told: Sequence[str] = ()
    # Whether it has had a prompt before this one.
    under_way: bool = False
    # The one that it works in.
    project: str | None = None

    def sees(self, session: str | None, at: int) -> bool:
        return session is not None and session == self.session and at >= self.since


class Retired(NamedTuple):
    """A statement that no longer holds."""

    # None if it was drawn from the whole text.
    span: Sequence[int] | None
    # Its object or value, which an echo of it would name.
    name: str | None


class Said(NamedTuple):
    id: str
    role: str
    author: str | None
    text: str
    at: int
    retired: Sequence[Retired] = ()


class Source(NamedTuple):
    """An exchange, or an observation that stands alone."""

    id: str
    kind: str
    session: str | None
    host: str | None
    # The file or commit that it was read from.
    origin: str | None
    # Without tool calls and compaction summaries. There is at least one.
    turns: Sequence[Said]
    # Those that a commit changed.
    files: Sequence[str] = ()
    reverted: bool = False
    # The later exchanges on its subject, and the facts that replaced its statements.
    later: Sequence[str] = ()
    successors: Sequence[FactRow] = ()
    title: str | None = None
    project: str | None = None
    # What to say of the branches that it was said on, if they have not landed; and whether it may outdate others.
    branch_notes: Sequence[str] = ()
    is_in_force: bool = True

    @property
    def at(self) -> int:
        return self.turns[-1].at

    @property
    def is_unanswered(self) -> bool:
        """Somebody spoke to an agent, and no reply was heard."""
        is_with_an_agent = self.session is not None and self.host is not None
        return is_with_an_agent and all(turn.role == "USER" for turn in self.turns)

    @property
    def shown_id(self) -> str:
        """Turns that are still queued have no exchange yet."""
        return self.turns[0].id if self.id.startswith("queued_") else self.id


class Passage(NamedTuple):
    match: Match
    role: str
    session: str | None
    at: int
    origin: str | None
    # If it is a fact's. With `replaced`: the names that its predecessors gave.
    fact: FactRow | None = None


class Found(NamedTuple):
    passages: Sequence[Passage]
    # How many passages have each term, and how many there are, outside the reader's own session.
    counts: Mapping[str, int]
    size: int


class Library(Protocol):
    def search(self, prompt: str, terms: Sequence[str], reader: Reader, by_meaning: bool) -> Found: ...

    def sources(self, ids: Sequence[str], reach: Mapping[str, int]) -> list[Source]:
        """`reach` says how far to read into the turns in which something matched."""
        ...

    def naming(self, names: Sequence[str]) -> tuple[list[str], list[FactRow]]:
        """The newest sources that touched these files or symbols, and the facts about them."""
        ...

    def path_rules(self) -> list[FactRow]:
        """The rules that hold and are meant for some paths."""
        ...
