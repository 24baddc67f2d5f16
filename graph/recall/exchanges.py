"""Searching exchanges: recall's hits, grouped by the exchange that holds them."""

from datetime import tzinfo

from ...schema.kinds import ExchangeKind, Role
from ...schema.limits import check_count
from ...schema.rows import ExchangeRow
from ..queries.exchanges import ExchangeFilter, exchanges_of
from ..queries.view import View
from ..store.backend import Backend
from .answer import answer
from .hits import Hit
from .question import Question
from .scope import RecallFilter

# Several hits fall into one exchange, and some into none.
_HITS_PER_EXCHANGE = 5
_FEWEST_HITS, _MOST_HITS = 50, 1_000


def search_exchanges(
    backend: Backend, view: View, text: str, wanted: ExchangeFilter, limit: int, zone: tzinfo | None
) -> list[tuple[ExchangeRow, list[Hit]]]:
    """Best first."""
    check_count("limit", limit)
    kinds = wanted.kinds or tuple(ExchangeKind)
    roles = None if ExchangeKind.CONVERSATION in kinds else [Role.DOCUMENT]
    question = Question(
        view.project,
        text,
        view.projects[1:],
        min(max(limit * _HITS_PER_EXCHANGE, _FEWEST_HITS), _MOST_HITS),
        view.valid_at if view.valid_at_given else None,
        view.known_at,
        RecallFilter(wanted.since, wanted.until, session=wanted.session, roles=roles),
        zone=zone,
        branch=view.branch,
    )
    said = [(hit.observation["id"], hit) for hit in answer(backend, question).hits if hit.observation]
    holders = exchanges_of(view, [observation for observation, _ in said])
    found: dict[str, tuple[ExchangeRow, list[Hit]]] = {}
    for observation, hit in said:
        if (exchange := holders.get(observation)) and exchange["kind"] in kinds:
            found.setdefault(exchange["id"], (exchange, []))[1].append(hit)
    return list(found.values())[:limit]
