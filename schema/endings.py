"""Which statements a withdrawal covers. It is stored, so it also covers those that arrive after it."""

import re

from .drafts import Withdrawal
from .names import entity_key, predicate_key
from .slips import with_letters_swapped
from .vocabulary import predicate_parts

# Dropping a tool does not change who knows it, what was thought of it, or what it once replaced.
_NOT_A_USE = re.compile(r"\b(?:own|maintain|prefer|like|dislike|know|replac|supersed|migrat|reject|creat|author|work)")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|y?ing|es|y?ed|y?s|e|y)$")


def withdraws(withdrawal: Withdrawal, subject: str, predicate: str) -> bool:
    """Whether it reaches an affirmed statement of its object that has this subject and predicate."""
    base, qualifiers = predicate_parts(predicate)
    if withdrawal.predicate is None:
        if _NOT_A_USE.search(base):
            return False
    elif predicate_key(withdrawal.predicate) not in (base, predicate_key(predicate)):
        return False
    if withdrawal.subject is None:
        return True
    # "Image resizing" names the scope of "images are resized with".
    action = base.split()[0] if base.partition(" ")[0].endswith("ed") else ""
    stated = _words(f"{subject} {qualifiers} {action}")
    # "payments-v1" is one word as a subject, and two in a predicate's normal form.
    return all(
        not stated.isdisjoint([word, *with_letters_swapped(word)])
        or set(_words(word.replace("-", " "))) <= _words(qualifiers)
        for word in _words(withdrawal.subject)
    )


def _words(phrase: str) -> set[str]:
    return {_ENDING.sub("", word) for word in entity_key(phrase).replace(",", " ").split()}
