"""The names that a project's working tree teaches, read again once they are a few minutes old."""

import time
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from ...extractors.entities.project_names import project_names
from ..folders import folder_of
from ..home import Home

_FRESH_SECONDS = 600


def known_names(home: Home, project: str) -> Mapping[str, str]:
    folder = folder_of(home, project)
    return _names_in(folder, int(time.monotonic() // _FRESH_SECONDS)) if folder else {}


@lru_cache(maxsize=16)
def _names_in(folder: str, period: int) -> Mapping[str, str]:
    return project_names(Path(folder))
