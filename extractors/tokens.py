"""A count of language-model tokens that errs on the high side, for any script and without a vocabulary.

Counts add up: a text counts for as much as its lines and one more for each line break.
"""

import math
import re
from functools import lru_cache

_PIECES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+| +|.", re.DOTALL)
_ENGLISH = re.compile(
    r"\b(?:the|and|of|with|that|this|for|is|are|was|you|not|from|use|uses|when|have|it|be|if|or|but|what|can|now|we)\b",
    re.IGNORECASE,
)
_UNPRONOUNCEABLE = re.compile(r"[^aeiouy]{5}|^[^aeiouy]+$", re.IGNORECASE)
# Vocabularies hold most English words whole, and cut those of other languages into syllables.
_LETTERS_PER_TOKEN_IN_ENGLISH = 6.0
_LETTERS_PER_TOKEN_OTHERWISE = 2.25
_LETTERS_PER_TOKEN_AT_RANDOM = 1.5
_CHARS_PER_ENGLISH_MARKER = 100


def count_tokens(text: str) -> int:
    """Meant to be no less than what a model's own tokenizer makes of the text."""
    return sum(map(_line_tokens, text.split("\n"))) + text.count("\n")


def _line_tokens(line: str) -> int:
    english = len(_ENGLISH.findall(line)) * _CHARS_PER_ENGLISH_MARKER >= len(line)
    rate = _LETTERS_PER_TOKEN_IN_ENGLISH if english else _LETTERS_PER_TOKEN_OTHERWISE
    return sum(_piece_tokens(piece, rate) for piece in _PIECES.findall(line))


@lru_cache(maxsize=20_000)
def _piece_tokens(piece: str, letters_per_token: float) -> int:
    first, length = piece[0], len(piece)
    if first == " ":
        return (length + 2) // 4
    if first in "…—–":
        return 1
    if not first.isascii():
        # No byte-level vocabulary needs more than a token a byte.
        return len(piece.encode("utf-8", "surrogatepass"))
    if not first.isalpha():
        return length
    if piece.isupper() or _UNPRONOUNCEABLE.search(piece):
        letters_per_token = _LETTERS_PER_TOKEN_AT_RANDOM
    return math.ceil(length / letters_per_token)
