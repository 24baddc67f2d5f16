"""Which statements a withdrawal covers. It is stored, so it also covers those that arrive after it."""

from .drafts import Withdrawal
from .names import entity_key, predicate_key


def withdraws(withdrawal: Withdrawal, subject: str, predicate: str) -> bool:
    """Whether it reaches an affirmed statement of its object that has this subject and predicate."""
    if withdrawal.predicate is not None and predicate_key(withdrawal.predicate) != predicate_key(predicate):
        return False
    return withdrawal.subject is None or set(entity_key(withdrawal.subject).split()) <= set(entity_key(subject).split())
