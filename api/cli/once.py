"""A lasting shortcoming is said once by ordinary commands. `status` and `doctor` always say it."""

import contextlib
import os
from collections.abc import Iterable

from ...graph.home import Home, replace_private_file

_REDUCED = "Extraction is reduced"
_MARKER = "said-reduced"


def unless_said_before(notices: Iterable[str]) -> list[str]:
    home, notices = Home(), list(notices)
    others = [notice for notice in notices if not notice.startswith(_REDUCED)]
    if others == notices or os.path.exists(home.file(_MARKER)):
        return others
    with contextlib.suppress(OSError):
        replace_private_file(home.file(_MARKER), "")
    return notices
