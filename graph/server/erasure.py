"""Whether the private Neo4j's files may still hold forgotten text. It is known from two small files.

One, in the home, says when something was last erased. The other lies in the store's own folder, and says up to which
erasure that store is clean, so the rename that swaps a store in also settles the question.
"""

import time
from dataclasses import dataclass
from pathlib import Path

from ..home import Home, replace_private_file
from .installation import neo4j_folder

# The store is rewritten once nothing has been written for this long, and at the latest this long after a `forget`.
QUIET_SECONDS = 30
LATEST_SECONDS = 300
ERASED, _CLEAN = "erased", "clean-through"


@dataclass(frozen=True)
class Erased:
    # When the first of those erasures that the store is not yet clean of was noted, in seconds since 1970.
    since: int = 0
    # The recorded time of the last.
    through: int = 0


def last_erased(home: Home) -> Erased | None:
    """None in a home that has not kept count yet."""
    numbers = _numbers(Path(home.file(ERASED)))
    return Erased(*numbers) if len(numbers) == 2 else None


def note_erased(home: Home, recorded_at: int) -> None:
    """0 only begins the count."""
    before = last_erased(home) or Erased()
    since = before.since if pending_since(home) else int(time.time())
    through = max(recorded_at, before.through + 1) if recorded_at else 0
    replace_private_file(home.file(ERASED), f"{since} {through}\n")


def pending_since(home: Home) -> int | None:
    erased, data = last_erased(home), neo4j_folder(home) / "data"
    if erased and data.exists() and erased.through > max(_numbers(data / _CLEAN), default=0):
        return erased.since
    return None


def mark_clean(home: Home, staging: Home) -> None:
    """The staged store was copied after the last erasure."""
    through = (last_erased(home) or Erased()).through
    replace_private_file(str(neo4j_folder(staging) / "data" / _CLEAN), f"{through}\n")


def pending_notice(since: int, when: str = "") -> str:
    latest = time.strftime("%H:%M", time.localtime(max(since + LATEST_SECONDS, time.time())))
    when = when or f"The daemon begins to rewrite them by {latest}; `everwhen rebuild` does it now."
    return f"Erasure is pending: no query returns what was forgotten, but it is still in Neo4j's files. {when}"


def _numbers(path: Path) -> list[int]:
    try:
        return [int(word) for word in path.read_bytes().split()]
    except (OSError, ValueError):
        return []
