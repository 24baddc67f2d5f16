"""Files of the home that may quote any text, and cannot be searched for a record by its id."""

import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from ....schema.times import OPEN, SECOND
from ...home import Home
from ...outbox.trouble import SET_ASIDE

_DRAFT_FOLDERS = ("briefs", "told", "backups")
_ABANDONED_SECONDS = 10
# What stays of a log's line: all of a routine one, a warning's words before any detail, and where code failed.
_HARMLESS = re.compile(rb"""[\d-]{10} [\d:]{8} (?:INFO .*|[A-Z]+ [^:('"`{\[\r\n]*)|  File ".*", line \d+, in .*""")


def erase_set_aside(home: Home, recorded_at: int = OPEN) -> None:
    """Not for an erasure from before it was set aside: the outbox that replaces it reads all of those again."""
    with suppress(FileNotFoundError):
        if recorded_at > (folder := Path(home.file(SET_ASIDE))).stat().st_mtime * SECOND:
            shutil.rmtree(folder)


def erase_traces(home: Home, recorded_at: int) -> None:
    root = Path(home.path)
    erase_set_aside(home, recorded_at)
    for log in (*root.glob("logs/daemon.log*"), *root.glob("logs/console.log")):
        # In place, because the daemon has it open.
        with suppress(FileNotFoundError), open(log, "rb+") as file:
            kept = [found[0].rstrip() + b"\n" for line in file if (found := _HARMLESS.match(line))]
            file.seek(0)
            file.writelines(kept)
            file.truncate()
    # What a process that was killed had begun to write.
    for draft in (path for folder in _DRAFT_FOLDERS for path in (root / folder).rglob("*.tmp")):
        with suppress(FileNotFoundError):
            if draft.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                draft.unlink()
