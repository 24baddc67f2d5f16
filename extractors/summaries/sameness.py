"""When two texts are the same statement. Only spelling may differ: never a number, name, qualifier or negation."""

import re
import unicodedata

_SHORT_FORMS = {"can't": "cannot", "won't": "will not", "shan't": "shall not", "ain't": "ain't"}
_ENDINGS = {"n't": " not", "'re": " are", "'ve": " have", "'ll": " will"}
_FILLERS = ("the", "please")
# "No, use tabs" is not "no use tabs".
_TURNING_WORDS = ("no", "not", "never", "cannot", "nope")
_PLAIN_WORD = re.compile(r"[^\W\d_]+(?:'[a-z]+)?")
# Inside quotes and code every character counts.
_PIECES = re.compile(r"""`[^`]*`|"[^"]*"|\S+""")


def statement_key(text: str) -> str:
    """Equal for two sentences that differ in spacing, contractions, "the", "please" and final punctuation alone."""
    text = unicodedata.normalize("NFC", text).replace("’", "'").strip()
    if "\n" in text:  # Layout may be meaning, as in code.
        return text
    words = []
    for place, piece in enumerate(_PIECES.findall(text.rstrip(".!") if text.rstrip(".!")[-1:].isalpha() else text)):
        word, comma = piece.removesuffix(","), "," if piece.endswith(",") else ""
        if not _PLAIN_WORD.fullmatch(word):
            words.append(piece)
            continue
        if place == 0 and word[1:].islower():
            word = word.lower()
        word = _written_out(word)
        if word not in _FILLERS:
            words.append(word + (comma if word.rpartition(" ")[2].lower() in _TURNING_WORDS else ""))
    return " ".join(words) or text


def _written_out(word: str) -> str:
    if word in _SHORT_FORMS:
        return _SHORT_FORMS[word]
    return next((word.removesuffix(short) + long for short, long in _ENDINGS.items() if word.endswith(short)), word)
