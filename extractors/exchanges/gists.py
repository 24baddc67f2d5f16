"""What an exchange is about, in a few hundred bytes, and which exchanges share a subject."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..onnx_model import Floats
from .words import reads_as_english, subject_terms

_COMMIT_FOOTER = re.compile(r"\n\nCommit [0-9a-f]{7}.*", re.DOTALL)
_WORD_SLOTS = 512
_FEWEST_TERMS = 8
_MOST_LINKS = 2
# A second link must be about as close as the first.
_BEHIND_THE_FIRST = 0.1
# The sum of the two cosines, or that of the words alone. Meaning alone also finds talk in the same manner alike.
_LEAST_BY_BOTH, _LEAST_BY_WORDS = 1.0, 0.27
# All of one project's talk is somewhat alike, so a link must also stand out from the exchange's usual likeness.
_ABOVE_USUAL = 0.25
# An amendment is often short and in other words. Among talk on many subjects, it still stands far out.
_LEAST_IF_IT_STANDS_OUT, _FAR_ABOVE_USUAL = 0.7, 0.5
_ENOUGH_TO_KNOW_THE_USUAL = 10


class Gist(NamedTuple):
    exchange: str
    at: int
    # Vectors with a byte for each number: of its hashed terms, and the mean of its passages'.
    words: bytes
    meaning: bytes | None


def gist_of(exchange: str, at: int, passages: Sequence[tuple[str, Sequence[float] | None]]) -> Gist | None:
    """None if it says too little to have a subject."""
    # Commits to one file are not on one subject for that.
    text = _COMMIT_FOOTER.sub("", "\n".join(text for text, _ in passages))
    counts = Counter(subject_terms(text))
    if len(counts) < _FEWEST_TERMS:
        return None
    words = np.zeros(_WORD_SLOTS, np.float32)
    for term, count in counts.items():
        slot = zlib.crc32(term.encode())
        words[slot % _WORD_SLOTS] += (1 + math.log(count)) * (1 if slot >> 31 else -1)
    # An English model finds any two texts in another language alike.
    vectors = [vector for _, vector in passages if vector] if reads_as_english(text) else []
    return Gist(exchange, at, _packed(words), _packed(np.sum(vectors, axis=0)) if vectors else None)


def same_subjects(changed: Sequence[Gist], others: Sequence[Gist]) -> set[tuple[str, str]]:
    """Pairs of a later and an earlier exchange, of which one has changed."""
    size = next((len(gist.meaning) for gist in changed if gist.meaning), 1)
    words = _unpacked([gist.words for gist in others], _WORD_SLOTS)
    meanings = _unpacked([gist.meaning for gist in others], size)
    has_meaning = meanings.any(axis=1)
    pairs = set()
    for gist in changed:
        is_other = np.array([other.exchange != gist.exchange for other in others], bool)
        by_meaning = is_other & has_meaning & bool(gist.meaning)
        by_words = words @ _unpacked([gist.words], _WORD_SLOTS)[0]
        margins = np.maximum(
            _margins(by_words + meanings @ _unpacked([gist.meaning], size)[0], by_meaning, _LEAST_BY_BOTH),
            _margins(by_words, is_other & ~by_meaning, _LEAST_BY_WORDS),
        )
        for place in np.argsort(-margins)[:_MOST_LINKS]:
            if margins[place] >= max(margins.max() - _BEHIND_THE_FIRST, 0) and (other := others[place]).at != gist.at:
                later, earlier = (gist, other) if gist.at > other.at else (other, gist)
                pairs.add((later.exchange, earlier.exchange))
    return pairs


def _margins(likeness: Floats, comparable: np.ndarray, least: float) -> Floats:
    if comparable.sum() >= _ENOUGH_TO_KNOW_THE_USUAL:
        usual = float(np.median(likeness[comparable]))
        least = min(max(least, usual + _ABOVE_USUAL), max(_LEAST_IF_IT_STANDS_OUT, usual + _FAR_ABOVE_USUAL))
    return np.where(comparable, likeness - least, -1).astype(np.float32)


def _packed(vector: Floats) -> bytes:
    return bytes(np.round(vector / (np.abs(vector).max() or 1) * 127).astype(np.int8).tobytes())


def _unpacked(packed: Sequence[bytes | None], size: int) -> Floats:
    """A row of length 1 for each, or of zeros for one that is missing."""
    joined = b"".join(each if each and len(each) == size else bytes(size) for each in packed)
    rows = np.frombuffer(joined, np.int8).reshape(-1, size).astype(np.float32)
    unit: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1)
    return unit
