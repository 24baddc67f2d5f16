"""The last exchange of the last conversation: its request and its outcome. What it left open is part of `work`."""

from ....extractors.exchanges.words import subject_terms
from ...queries.stops import last_stop
from ...queries.view import View
from ..ask import Ask
from ..items import Item, Offer

ORDER = 70


def offers(ask: Ask, view: View) -> list[Offer]:
    stop = last_stop(view)
    if not (stop and stop["is_clear"] and stop["asked"]):
        return []
    items = [
        Item("Last session", line["text"], (ask.day(line["at"]), speaker, stop["host"]), line["source"])
        for part, speaker in (("asked", "user"), ("answered", "assistant"))
        if (line := stop[part]) and subject_terms(line["text"])
    ]
    return [Offer(items, 0.2)]
