"""The approved facts, which lead every brief."""

from ...queries.view import View
from ...work.queries.standing import ledger_lines
from ..ask import Ask
from ..items import Offer
from ..work_lines import ledger_items

ORDER = 10


def offers(ask: Ask, view: View) -> list[Offer]:
    return [Offer(ledger_items(ask, ledger_lines(view)), 0.75)]
