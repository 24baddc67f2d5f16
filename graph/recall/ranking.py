"""The one ranking, as pure arithmetic over what the lanes found. docs/recall.md describes it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...schema.kinds import Lane, Role
from .query import Query


@dataclass(frozen=True)
class Weights:
    # The vector lane gets the rest.
    text: float = 0.45
    neighbour: float = 0.25
    # In place of that, for the turn after one that asks something.
    reply: float = 0.6
    session: float = 0.35
    length: float = 0.15
    author: float = 0.5
    period: float = 1.0
    entity: float = 1.2
    # A turn has its neighbours to vouch for it, and names many things in passing.
    entity_in_conversation: float = 0.4
    # What these keep of their score.
    tool: float = 0.75
    outdated: float = 0.75


WEIGHTS = Weights()
_FULL_LENGTH_CHARS = 1_000
_SHORTEST_CHARS = 50
# A fact is short by design, so it counts as a passage of this length.
_FACT_CHARS = 300
# Outside a conversation brevity is no sign of chatter, so the full length is reached this many times as fast.
_DOCUMENT_PACE = 2
# A lane's last candidate is still far better than the rest of the store, so zero lies this share of its range lower.
_BELOW_THE_LAST = 0.15
_SEED_POWER = 4
_RARITY_POWER = 0.75
# The pull of a mention beside that of a title.
_MENTION = 0.8
# The pull of a name in the query, beside that of the best hit: on a title, and on a mention, which the text lane has
# scored already unless it goes by an alias.
_QUERY_TO_TITLE = 0.7
_QUERY_TO_MENTION = 0.2


class Candidate(NamedTuple):
    """A passage."""

    record: str
    start: int
    end: int
    session: str | None
    author: str | None
    at: int
    role: str
    asks: bool | None = None

    @property
    def is_fact(self) -> bool:
        return self.record.startswith("fact_")


Match = tuple[Candidate, float]


class EntityLinks(NamedTuple):
    # Those of the best records that name it.
    seeds: list[str]
    # The names by which the query mentions it.
    names: list[str]
    degree: int
    records: list[tuple[Candidate, bool]]


@dataclass(slots=True)
class Scored:
    passage: Candidate
    # The score is their sum, by name, so that it can be explained.
    parts: dict[str, float] = field(default_factory=dict)
    lanes: set[Lane] = field(default_factory=set)
    cosine: float | None = None
    # What its own words earned.
    own: float = 0

    @property
    def score(self) -> float:
        return sum(self.parts.values())

    def add(self, part: str, amount: float) -> None:
        if amount:
            self.parts[part] = self.parts.get(part, 0) + amount


Ranking = dict[str, Scored]


def best_first(ranking: Ranking) -> list[Scored]:
    return sorted(ranking.values(), key=lambda each: (-each.score, -each.passage.at, each.passage.record))


def fuse(by_text: Sequence[Match], by_vector: Sequence[Match], depth: int) -> Ranking:
    """Scale each lane to 0..1 and add them. A record scores as its best passage."""
    passages: dict[Candidate, Scored] = {}
    text_share = WEIGHTS.text if by_text and by_vector else float(bool(by_text))
    scale_text = _scale([score for _, score in by_text], depth)
    scale_cosine = _scale([cosine for _, cosine in by_vector], depth)
    for passage, score in by_text:
        earned = text_share * scale_text(score)
        passages[passage] = Scored(passage, {"text": earned}, {Lane.TEXT}, own=earned)
    for passage, cosine in by_vector:
        scored = passages.get(passage) or passages.setdefault(passage, Scored(passage))
        scored.cosine = cosine
        scored.parts["vector"] = (1 - text_share) * scale_cosine(cosine)
        scored.own = scored.score
        scored.lanes.add(Lane.VECTOR)

    def with_length(scored: Scored) -> float:
        return scored.own + WEIGHTS.length * _substance(scored.passage)

    ranking: Ranking = {}
    for scored in passages.values():
        other = ranking.get(scored.passage.record)
        if other is None or with_length(scored) > with_length(other):
            ranking[scored.passage.record] = scored
    return ranking


def _scale(scores: Sequence[float], depth: int) -> Callable[[float], float]:
    """The best is 1, and the lane's last candidate near 0. Where the lane saw everything, its last says nothing."""
    best, floor = max(scores, default=0), min([*scores, 0])
    if len(scores) >= depth and (last := scores[depth - 1]) < best:
        floor = max(floor, last - _BELOW_THE_LAST * (best - last))
    return lambda score: min(max(score - floor, 0) / ((best - floor) or 1), 1)


def _reach(ranking: Ranking, passage: Candidate, part: str, amount: float) -> None:
    if amount > 0:
        scored = ranking.get(passage.record) or ranking.setdefault(passage.record, Scored(passage))
        scored.add(part, amount)
        scored.lanes.add(Lane.GRAPH)


def spread_along_sessions(ranking: Ranking, turns: Mapping[str, Sequence[tuple[Candidate, int]]]) -> None:
    """An answer often stands beside the turn that matches the question, in a session that is about it."""
    best_in_session: dict[str | None, float] = defaultdict(float)
    for record, near in turns.items():
        own, asks = ranking[record].own, ranking[record].passage.asks
        for passage, distance in near:
            weight = WEIGHTS.reply if asks and distance == 1 else WEIGHTS.neighbour / abs(distance)
            _reach(ranking, passage, "turns", weight * own)
    for scored in ranking.values():
        if scored.own > best_in_session[scored.passage.session]:
            best_in_session[scored.passage.session] = scored.own
    for scored in ranking.values():
        # What has no session is a session of its own, or it would always rank below conversation.
        best = scored.own if scored.passage.session is None else best_in_session[scored.passage.session]
        scored.add("session", WEIGHTS.session * best)


def spread_through_entities(ranking: Ranking, entities: Sequence[EntityLinks], query: Query) -> None:
    """One step from the best records, and from the query's own names, to what shares a rare entity with them."""
    named = _longest_names((name for entity in entities for name in entity.names), query)
    in_query = [entity for entity in entities if not named.isdisjoint(entity.names)]
    # Names overlap and come in groups, so a seed pulls on a record once, through the rarest that they share.
    shared: dict[tuple[Candidate, str], float] = defaultdict(float)
    for entity in entities:
        for passage, _, share in _shares(entity) if entity.seeds else ():
            for seed in entity.seeds:
                if seed != passage.record:
                    shared[passage, seed] = max(shared[passage, seed], share)
    # The pulls on a record combine like independent chances, so many weak ones cannot add up past a strong one.
    missed: dict[Candidate, float] = defaultdict(lambda: 1.0)
    pulls = _seed_pulls(ranking, {seed for entity in entities for seed in entity.seeds}, in_query)
    for (passage, seed), share in shared.items():
        missed[passage] *= 1 - pulls[seed] * share
    for entity in in_query:
        for passage, about, share in _shares(entity):
            missed[passage] *= 1 - (_QUERY_TO_TITLE if about else _QUERY_TO_MENTION) * share
    for passage, chance in missed.items():
        weight = WEIGHTS.entity if passage.session is None else WEIGHTS.entity_in_conversation
        _reach(ranking, passage, "entities", weight * (1 - chance))


def _shares(entity: EntityLinks) -> list[tuple[Candidate, bool, float]]:
    """Each of its records, whether that has it as its title, and how much of a pull reaches it."""
    titles = sum(about for _, about in entity.records)
    of_title, of_mention = 1 / max(titles, 1) ** _RARITY_POWER, _MENTION / max(entity.degree - 1, 1) ** _RARITY_POWER
    return [(passage, about, of_title if about else of_mention) for passage, about in entity.records]


def _seed_pulls(ranking: Ranking, seeds: Iterable[str], in_query: Sequence[EntityLinks]) -> dict[str, float]:
    """A query that names two titles matches each only by half, and still means both in full."""
    own = {seed: ranking[seed].own for seed in seeds}
    best = max(own.values(), default=0) or 1
    for entity in in_query:
        for passage, about, share in _shares(entity):
            if about and passage.record in own:
                own[passage.record] += share
    return {seed: min(score / best, 1) ** _SEED_POWER for seed, score in own.items()}


def _longest_names(found: Iterable[str], query: Query) -> set[str]:
    """ "New York Times" in a query does not also name York."""
    spans = {name: query.names[name] for name in found}
    return {
        name
        for name, (first, last) in spans.items()
        if not any(other != (first, last) and other[0] <= first and last <= other[1] for other in spans.values())
    }


def _substance(passage: Candidate) -> float:
    """How many factors of e it is longer than "ok, continue"."""
    if passage.is_fact:
        return math.log(_FACT_CHARS / _SHORTEST_CHARS)
    factors = math.log(max((passage.end - passage.start) / _SHORTEST_CHARS, 1))
    if passage.session is None:
        return min(factors * _DOCUMENT_PACE, math.log(_FULL_LENGTH_CHARS / _SHORTEST_CHARS))
    return factors


def apply_priors(ranking: Ranking, query: Query) -> None:
    for scored in ranking.values():
        passage = scored.passage
        scored.add("length", WEIGHTS.length * _substance(passage))
        if passage.author in query.authors or (query.of_the_user and passage.role == Role.USER):
            scored.add("author", WEIGHTS.author)
        if query.period and query.period[0] <= passage.at < query.period[1]:
            scored.add("period", WEIGHTS.period)
        if passage.role == Role.TOOL:
            scored.add("tool", scored.score * (WEIGHTS.tool - 1))
