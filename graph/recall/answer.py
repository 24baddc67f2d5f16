"""The one entry to recall, for every door."""

from dataclasses import dataclass, replace

from ...schema.errors import GraphUnavailable
from ...schema.kinds import Lane
from ...schema.limits import check_count
from ..queries.view import View, open_view
from ..store.backend import Backend
from ..store.database import Refused
from .asking import AskingPrompts
from .hits import Hit
from .meaning import Meaning
from .offline import offline_view, search
from .question import Question
from .search import recall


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
    view = replace(view, among_equals=question.among_equals, branch=question.branch)
    asking = AskingPrompts(backend.outbox, question.text) if question.without_asking_prompt else None
    return Answer(view, search(backend, view, question.text, question.limit, question.wanted, asking), degraded=True)


def _from_the_graph(backend: Backend, question: Question) -> Answer:
    backend.graph.require_up()
    meaning = Meaning(backend.models, question.text) if Lane.VECTOR in question.lanes else None
    view = open_view(backend.graph, question.project, question.also, question.valid_at, question.known_at)
    view = replace(view, among_equals=question.among_equals, branch=question.branch)
    try:
        return Answer(view, recall(backend, view, question, meaning))
    except Refused:
        if Lane.VECTOR not in question.lanes:
            raise
        # A `reembed` on any machine takes the vector index away for a moment.
        backend.models.store_changed()
        others = [lane for lane in question.lanes if lane != Lane.VECTOR]
        return Answer(view, recall(backend, view, replace(question, lanes=others)))
