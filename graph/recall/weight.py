"""Weight and decay reorder close results. They scale a score by so little that a clear answer keeps its place."""

from collections.abc import Sequence

from ...schema.weight import LEAST, MOST
from ..queries.view import View
from ..store.backend import Backend
from ..upkeep.lives import standing_of
from .hits import Hit

# The heaviest memory gains 17% and the lightest loses 21%.
_WEIGHT_POWER = 0.1
# Age says less about an answer than its weight does: the oldest memory loses 3%.
_DECAY_POWER = 0.015


def apply_weight_and_decay(backend: Backend, view: View, hits: Sequence[Hit]) -> None:
    for hit in hits:
        # A passage and the fact that it states share one hit, and feedback may have named either.
        records = [record for record in (hit.observation, hit.fact) if record and "life" in record]
        standings = [standing_of(backend.home, view, record) for record in records]
        weight = 1.0
        for each in standings:
            weight *= each.weight
        hit.scale("weight", min(max(weight, LEAST), MOST) ** _WEIGHT_POWER)
        hit.scale("decay", max(LEAST, *(each.decay for each in standings)) ** _DECAY_POWER if standings else 1)
