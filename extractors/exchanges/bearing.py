"""Which exchanges bear on a prompt. A search always has a best hit, but a prompt about something else must get nothing.

So this reads what is absolute: how far the cosine stands above the prompt's usual one in this project, and how many of
the prompt's rare words were said. The weights are a logistic regression's, rounded; docs/context.md has the method.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..terms import terms
from .words import is_everyday, reads_as_english, subject_terms

# Scores are log-odds, scaled and shifted so that this is where an agent is told.
CONVINCING = 0.0

_MOST_TERMS = 32
_EVERYDAY = 0.4
# As if every project had this many more passages, so that a young one's counts are not taken at their word.
_PRIOR_PASSAGES = 20
_USUAL_TERMS = 60
# Of two passages that match alike, the longer one says more.
_SUBSTANCE = 0.035
_LEAST_USUAL_COSINE, _USUAL_RANK = 0.18, 30
_ADDRESS = re.compile(r"\bhttps?://(?:[^\s/]+/)+(?=[^\s/])|(?<![\w.])/(?:Users|home)/(?:[^\s/]+/)+")
_ASKS = re.compile(r"^(?!\W*(?:can|could|would|will) you\b).*[?？]", re.IGNORECASE | re.DOTALL)
_NAME = re.compile(r"(?<=[\w,] )[A-Z][\w+#]+")


# From this size on, a word that a project has never seen counts against a prompt in full.
WELL_READ_PASSAGES = 3_000


class _Weights(NamedTuple):
    base: float
    cosine: float
    usual_cosine: float
    words: float
    length: float
    unseen: float


_WITH_MEANING = _Weights(-10.3, 14, 8.3, 3.1, 1.0, 7.7)
_BY_WORDS_ALONE = _Weights(-8.6, 0, 0, 6.1, 1.1, 9.6)
# For the log-odds that one passage has the answer, beside the others.
_ODDS_BY_COSINE = 6.5
_ODDS_BY_WORDS = 4.5
_ODDS_BY_WORDS_ALONE = 9.0
_COVERED, _SPECIFIC, _QUESTION, _UNKNOWN_NAME, _WELL_READ = 2.7, 9.8, 1.3, 5.0, -1.2


class Match(NamedTuple):
    """A passage that a search found."""

    # The id of its exchange, or of its record if that stands alone.
    source: str
    record: str
    start: int
    end: int
    terms: Sequence[str]
    cosine: float | None = None


class Bearing(NamedTuple):
    source: str
    # The score is their sum.
    parts: dict[str, float]
    # Its passages, each with the log-odds that it has the answer, best first.
    passages: list[tuple[Match, float]]

    @property
    def score(self) -> float:
        return sum(self.parts.values())


class Subject(NamedTuple):
    """A prompt, as one project knows its words."""

    prompt: str
    # How many of the project's passages have each of `prompt_terms`, and how many it has in all.
    counts: Mapping[str, int]
    passages: int

    @property
    def rarity(self) -> dict[str, float]:
        """From 0 for a term that every passage has, to 1 for one that none has."""
        size = self.passages + _PRIOR_PASSAGES
        return {
            term: max(1 - math.log(count + 1) / math.log(size), 0.01) * (_EVERYDAY if is_everyday(term) else 1)
            for term, count in self.counts.items()
        }


def prompt_terms(prompt: str, gated: bool = True) -> list[str]:
    """None for small talk, if `gated`. Of a long prompt the first and last, where its writer's own words are."""
    found = list(dict.fromkeys(subject_terms(without_addresses(prompt))))
    if all(map(is_everyday, found)):
        found = [] if gated else list(dict.fromkeys(terms(prompt)))
    return found if len(found) <= _MOST_TERMS else found[: _MOST_TERMS * 3 // 4] + found[-_MOST_TERMS // 4 :]


def without_addresses(prompt: str) -> str:
    """Links to one site, and paths in one home folder, are all alike but for their ends."""
    return _ADDRESS.sub("", prompt)


def weigh(subject: Subject, matches: Sequence[Match]) -> list[Bearing]:
    """Best first."""
    cosines = sorted((match.cosine for match in matches if match.cosine is not None), reverse=True)
    weights, rarity = _WITH_MEANING if cosines else _BY_WORDS_ALONE, subject.rarity
    place = min(_USUAL_RANK, max(len(cosines) // 3, 4))
    usual = max([_LEAST_USUAL_COSINE, *cosines[place : place + 1]])
    unseen = {term for term, count in subject.counts.items() if not count}
    # In some other languages every noun has a capital.
    names = _NAME.findall(subject.prompt) if reads_as_english(subject.prompt) else []
    against = (
        _WELL_READ
        + weights.unseen * sum(rarity[term] for term in unseen) / sum(rarity.values())
        + _UNKNOWN_NAME * (not unseen.isdisjoint(subject_terms(" ".join(names))))
    )
    shared = {
        "base": weights.base + _QUESTION * bool(_ASKS.search(subject.prompt)),
        "specific": _SPECIFIC * sum(rarity[term] for term in rarity if not is_everyday(term)) / sum(rarity.values()),
        "usual": -weights.usual_cosine * usual,
        "unseen": -against * min(math.log1p(subject.passages) / math.log(WELL_READ_PASSAGES), 1) ** 3,
    }
    by_source: dict[str, list[Match]] = {}
    for match in matches:
        by_source.setdefault(match.source, []).append(match)
    bearings = [_bearing(found, rarity, weights, shared) for found in by_source.values()]
    return sorted(bearings, key=lambda each: (-each.score, each.source))


def _bearing(
    matches: Sequence[Match], rarity: Mapping[str, float], weights: _Weights, shared: dict[str, float]
) -> Bearing:
    total, said = sum(rarity.values()), []
    for match in matches:
        counts = Counter(term for term in match.terms if term in rarity)
        mass = _mass(match, counts, rarity)
        said.append(((match.cosine or 0) + mass / total + _SUBSTANCE * _length(match), mass, counts, match))
    said.sort(key=lambda each: -each[0])
    _, mass, _, best = said[0]
    cosines = sorted((match.cosine or 0 for match in matches), reverse=True)[:3]
    parts = shared | {
        "meaning": weights.cosine * (cosines[0] + sum(cosines) / len(cosines)) / 2,
        "words": weights.words * math.log1p(mass) - weights.length * _length(best),
        "covered": _COVERED * sum(rarity[term] for term in {t for each in said[:4] for t in each[2]}) / total,
    }
    return Bearing(best.source, parts, [(match, _odds(match, mass / total)) for _, mass, _, match in said])


def _odds(match: Match, share: float) -> float:
    return (
        _ODDS_BY_WORDS_ALONE * share
        if match.cosine is None
        else _ODDS_BY_COSINE * match.cosine + _ODDS_BY_WORDS * share
    )


def _mass(match: Match, counts: Mapping[str, int], rarity: Mapping[str, float]) -> float:
    """As in BM25: a term counts for less in a long passage, and for little more when it is repeated."""
    saturation = 0.3 * (1 + len(match.terms) / _USUAL_TERMS)
    return sum(rarity[term] * count / (count + saturation) for term, count in counts.items())


def _length(match: Match) -> float:
    return math.log(max(len(match.terms), 5))
