"""Recall, from a query to hits in three round trips: the indexes, the graph around the best matches, the records."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import tzinfo

from ...schema.discovery import modules_of
from ...schema.kinds import Lane
from ...schema.limits import check_count
from ..backend import Backend
from ..queries.view import View
from . import adjusters, ranking
from .duplicates import without_duplicates
from .hits import Hit, fold_facts_into_their_sources, load_hits, sink_outdated
from .lanes import search_indexes, surroundings
from .query import Query, read_query
from .scope import RecallFilter, Scope

_DEPTH = 60
_SPREADING = 30
_SEEDS = 3
# Loaded beyond the limit, because folding and sinking free places.
_SPARE_HITS = 6
_RERANKED = 20
_ADJUSTERS = modules_of(adjusters)


def recall(
    backend: Backend,
    view: View,
    text: str,
    limit: int = 10,
    wanted: RecallFilter | None = None,
    lanes: Collection[Lane] = tuple(Lane),
    zone: tzinfo | None = None,
) -> list[Hit]:
    check_count("limit", limit)
    if not limit or not any(character.isalnum() for character in text):
        return []
    query = read_query(text, view.authors, zone)
    ranked = ranking.best_first(rank(backend, view, query, wanted or RecallFilter(), lanes, max(_DEPTH, 3 * limit)))
    hits = _best_hits(view, ranked, query, limit)
    _rerank(backend, query, hits[:_RERANKED])
    for adjuster in _ADJUSTERS:
        adjuster.adjust(backend, view, hits)
    sink_outdated(hits)
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def _best_hits(view: View, ranked: Sequence[ranking.Scored], query: Query, limit: int) -> list[Hit]:
    """At least `limit` if there are that many, of which no two say the same."""
    hits: list[Hit] = []
    for start in range(0, len(ranked), limit + _SPARE_HITS):
        more = load_hits(view, ranked[start : start + limit + _SPARE_HITS], query)
        hits = fold_facts_into_their_sources(without_duplicates(hits + more))
        if len(hits) >= limit:
            break
    return hits


def rank(
    backend: Backend, view: View, query: Query, wanted: RecallFilter, lanes: Collection[Lane], depth: int
) -> ranking.Ranking:
    scope = Scope(view, wanted)
    terms = query.terms if Lane.TEXT in lanes else ()
    vector = backend.models.query_vector(query.text) if Lane.VECTOR in lanes else None
    matches = search_indexes(scope, terms, vector, depth)
    by_text, by_vector = matches.by_text, matches.by_vector
    if query.period:
        # What happened then gets its boost only if it is among the candidates.
        then = replace(wanted, since=max(scope.since, query.period[0]), until=min(scope.until, query.period[1]))
        dated = search_indexes(Scope(view, then), terms, vector, depth // 3)
        by_text, by_vector = by_text + dated.by_text, by_vector + dated.by_vector
    scores = ranking.fuse(by_text, by_vector, depth)
    if Lane.GRAPH in lanes:
        best = [each.passage for each in ranking.best_first(scores)]
        near = [each.record for each in best[:_SPREADING] if each.session is not None and not each.is_fact]
        around = surroundings(scope, near, [each.record for each in best[:_SEEDS]], list(query.names))
        ranking.spread_through_entities(scores, around.entities, query)
        ranking.spread_along_sessions(scores, around.turns)
    ranking.apply_priors(scores, query)
    return scores


def _rerank(backend: Backend, query: Query, hits: Sequence[Hit]) -> None:
    """The cross-encoder's scores, scaled to 0..1, are one more part."""
    reranker = backend.models.reranker() if backend.models.settings.reranker and hits else None
    if reranker:
        scores = reranker.scores(query.text, [hit.text for hit in hits])
        for hit, score in zip(hits, scores, strict=True):
            hit.parts["reranker"] = (score - min(scores)) / ((max(scores) - min(scores)) or 1)
