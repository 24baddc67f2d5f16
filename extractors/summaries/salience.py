"""Which sentences say most about a text, and which words name its subject."""

import math
import re
from collections import Counter
from collections.abc import Iterable

from ..terms import terms

_WORD = re.compile(r"[^\W\d_][\w-]{2,}")
_ENOUGH_TERMS = 4
# Every conversation about code has these.
_COMMONPLACE = frozenset(
    terms(
        """
        actually add already another back branch call case change check clean code commit current done file first fix
        get give go good help instead internal issue keep let like line look make maybe mean need new next ok okay one
        pass path please real right run see set since something start still sure take test thanks thing think try two
        update use want way without work yeah yes
        behavior com full git http https main rather repo review via
        """
    )
)


class Salience:
    """Of a whole that is made of `parts`. A term matters by the number of parts that have it."""

    def __init__(self, parts: Iterable[str]) -> None:
        self._counts: Counter[str] = Counter()
        self._spellings: Counter[str] = Counter()
        for part in parts:
            self._counts.update(telling_terms(part))
            self._spellings.update(set(_WORD.findall(part.lower())))

    def of(self, sentence: str) -> float:
        """Neither a long sentence nor one of a few common words wins by its length."""
        own = telling_terms(sentence)
        return sum(math.log1p(self._counts[term]) for term in own) / math.sqrt(max(len(own), _ENOUGH_TERMS) + 4)

    def topics(self, most: int) -> list[str]:
        """Words as they were written, the commonest first, and one for each stem."""
        words: dict[str, str] = {}
        for word, _ in sorted(self._spellings.items(), key=lambda each: (-each[1], each[0])):
            stems = terms(word)
            if stems and stems[-1] not in _COMMONPLACE:
                words.setdefault(stems[-1], word)
            if len(words) == most:
                break
        return list(words.values())


def telling_terms(text: str) -> frozenset[str]:
    return frozenset(terms(text)) - _COMMONPLACE


def repeats(one: frozenset[str], other: frozenset[str]) -> bool:
    """Whether two sentences, by their terms, say too nearly the same for both to be quoted."""
    return len(one & other) > 0.7 * max(len(one), len(other))
