"""A tally of the tokens that agents were given, for `everwhen stats`. Hooks import this module: keep it light."""

import os
import time

from ...extractors.tokens import count_tokens
from ...schema.ids import digest
from ..home import Home

_FOLDER = "injected"


def _path(home: Home, project: str) -> str:
    return home.file(_FOLDER, digest(project))


def note_injection(home: Home, project: str, text: str) -> None:
    """One short line appended, which needs no lock. A tally is not worth failing for."""
    if text:
        try:
            os.makedirs(home.file(_FOLDER), mode=0o700, exist_ok=True)
            with open(_path(home, project), "ab") as file:
                file.write(b"%d %d\n" % (time.time(), count_tokens(text)))
        except OSError:
            return


def injections(home: Home, project: str) -> list[tuple[int, int]]:
    """The second and the tokens of each."""
    try:
        with open(_path(home, project), "rb") as file:
            lines = [line.split() for line in file]
    except OSError:
        return []
    return [(int(line[0]), int(line[1])) for line in lines if len(line) == 2 and all(map(bytes.isdigit, line))]
