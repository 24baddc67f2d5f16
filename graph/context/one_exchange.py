"""What to quote of one exchange that was asked for by its id."""

from ...extractors.chunk import passage_spans
from ...extractors.exchanges.bearing import prompt_terms
from ...extractors.terms import terms
from ..queries.material import Library
from .telling import Chosen, Selection

_MOST_CHARS_OF_A_TURN = 100_000


def for_exchange(library: Library, exchange_id: str, query: str | None) -> Selection:
    """The passages with most of the query's words lead. Without any, its end does."""
    sources, wanted = library.sources([exchange_id], {}), set(prompt_terms(query or "", gated=False))
    if sources and wanted:
        sources = library.sources([exchange_id], {turn.id: _MOST_CHARS_OF_A_TURN for turn in sources[0].turns})
    found = [
        (turn.id, start, end, count)
        for source in sources
        for turn in source.turns
        for start, end in (passage_spans(turn.text) if wanted else ())
        if (count := len(wanted.intersection(terms(turn.text[start:end]))))
    ]
    most = max((count for *_, count in found), default=1)
    matched = [(turn, start, end, count / most - 1) for turn, start, end, count in found]
    return Selection(chosen=[Chosen(source, 1, matched) for source in sources], rarity=dict.fromkeys(wanted, 1))
