"""Where the words of a sentence came from, when a model wrote it about several turns."""

from collections.abc import Mapping
from typing import TypeVar

from ..exchanges.words import subject_terms

Key = TypeVar("Key")


def lenders(written: str, own_turn: str, others: Mapping[Key, str]) -> list[Key]:
    """The few other turns that account for the words which its own turn lacks. Of equals, the first is taken."""
    borrowed = set(subject_terms(written)) - set(subject_terms(own_turn))
    terms = {key: set(subject_terms(text)) for key, text in others.items()}
    found = []
    while terms and borrowed & terms[best := max(terms, key=lambda key: len(borrowed & terms[key]))]:
        borrowed -= terms.pop(best)
        found.append(best)
    return found


def share_in(text: str, written: str) -> float:
    """How many of the telling words of `text` the written sentence has."""
    own = set(subject_terms(text))
    return len(own.intersection(subject_terms(written))) / max(len(own), 1)
