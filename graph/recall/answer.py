"""The one entry to recall, for every door."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import partial

from ...schema.errors import GraphUnavailable
from ...schema.kinds import Lane
from ...schema.limits import check_count
from ..backend import Backend
from ..database import Refused
from ..fallback.search import offline_view, search
from ..queries.view import View, open_view
from .hits import Hit
from .meaning import Meaning
from .scope import RecallFilter
from .search import recall


@dataclass(frozen=True)
class Question:
    """Projects go by their stored names."""

    project: str
    text: str
    also: tuple[str, ...] = ()
    limit: int = 10
    valid_at: int | None = None
    known_at: int | None = None
    wanted: RecallFilter = field(default_factory=RecallFilter)
    lanes: Collection[Lane] = tuple(Lane)
    zone: tzinfo | None = None


@dataclass(frozen=True)
class Answer:
    view: View
    hits: list[Hit]
    degraded: bool = False


def answer(backend: Backend, question: Question) -> Answer:
    """In an outage the fallback answers, unless the question is about another time than now."""
    backend.fallback.wanted.update((question.project, *question.also))
    try:
        return _from_the_graph(backend, question)
    except GraphUnavailable:
        if question.valid_at is not None or question.known_at is not None:
            raise
    check_count("limit", question.limit)
    view = offline_view(backend, question.project, question.also)
    return Answer(view, search(backend, view, question.text, question.limit, question.wanted), degraded=True)


def _from_the_graph(backend: Backend, question: Question) -> Answer:
    backend.graph.require_up()
    meaning = Meaning(backend.models, question.text) if Lane.VECTOR in question.lanes else None
    view = open_view(backend.graph, question.project, question.also, question.valid_at, question.known_at)
    ask = partial(
        recall, backend, view, question.text, question.limit, question.wanted, zone=question.zone, meaning=meaning
    )
    try:
        return Answer(view, ask(question.lanes))
    except Refused:
        if Lane.VECTOR not in question.lanes:
            raise
        # A `reembed` on any machine takes the vector index away for a moment.
        backend.models.store_changed()
        return Answer(view, ask([lane for lane in question.lanes if lane != Lane.VECTOR]))
