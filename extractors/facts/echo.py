"""Whether a sentence only repeats another. This keeps a repeat from being recorded; it never merges or retires."""

import re
from collections.abc import Sequence

from ..terms import terms

_NEGATION = re.compile(r"\b(?:not|no|never|without)\b|n['’]t\b", re.IGNORECASE)
_ACKNOWLEDGING = frozenset(terms("remember noted understood user project repo always know memory according told"))
_LEAST_TERMS = 2


def telling_terms(text: str) -> list[str]:
    return [term for term in terms(text) if term not in _ACKNOWLEDGING]


def repeats(said: str, known: str) -> bool:
    """All its words stand in the known text, in the same order, and it negates just where that does."""
    wanted = telling_terms(said)
    if len(wanted) < _LEAST_TERMS:
        return False
    clauses = re.split(r"[,;.]\s", known)
    return any(
        _in_order(wanted, telling_terms(text)) and len(_NEGATION.findall(said)) == len(_NEGATION.findall(text))
        for text in (known, *clauses)
    )


def _in_order(wanted: Sequence[str], among: Sequence[str]) -> bool:
    remaining = iter(among)
    return all(term in remaining for term in wanted)
