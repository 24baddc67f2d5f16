"""Observations that consolidation found to be the same take one place in an answer."""

from collections.abc import Sequence

from .hits import Hit


def without_duplicates(hits: Sequence[Hit]) -> list[Hit]:
    """The copies stay in the indexes, so that a filter by session or time still finds the one that it asks for."""
    places: dict[tuple[str, bool], Hit] = {}
    for hit in hits:
        life = (hit.observation or {}).get("life", {})
        place = (life.get("original") or hit.id, hit.outdated)
        # The first scored best, but a copy that someone pinned or rated is the one that they expect.
        if place not in places or (life.get("signals") and not (places[place].observation or {})["life"]["signals"]):
            places[place] = hit
    return list(places.values())
