"""The working tier: scratch notes that run out by themselves."""

from dataclasses import replace

from ...schema.drafts import FactDraft
from ...schema.kinds import Tier
from ...schema.times import SECOND
from ..home import Home
from .lives import upkeep_settings


def expiry(home: Home, tier: Tier | None, start: int) -> int | None:
    return start + round(upkeep_settings(home).working_hours * 3_600 * SECOND) if tier == Tier.WORKING else None


def expiring(home: Home, draft: FactDraft, said_at: int) -> FactDraft:
    """A working fact that states no end gets one."""
    if draft.valid_to is not None:
        return draft
    start = said_at if draft.valid_from is None else max(said_at, draft.valid_from)
    return replace(draft, valid_to=expiry(home, draft.tier, start))
