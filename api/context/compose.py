"""The one entry to `context`, for every door."""

from dataclasses import dataclass

from ...extractors.tokens import count_tokens
from ...schema.errors import BadInput, GraphUnavailable
from .ask import Ask
from .brief import brief_offers, offline_brief_offers
from .items import Offer, choose, text_of
from .search import file_offers, query_offers


@dataclass(frozen=True)
class Composed:
    text: str
    tokens: int
    ids: list[str]
    degraded: bool


def compose(ask: Ask, query: str | None, file: str | None, budget_tokens: int, max_chars: int | None) -> Composed:
    if query is not None and file is not None:
        raise BadInput("Give `query` or `file`, not both.")
    if file is not None:
        offers, degraded = file_offers(ask, file)
    elif query is not None:
        offers, degraded = query_offers(ask, query)
    else:
        offers, degraded = _brief(ask)
    items = choose(offers, budget_tokens, max_chars)
    text = text_of(items)
    return Composed(text, count_tokens(text), [item.id for item in items if item.id], degraded)


def _brief(ask: Ask) -> tuple[list[Offer], bool]:
    try:
        return brief_offers(ask, ask.view()), False
    except GraphUnavailable:
        if ask.valid_at is not None or ask.known_at is not None:
            raise
        return offline_brief_offers(ask), True
