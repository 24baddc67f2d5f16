"""A count of language-model tokens that errs on the high side, for any script and without a vocabulary.

Counts add up: text joined at line breaks never counts for more than its lines and the breaks.
"""

import re

_PIECES = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+| +|.", re.DOTALL)
_CONSONANT_RUN = re.compile(r"[^aeiouy]{5}|^[^aeiouy]+$", re.IGNORECASE)


def count_tokens(text: str) -> int:
    """At least what the tokenizers of today's models make of the text."""
    return sum(map(_piece_tokens, _PIECES.findall(text)))


def _piece_tokens(piece: str) -> int:
    first, length = piece[0], len(piece)
    if first == " ":
        return (length + 2) // 4
    if not first.isascii():
        # No byte-level vocabulary needs more than a token a byte.
        return len(piece.encode("utf-8", "surrogatepass"))
    if not first.isalpha():
        return length
    if piece.isupper() or _CONSONANT_RUN.search(piece):
        return (2 * length + 2) // 3
    return (length + 2) // 3
