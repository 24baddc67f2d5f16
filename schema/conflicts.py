"""When two facts that both hold should be shown to a person. Conflicts follow from facts, and are never stored."""

from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from itertools import pairwise
from typing import Any

from .drafts import PROJECT_SUBJECT, Withdrawal
from .endings import withdraws
from .ids import derived_id
from .kinds import Trust
from .rows import FactRow
from .vocabulary import FILLS_ROLE


class Cause(StrEnum):
    RIVALS = "RIVALS"
    SCOPE = "SCOPE"
    TRUST = "TRUST"


def conflict_id(earlier_id: str, later_id: str) -> str:
    return derived_id("conflict", *sorted((earlier_id, later_id)))


def in_slot(versions: Sequence[FactRow]) -> Iterator[tuple[FactRow, FactRow, Cause]]:
    """Each fact against the last one that outranks it, or else against the one before it."""
    ordered = sorted(versions, key=lambda each: (each["valid_from"], each["said_at"], each["id"]))
    last_by_trust: dict[int, FactRow] = {}
    by_object = {(each.get("object_key"), each["negated"]): each for each in ordered}
    for before, later in pairwise(ordered):
        if not before["negated"]:
            last_by_trust[before["trust"]] = before
        opposite = by_object.get((later.get("object_key"), not later["negated"]))
        protected = [each for trust, each in last_by_trust.items() if _outranks(trust, later["trust"])]
        if opposite is not None and opposite["valid_from"] <= later["valid_from"]:
            yield opposite, later, Cause.TRUST
        elif later["negated"]:
            continue
        elif protected and later["exclusive"]:
            yield max(protected, key=lambda each: each["trust"]), later, Cause.TRUST
        elif later.get("rule") == FILLS_ROLE and not before["negated"] and before["said_at"] != later["said_at"]:
            yield before, later, Cause.RIVALS


def despite(ending: Mapping[str, Any], holding: FactRow) -> Cause | None:
    """Why a fact still holds although its object was withdrawn after it began, if that is in doubt."""
    withdrawal = Withdrawal(ending["object_key"], ending.get("subject"), ending.get("predicate"))
    subject, predicate = holding["subject"], holding["predicate"]
    if holding["object_key"] != withdrawal.object:  # It gives the version of what was dropped.
        return Cause.SCOPE
    if withdraws(withdrawal, subject, predicate):
        return Cause.TRUST if _outranks(holding["trust"], ending["trust"]) else None
    # "We use Redis", then "dropped Redis from the API": it may have had no other use.
    general = holding["subject_key"] == PROJECT_SUBJECT and "(" not in predicate
    anywhere = Withdrawal(withdrawal.object, None, withdrawal.predicate)
    return Cause.SCOPE if general and withdraws(anywhere, subject, predicate) else None


def _outranks(trust: int, other: int) -> bool:
    return trust > other or trust == Trust.APPROVED
