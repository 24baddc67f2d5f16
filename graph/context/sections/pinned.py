"""What somebody pinned, however old it is."""

from ....extractors.summaries.wording import shortened
from ...queries.provenance import outdated
from ...queries.view import View
from ...upkeep.lives import pinned_records
from ..ask import Ask
from ..items import Offer

ORDER = 15

_HEADING = "Pinned"
_MOST_CHARS = 600


def offers(ask: Ask, view: View) -> list[Offer]:
    records = pinned_records(view)
    observation_ids = [record["id"] for record in records if "version_id" not in record]
    stale = outdated(view, observation_ids) if observation_ids else {}
    items = [
        ask.fact_item(_HEADING, record)
        if "version_id" in record
        else ask.observation_item(_HEADING, record, shortened(record["text"], _MOST_CHARS))
        for record in records
        if not stale.get(record["id"])
    ]
    return [Offer(items, 0.3)]
