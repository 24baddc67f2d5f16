"""The one entry to `context`, for every door."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ...extractors.tokens import count_tokens
from ...schema.errors import BadInput, GraphUnavailable
from ...schema.settings import Context as ContextSettings
from ..links.stale import with_staleness
from ..queries.conflicts import with_later_words
from ..queries.material import Library, Reader
from ..queries.view import View
from ..recall.offline import copied
from ..settings import load
from .ask import Ask
from .brief import brief_offers, offline_brief_offers
from .explaining import reasons
from .files import for_file
from .items import choose, text_of
from .marks import marks_for
from .prompts import for_prompt
from .ready import HOST_CAP_CHARS, read_brief
from .shelf import Shelf
from .stored import Stored
from .telling import Selection, marks_of, tell
from .unmarked import Unmarked, sparing


@dataclass(frozen=True)
class Composed:
    text: str
    ids: list[str]
    degraded: bool
    marks: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return count_tokens(self.text)


def compose(
    ask: Ask,
    query: str | None,
    file: str | None,
    budget_tokens: int,
    max_chars: int | None = None,
    reader: Reader = Reader(),  # noqa: B008 (it is a tuple)
    symbols: Sequence[str] = (),
) -> Composed:
    if query is not None and file is not None:
        raise BadInput("Give `query` or `file`, not both.")
    if query is None and file is None:
        return _brief(ask, budget_tokens, max_chars)
    marks = marks_for(ask)

    def select(library: Library) -> Selection:
        library = Unmarked(library, marks)
        if query is None:
            return for_file(library, file or "", reader, symbols)
        return for_prompt(library, query, reader, any_language=ask.backend.models.reads_any_language)

    return told_of(ask, *selected(ask, select), sparing(reader, marks), budget_tokens, max_chars, is_whole=file is None)


def told_of(
    ask: Ask,
    selection: Selection,
    degraded: bool,
    reader: Reader,
    budget_tokens: int,
    max_chars: int | None = None,
    *,
    is_whole: bool,
) -> Composed:
    told = tell(selection, reader._replace(project=ask.project), ask.backend.zone, budget_tokens, max_chars)
    return Composed(told.text, told.ids, degraded, marks_of(told, is_whole), list(reasons(selection, told)))


def selected(ask: Ask, select: Callable[[Library], Selection]) -> tuple[Selection, bool]:
    """From the graph or, if that is down and the question is about now, from the fallback; and whether it was."""
    backend = ask.backend
    backend.fallback.wanted.update((ask.project, *ask.also))
    try:
        view = ask.view()
        return _marked(view, select(Stored(backend, view))), False
    except GraphUnavailable:
        if ask.is_of_the_past:
            raise
    with copied(backend, ask.project, ask.also, ask.branch) as library:
        return select(library), True


def _marked(view: View, selection: Selection) -> Selection:
    """With a note on each fact whose code has moved on, or that may have been replaced."""
    chosen = [
        each._replace(source=each.source._replace(successors=with_staleness(view, each.source.successors)))
        for each in selection.chosen
    ]
    return selection._replace(facts=with_later_words(view, with_staleness(view, selection.facts)), chosen=chosen)


def _brief(ask: Ask, budget_tokens: int, max_chars: int | None) -> Composed:
    try:
        offers, degraded = brief_offers(ask, ask.view()), False
    except GraphUnavailable:
        if ask.is_of_the_past:
            raise
        offers, degraded = offline_brief_offers(ask), True
    items = choose(offers, budget_tokens, max_chars)
    ids, offered = [item.id for item in items if item.id], sum(len(offer.items) for offer in offers)
    said = [f"{item.id or 'A line'} is shown under {item.heading!r}." for item in items]
    left = [f"{offered - len(items)} more would repeat these or pass the budget."] if offered > len(items) else []
    return Composed(text_of(items), ids, degraded, ids, [*said, *left])


def start_brief(ask: Ask, shown_name: str) -> str:
    """What the start hook would hand to a new session now."""
    home = ask.backend.home
    shelf = Shelf(home)
    # The one on disk holds the owner's `@user`, which is not for other tokens.
    if ask.also[-1:] == (shelf.own_user_project,) and shelf.holds(ask.project):
        return read_brief(home, shown_name)
    return compose(ask, None, None, load(home, ContextSettings).brief_tokens, HOST_CAP_CHARS).text
