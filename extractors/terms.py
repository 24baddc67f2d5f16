"""Search terms. Lucene and SQLite both index these as they are, because no stock analyzer splits code.

Terms are stored, so a change here needs a migration that indexes again.
"""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any are aren as at be because been before being below between
    both but by can could couldn d did didn do does doesn doing don down during each else few for from further had hadn
    has hasn have haven having he her here hers herself him himself his how i if in into is isn it its itself just ll m
    me might more most must my myself no nor not now of off on once only or other our ours ourselves out over own re s
    same shall she should shouldn so some such t than that the their theirs them themselves then there these they this
    those through to too under until up us ve very was wasn we were weren what when where whether which while who whom
    whose why will with would wouldn you your yours yourself yourselves
    """.split()  # noqa: SIM905
)
_LONGEST_TERM = 80
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
# Vowel signs of Indic scripts are not word characters to `re`.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|({_LETTER}+(?:(?:_+|[-./]){_LETTER}+)*(?:\+\+|#)?)")
_SEPARATOR = re.compile(r"[-./_]+")
_CASE_CHANGE = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACCENT = re.compile("[\u0300-\u036f]")
_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()


def terms(text: str) -> list[str]:
    """Each identifier whole and in its parts, stemmed; pairs of characters for scripts without spaces."""
    found: list[str] = []
    for unspaced, token in _TOKEN.findall(unicodedata.normalize("NFKC", text)):
        if unspaced:
            found.extend(unspaced[index : index + 2] for index in range(max(1, len(unspaced) - 1)))
        else:
            found.extend(_token_terms(token[: _LONGEST_TERM * 4]))
    return found


@lru_cache(maxsize=30_000)
def _token_terms(token: str) -> tuple[str, ...]:
    words: list[str] = []
    pieces = _SEPARATOR.split(token)
    for piece in pieces:
        parts = _CASE_CHANGE.split(piece)
        words.extend([piece, *parts] if len(parts) > 1 else parts)
    with _stemmer_lock:
        stems = [_stemmer.stemWord(word) for word in map(_fold, words) if word not in STOP_WORDS]
    if len(pieces) > 1:
        stems.append(_fold(token))
    return tuple(stem[:_LONGEST_TERM] for stem in stems)


def _fold(word: str) -> str:
    return word.lower() if word.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", word.casefold()))
