"""Misspellings of the words that the rules go by. Names are left as they were typed."""

import re
from functools import cache

from ...schema.slips import with_letters_swapped
from ..entities.proper_names import common_words, is_common
from .wording import masked, word_set

_KEY_WORDS = word_set(
    """switched switching migrated migrating migration replaced replacing removed upgraded downgraded updated changed
    converted dropped ditched stopped increased decreased reduced lowered renamed rewrote rewritten requires required
    depends dependency dependencies supports supported instead anymore longer through managed handled deployed
    written formatted timeout version threshold interval retention default maximum minimum length branch bucket
    seconds minutes database package manager framework production staging frontend backend service coverage
    decided because whether probably thinking considering temporarily"""
)
_WORD = re.compile(r"(?<![\w./@-])[a-z]{5,}(?![\w/(-]|\.\w)")
# One slip away from a key word, and meant.
_REAL_WORDS = word_set("loner trough fronted sagging stating prefect")


@cache
def _meant() -> dict[str, str]:
    """A swapped, missing or doubled letter. A changed one too often makes another word."""
    slips = {}
    for word in sorted(_KEY_WORDS):
        for at in range(1, len(word)):
            slips[word[:at] + word[at] + word[at:]] = word
            if at < len(word) - 1:
                slips[word[:at] + word[at + 1] + word[at] + word[at + 2 :]] = word
                slips[word[:at] + word[at + 1 :]] = word
    for word in common_words():  # Subjects are mostly made of these, and a swap makes no other word.
        slips |= dict.fromkeys(with_letters_swapped(word), word)
    return {slip: word for slip, word in slips.items() if slip not in _KEY_WORDS | _REAL_WORDS and not is_common(slip)}


def corrected(words: str) -> str:
    meant = _meant()
    for found in reversed(list(_WORD.finditer(masked(words)))):
        if word := meant.get(found.group()):
            words = words[: found.start()] + word + words[found.end() :]
    return words
