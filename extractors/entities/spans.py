"""A name at a place in a text."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...schema.drafts import Mention


@dataclass(frozen=True, slots=True)
class Named:
    start: int
    end: int
    mention: Mention


def without_overlaps(found: Iterable[Named]) -> list[Named]:
    """In text order. The leftmost wins, then the longest, then the one that was found first."""
    kept: list[Named] = []
    for named in sorted(found, key=lambda each: (each.start, -each.end)):
        if not kept or named.start >= kept[-1].end:
            kept.append(named)
    return kept
