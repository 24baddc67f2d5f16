"""What the ranking would score on questions that its weights were not chosen on.

The parts of each hit's score are scaled anew. The factors start from text and vectors alone and are chosen on four
fifths of every set's questions, then scored on the other fifth. Only the hits that were fetched can change places.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from statistics import fmean

from .retrieval_sets import Question

_FOLDS = 5
_FACTORS = (0, 0.5, 1, 1.5, 2)
_FITTED = ("turns", "entities", "session", "length", "author", "period", "tool", "text")
_START = tuple(int(part == "text") for part in _FITTED)
_PASSES = 2

Answered = tuple[Question, list[dict]]


def held_out_scores(sets: Mapping[str, Sequence[Answered]]) -> dict[str, dict[str, float]]:
    """For each set, each measure as a percentage."""

    @cache
    def scores(factors: tuple[float, ...]) -> dict[str, list[dict[str, float]]]:
        by_part = dict(zip(_FITTED, factors, strict=True))
        return {name: [_rescored(*each, by_part) for each in answered] for name, answered in sets.items()}

    def on_the_rest(factors: tuple[float, ...], fold: int) -> float:
        return fmean(
            fmean(fmean(score.values()) for number, score in enumerate(each) if number % _FOLDS != fold)
            for each in scores(factors).values()
        )

    held_out = defaultdict(list)
    for fold in range(_FOLDS):
        best = _START
        for place in list(range(len(_FITTED))) * _PASSES:
            tried = [best, *((*best[:place], factor, *best[place + 1 :]) for factor in _FACTORS)]
            best = max(tried, key=lambda factors: on_the_rest(factors, fold))
        for name, each in scores(best).items():
            held_out[name] += each[fold::_FOLDS]
    return {
        name: {measure: 100 * fmean(score[measure] for score in each) for measure in each[0]}
        for name, each in held_out.items()
    }


def _rescored(question: Question, hits: list[dict], factors: Mapping[str, float]) -> dict[str, float]:
    def total(hit: dict) -> float:
        return sum(part["value"] * factors.get(part["name"], 1) for part in hit["parts"])

    return question.score(sorted(hits, key=total, reverse=True)[: question.limit])
