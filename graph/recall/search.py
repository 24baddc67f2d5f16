"""Recall, from a query to hits in three steps: both indexes at once, the graph around the best, the records."""

from collections.abc import Sequence
from dataclasses import replace

from ...extractors.onnx_model import Floats
from ...schema.kinds import Lane
from ...schema.limits import check_count
from ..queries.view import View
from ..store.backend import Backend
from . import ranking
from .asking import AskingPrompts
from .hits import (
    Hit,
    fold_facts_into_their_sources,
    latest_word_first,
    load_hits,
    sink_outdated,
    without_asking_prompts,
    without_duplicates,
)
from .lanes import by_text, by_vector, surroundings
from .meaning import SIDE_THREADS, Meaning
from .query import Query, read_query
from .question import Question
from .scope import Scope
from .weight import apply_weight_and_decay

_DEPTH = 80
_SPREADING = 20
_SEEDS = 3
# Loaded beyond the limit, because folding and sinking free places.
_SPARE_HITS = 6
_RERANKED = 20


def recall(backend: Backend, view: View, question: Question, meaning: Meaning | None = None) -> list[Hit]:
    """A caller that has begun on the `meaning` passes it in."""
    text, limit, wanted, lanes = question.text, question.limit, question.wanted, question.lanes
    check_count("limit", limit)
    if not limit or not any(character.isalnum() for character in text):
        return []
    query, depth = read_query(text, view.authors, question.zone), max(_DEPTH, 3 * limit)
    scope = Scope(view, wanted)
    searches = [(scope, depth)]
    if query.period:
        # What happened then gets its boost only if it is among the candidates.
        then = replace(wanted, since=max(scope.since, query.period[0]), until=min(scope.until, query.period[1]))
        searches.append((Scope(view, then), depth // 3))
    terms = query.terms if Lane.TEXT in lanes else ()
    text_searches = [SIDE_THREADS.submit(by_text, within, terms, most) for within, most in searches]
    vector = (meaning or Meaning(backend.models, query.text)).of(query.text) if Lane.VECTOR in lanes else None
    near_in_meaning = [match for within, most in searches for match in by_vector(within, vector, most)]
    near_in_words = [match for each in text_searches for match in each.result()]
    asking = AskingPrompts(backend.outbox, text) if question.without_asking_prompt else None
    # Before the scores are scaled and spread: such a prompt is the best match by far.
    scores = ranking.fuse(_others(near_in_words, asking), _others(near_in_meaning, asking), depth)
    if Lane.GRAPH in lanes:
        _spread(scope, scores, query)
    ranking.apply_priors(scores, query)
    hits = _best_hits(view, ranking.best_first(scores), query, vector if question.all_cosines else None, limit, asking)
    _rerank(backend, query, hits[:_RERANKED])
    apply_weight_and_decay(backend, view, hits)
    sink_outdated(hits)
    return latest_word_first(sorted(hits, key=lambda hit: -hit.score)[:limit])


def _others(matches: list[ranking.Match], asking: AskingPrompts | None) -> list[ranking.Match]:
    turns = ((each.record, each.role, each.at) for each, _ in matches if each.session is not None and not each.is_fact)
    prompts = asking.among(turns) if asking else set()
    return [match for match in matches if match[0].record not in prompts]


def _spread(scope: Scope, scores: ranking.Ranking, query: Query) -> None:
    best = [each.passage for each in ranking.best_first(scores)]
    near = [each.record for each in best[:_SPREADING] if each.session is not None and not each.is_fact]
    turns, entities = surroundings(scope, near, [each.record for each in best[:_SEEDS]], list(query.names))
    ranking.spread_through_entities(scores, entities, query)
    ranking.spread_along_sessions(scores, turns)


def _best_hits(
    view: View,
    ranked: Sequence[ranking.Scored],
    query: Query,
    vector: Floats | None,
    limit: int,
    asking: AskingPrompts | None,
) -> list[Hit]:
    """At least `limit` if there are that many, of which no two say the same."""
    hits: list[Hit] = []
    for start in range(0, len(ranked), limit + _SPARE_HITS):
        more = load_hits(view, ranked[start : start + limit + _SPARE_HITS], query, vector)
        hits = fold_facts_into_their_sources(without_duplicates(hits + without_asking_prompts(more, asking)))
        if len(hits) >= limit:
            break
    return hits


def _rerank(backend: Backend, query: Query, hits: Sequence[Hit]) -> None:
    """The cross-encoder's scores, scaled to 0..1, are one more part."""
    reranker = backend.models.reranker() if backend.models.settings.reranker and hits else None
    if reranker:
        scores = reranker.scores(query.text, [hit.text for hit in hits])
        for hit, score in zip(hits, scores, strict=True):
            hit.parts["reranker"] = (score - min(scores)) / ((max(scores) - min(scores)) or 1)
