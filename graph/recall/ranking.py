"""The one ranking, as pure arithmetic over what the lanes found. docs/recall.md describes it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...schema.kinds import Lane
from .query import Query


@dataclass(frozen=True)
class Weights:
    text: float = 0.4
    vector: float = 0.6
    turn: float = 0.3
    session: float = 0.2
    length: float = 0.15
    author: float = 0.5
    period: float = 1.0
    entity: float = 1.0
    outdated: float = 0.75


WEIGHTS = Weights()
_FULL_LENGTH_CHARS = 1_000
_LENGTH_FLOOR = -3
# An observation whose title names an entity counts as this many mentions of it.
_TITLE_MENTIONS = 30
_SEED_POWER = 4


class Candidate(NamedTuple):
    """A passage."""

    record: str
    start: int
    end: int
    session: str | None
    author: str | None
    at: int
    role: str

    @property
    def is_fact(self) -> bool:
        return self.record.startswith("fact_")


class EntityLinks(NamedTuple):
    # Whether each seed that mentions the entity is about it.
    seeds: dict[str, bool]
    # The names by which the query mentions it.
    names: list[str]
    degree: int
    records: list[tuple[Candidate, bool]]


@dataclass
class Scored:
    passage: Candidate
    # The score is their sum, by name, so that it can be explained.
    parts: dict[str, float] = field(default_factory=dict)
    lanes: set[Lane] = field(default_factory=set)
    cosine: float | None = None

    @property
    def score(self) -> float:
        return sum(self.parts.values())

    @property
    def own(self) -> float:
        """What its own words earned."""
        return self.parts.get("text", 0) + self.parts.get("vector", 0)

    def add(self, part: str, amount: float) -> None:
        if amount:
            self.parts[part] = self.parts.get(part, 0) + amount


Ranking = dict[str, Scored]


def best_first(ranking: Ranking) -> list[Scored]:
    return sorted(ranking.values(), key=lambda each: (-each.score, -each.passage.at, each.passage.record))


def fuse(
    by_text: Sequence[tuple[Candidate, float, float | None]],
    by_vector: Sequence[tuple[Candidate, float]],
    depth: int,
    weights: Weights = WEIGHTS,
) -> Ranking:
    """Scale each lane to 0..1 and add them. A record scores as its best passage."""
    passages: dict[Candidate, Scored] = {}
    best_text = max((score for _, score, _ in by_text), default=0)
    for passage, score, cosine in by_text:
        share = weights.text if by_vector else 1
        passages[passage] = Scored(passage, {"text": share * score / best_text}, {Lane.TEXT}, cosine)
    for passage, cosine in by_vector:
        scored = passages.setdefault(passage, Scored(passage))
        scored.cosine = cosine
        scored.lanes.add(Lane.VECTOR)
    cosines = [cosine for _, cosine in by_vector]
    if cosines:
        # Where the lane saw everything, its worst match is no measure of "unrelated".
        worst = min(cosines) if len(cosines) >= depth else min(*cosines, 0)
        span = (max(cosines) - worst) or 1
        for scored in passages.values():
            if scored.cosine is not None:
                scored.add("vector", (weights.vector if by_text else 1) * max(scored.cosine - worst, 0) / span)
    return {each.passage.record: each for each in sorted(passages.values(), key=lambda each: each.score)}


def _reach(ranking: Ranking, passage: Candidate, part: str, amount: float) -> None:
    if amount > 0:
        scored = ranking.setdefault(passage.record, Scored(passage))
        scored.add(part, amount)
        scored.lanes.add(Lane.GRAPH)


def spread_along_sessions(
    ranking: Ranking, turns: Mapping[str, Sequence[tuple[Candidate, int]]], weights: Weights = WEIGHTS
) -> None:
    """An answer often stands beside the turn that matches the question, in a session that is about it."""
    best_in_session: dict[str | None, float] = defaultdict(float)
    for record, near in turns.items():
        for passage, distance in near:
            _reach(ranking, passage, "turns", weights.turn * ranking[record].own / distance)
    for scored in ranking.values():
        best_in_session[scored.passage.session] = max(best_in_session[scored.passage.session], scored.own)
    for scored in ranking.values():
        # What has no session is a session of its own, or it would always rank below conversation.
        scored.add(
            "session",
            weights.session
            * (scored.own if scored.passage.session is None else best_in_session[scored.passage.session]),
        )


def spread_through_entities(
    ranking: Ranking, entities: Sequence[EntityLinks], query: Query, weights: Weights = WEIGHTS
) -> None:
    """One step of a walk from the best records, and from the query's own names, to what shares a rare entity with them."""
    seeds = {seed for entity in entities for seed in entity.seeds}
    best = max((ranking[seed].own for seed in seeds), default=0) or 1
    named = _longest_names((name for entity in entities for name in entity.names), query)
    gains: dict[str, tuple[float, Candidate]] = {}
    for entity in entities:
        total = entity.degree + (_TITLE_MENTIONS - 1) * sum(about for _, about in entity.records)
        for passage, about in entity.records:
            pulls = [(ranking[seed].own / best) ** _SEED_POWER for seed in entity.seeds if seed != passage.record]
            pull = max([*pulls, float(any(name in named for name in entity.names))])
            gain = pull * (_TITLE_MENTIONS if about else 1) / (total + _TITLE_MENTIONS / 10)
            gains[passage.record] = max(
                gains.get(passage.record, (0, passage)), (gain, passage), key=lambda each: each[0]
            )
    for gain, passage in gains.values():
        _reach(ranking, passage, "entities", weights.entity * gain)


def _longest_names(found: Iterable[str], query: Query) -> set[str]:
    """ "New York Times" in a query does not also name York."""
    spans = {name: query.names[name] for name in found}
    return {
        name
        for name, (first, last) in spans.items()
        if not any(other != (first, last) and other[0] <= first and last <= other[1] for other in spans.values())
    }


def apply_priors(ranking: Ranking, query: Query, weights: Weights = WEIGHTS) -> None:
    for scored in ranking.values():
        passage = scored.passage
        if not passage.is_fact:
            # "ok, continue" sinks. The floor is added back, so that no score is negative.
            shortness = max(math.log(max(passage.end - passage.start, 1) / _FULL_LENGTH_CHARS), _LENGTH_FLOOR)
            scored.add("length", weights.length * (shortness - _LENGTH_FLOOR))
        else:
            scored.add("length", weights.length * -_LENGTH_FLOOR)
        if passage.author in query.authors:
            scored.add("author", weights.author)
        if query.period and query.period[0] <= passage.at < query.period[1]:
            scored.add("period", weights.period)
