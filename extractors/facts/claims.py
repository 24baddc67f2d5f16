"""What a rule makes of a clause, and what it is given to do so."""

from dataclasses import dataclass

from ...schema.drafts import Withdrawal
from ...schema.kinds import FactKind
from .grammar import Shape
from .phrases import Phrases


@dataclass(frozen=True, slots=True)
class Claim:
    rule: str
    kind: FactKind
    confidence: float
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    object_kind: str | None = None
    value: str | None = None
    negated: bool = False
    exclusive: bool = False
    withdraws: tuple[Withdrawal, ...] = ()
    alternatives: tuple[str, ...] = ()
    # For one of several in a clause: the part of the clause that states it.
    text: str | None = None
    # Whether it needs the whole sentence to make sense, as a cause and its effect do.
    whole_sentence: bool = False


@dataclass(frozen=True, slots=True)
class Setting:
    phrases: Phrases
    # The parse, where there is a model and the clause has a main verb.
    shape: Shape | None = None
    # Said on purpose: a short message of the user's, or a short text given to `remember`.
    deliberate: bool = False
    brief: bool = False
    by_agent: bool = False
    sentence: str = ""
    # Whether the sentence names any code or technology, and whether the clause starts with such a name.
    named: bool = False
    opens_with_name: bool = False
    # Whether a reason follows the clause.
    explained: bool = False
    # "Now", "these days": it replaces what held before.
    changed: bool = False
    # "Also", "too": it replaces nothing.
    added: bool = False
    negated: bool = False
