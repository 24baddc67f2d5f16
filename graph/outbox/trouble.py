"""What keeps writes from being stored, or has lost some, in words for `status`, `doctor` and the agent.

It is read from files, so it is known with the daemon down. Hooks import this, so it stays light.
"""

from __future__ import annotations

import os
import sys
import time

from ..home import Home
from .damage import is_marked_damaged

LEAST_FREE_BYTES = 100_000_000
SALVAGE_NOTE = "outbox-salvaged"
SET_ASIDE = "damaged"
# Empty files, for which even a full disk has room. Their dates are what they say.
_FIRST_LOSS, _LAST_LOSS = "writes-lost-from", "writes-lost-until"
_REMEDY = "`everwhen import` brings back what transcripts hold, and `everwhen sync dismiss` ends this notice."


def obstacles(home: Home) -> dict[str, str]:
    """What stands in the way now, by its kind."""
    found = {}
    if (free := free_bytes(home)) < LEAST_FREE_BYTES:
        found["disk"] = (
            f"The disk under {home.path} is full or nearly so ({free // 1_000_000} MB free), and new memories may not "
            "be stored. Free some space, then run `everwhen doctor --fix`."
        )
    if is_marked_damaged(home.outbox_path):
        found["damage"] = damage_notice(home)
    return found


def damage_notice(home: Home) -> str:
    return (
        f"The outbox {home.outbox_path} is damaged. What hooks capture waits beside it. "
        "`everwhen doctor --fix` sets it aside and saves what it can."
    )


def losses(home: Home) -> dict[str, str]:
    """What has happened, until it is dismissed. The key differs for each occasion."""
    found = {}
    if first := _changed_at(home.file(_FIRST_LOSS)):
        span = f"from {_minute(first)} until {_minute(_changed_at(home.file(_LAST_LOSS)) or first)}"
        found[f"lost {first}"] = (
            f"Some of what agents said and did {span} was not stored, as the disk or the outbox had no room or could "
            f"not be written. {_REMEDY}"
        )
    try:
        with open(home.file(SALVAGE_NOTE), encoding="utf-8") as note:
            found[f"salvaged {os.fstat(note.fileno()).st_mtime}"] = f"{note.read()} {_REMEDY}"
    except OSError:
        pass
    return found


def troubles(home: Home) -> dict[str, str]:
    return obstacles(home) | losses(home)


def note_loss(home: Home) -> None:
    try:
        for name in (_FIRST_LOSS, _LAST_LOSS):
            os.close(os.open(home.file(name), os.O_CREAT | os.O_WRONLY, 0o600))
        os.utime(home.file(_LAST_LOSS))
    except OSError:  # The hook still tells the agent.
        return


def dismiss_losses(home: Home) -> None:
    for name in (_FIRST_LOSS, _LAST_LOSS, SALVAGE_NOTE):
        if os.path.exists(home.file(name)):
            os.unlink(home.file(name))


def free_bytes(home: Home) -> int:
    folder = home.path
    while not os.path.exists(folder):
        folder = os.path.dirname(folder)
    if sys.platform == "win32":  # `shutil.disk_usage` does the same, and is slow to import.
        import nt

        return int(nt._getdiskusage(folder)[1])
    found = os.statvfs(folder)
    return found.f_bavail * found.f_frsize


def _changed_at(path: str) -> float | None:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return None


def _minute(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
