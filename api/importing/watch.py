"""Which files changed since they were last looked at."""

import os
from pathlib import Path


class Changes:
    def __init__(self) -> None:
        self._states: dict[tuple[Path, str], list[tuple[int, int]]] = {}

    def is_new(self, path: Path, asker: str) -> bool:
        """True the first time that `asker` asks about each state of the file or folder."""
        # A SQLite file stands still while its write-ahead log grows.
        state = [_state(str(path)), _state(f"{path}-wal")]
        if path.is_dir():
            state += [_state(str(inner)) for pattern in ("*", "*/*") for inner in sorted(path.glob(pattern))]
        changed = self._states.get((path, asker)) != state
        self._states[path, asker] = state
        return changed

    def forget(self) -> None:
        self._states.clear()


def _state(path: str) -> tuple[int, int]:
    try:
        found = os.stat(path)
    except OSError:
        return 0, 0
    return found.st_mtime_ns, found.st_size
