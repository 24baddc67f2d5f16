"""When each host's hook last ran, kept as the date of an empty file. Hooks import this: keep it light."""

from __future__ import annotations

import os

from ...graph.home import Home

_FOLDER = "hooks-fired"


def record_firing(home: Home, host: str) -> None:
    path = home.file(_FOLDER, host)
    try:
        os.utime(path)
    except FileNotFoundError:
        home.ensure()
        os.makedirs(home.file(_FOLDER), mode=0o700, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def last_fired(home: Home) -> dict[str, int]:
    """Microseconds since 1970, by the host's name. A host whose hook never ran is absent."""
    try:
        with os.scandir(home.file(_FOLDER)) as files:
            return {file.name: file.stat().st_mtime_ns // 1_000 for file in files}
    except OSError:
        return {}
