"""How often the user's agent was run today. The count is kept in the outbox, so a restart does not reset it."""

import threading
from datetime import date

from ..outbox.store import Outbox

_KEY = "agent_runs"
_counting = threading.Lock()


def spend_run(outbox: Outbox, today: date, most: int) -> bool:
    """False, and nothing is counted, if there have been `most` already."""
    with _counting:
        day, _, count = outbox.meta(_KEY, "").partition(" ")
        spent = int(count) if day == today.isoformat() else 0
        if spent < most:
            outbox.set_meta(_KEY, f"{today.isoformat()} {spent + 1}")
        return spent < most
