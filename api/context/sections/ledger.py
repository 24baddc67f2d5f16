"""The approved facts, which lead every brief."""

from ....graph.queries.view import View
from ....graph.queries.work.standing import ledger_lines
from ...work.lines import ledger_items
from ..ask import Ask
from ..items import Offer

ORDER = 10


def offers(ask: Ask, view: View) -> list[Offer]:
    return [Offer(ledger_items(ask, ledger_lines(view)), 0.75)]
