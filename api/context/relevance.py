"""Whether hits bear on a prompt. Recall always has a best hit, but a prompt about something else must get nothing."""

from collections.abc import Sequence

from ...graph.recall.hits import Hit


def relevant(query: str, hits: Sequence[Hit]) -> list[Hit]:
    return [hit for hit in hits if (hit.cosine or 0) + hit.coverage >= 0.8]
