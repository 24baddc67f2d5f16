"""Which projects lie around each on this machine, as a repository lies around its submodule.

Every change is kept with its time, so that a question about the past reads what it read then. Hooks import this.
"""

from __future__ import annotations

import json
import os
import time

from ..schema.ids import digest
from .home import Home, replace_private_file

_FOLDER = "nesting"


def note_around(home: Home, project: str, around: list[str]) -> None:
    """The nearest first."""
    if tuple(around) != projects_around(home, project):
        home.ensure()
        os.makedirs(home.file(_FOLDER), 0o700, exist_ok=True)
        changes = [*_changes(home, project), (time.time_ns() // 1_000, around)]
        replace_private_file(home.file(_FOLDER, digest(project)), json.dumps(changes))


def projects_around(home: Home, project: str, known_at: int | None = None) -> tuple[str, ...]:
    known = [around for since, around in _changes(home, project) if known_at is None or since <= known_at]
    return tuple(known[-1]) if known else ()


def ever_nested(home: Home, project: str) -> list[str]:
    """The digests of the projects that may have quoted this one."""
    folder = home.file(_FOLDER)
    names = [name for name in os.listdir(folder) if "." not in name] if os.path.isdir(folder) else []
    return [name for name in names if any(project in around for _, around in _read(os.path.join(folder, name)))]


def _changes(home: Home, project: str) -> list[tuple[int, list[str]]]:
    return _read(home.file(_FOLDER, digest(project)))


def _read(path: str) -> list[tuple[int, list[str]]]:
    try:
        with open(path, "rb") as file:
            return [(since, around) for since, around in json.load(file)]
    except (OSError, ValueError, TypeError):
        return []
