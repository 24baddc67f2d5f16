"""The one entry to recall, for every door."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import tzinfo

from ...schema.kinds import Lane
from ..backend import Backend
from ..queries.view import View, open_view
from .hits import Hit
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
    view = open_view(backend.graph, question.project, question.also, question.valid_at, question.known_at)
    return Answer(
        view, recall(backend, view, question.text, question.limit, question.wanted, question.lanes, question.zone)
    )
