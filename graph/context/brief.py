"""The brief for a new session: what its sections offer, with the graph or without it."""

from dataclasses import replace

from ...schema.errors import GraphUnavailable
from ...schema.ids import prefix_of
from ..outbox.append import now
from ..queries.view import View
from .ask import OFFLINE_FACTS, Ask
from .items import Offer
from .kept_out import item_id, marks_on_disk, out_of_brief
from .marks import marks_in
from .sections import OFFLINE_SECTIONS, SECTIONS
from .shelf import Shelf


def brief_offers(ask: Ask, view: View) -> list[Offer]:
    offers = [_from(name, offer) for name, section in SECTIONS.items() for offer in section(ask, view)]
    return _without(out_of_brief(marks_in(view)), offers)


def offline_brief_offers(ask: Ask) -> list[Offer]:
    kept = [item for item in Shelf(ask.backend.home).items(ask.project) if item.until is None or item.until > now()]
    try:
        holding = {fact["id"] for fact in ask.offline_facts}
    except GraphUnavailable:  # The fallback cannot be read either.
        return [Offer(kept)]
    if len(holding) < OFFLINE_FACTS:
        kept = [item for item in kept if item.id in holding or prefix_of(item.id or "") != "fact"]
    offers = []
    for name in SECTIONS:
        if name in OFFLINE_SECTIONS:
            offers += [_from(name, offer) for offer in OFFLINE_SECTIONS[name](ask)]
        else:
            offers.append(Offer([item for item in kept if item.section == name]))
    return _without(out_of_brief(marks_on_disk(ask.backend.home, ask.project)), offers)


def _without(ids: set[str], offers: list[Offer]) -> list[Offer]:
    return [replace(each, items=[item for item in each.items if item_id(item.line) not in ids]) for each in offers]


def _from(section: str, offer: Offer) -> Offer:
    return replace(offer, items=[replace(item, section=section) for item in offer.items])
