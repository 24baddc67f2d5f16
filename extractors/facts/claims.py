"""What a rule makes of a clause, and what it is given to do so."""

from dataclasses import dataclass

from ...schema.drafts import Withdrawal
from ...schema.kinds import FactKind
from .phrases import Phrases


@dataclass(frozen=True, slots=True)
class Claim:
    rule: str
    kind: FactKind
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


@dataclass(frozen=True, slots=True)
class Setting:
    phrases: Phrases
    # The user said it. Anybody else's words give a triple only where they name a known tool.
    deliberate: bool = False
    by_agent: bool = False
    sentence: str = ""
    # "Now", "these days": it replaces what held before.
    changed: bool = False
    # "Also", "too": it replaces nothing.
    added: bool = False
    negated: bool = False
