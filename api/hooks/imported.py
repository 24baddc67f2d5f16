"""The steps of a session that imports have numbered, so that a hook which sees one again counts on from there.

Otherwise it would give a repeated prompt the key of the first, and it would be dropped. Keep this light.
"""

from __future__ import annotations

import json
import os

from ...graph.home import Home, replace_private_file
from .notes import notes_path


def imported_marks(home: Home, session: str) -> dict[str, list[str]]:
    """For each step's identity, the marks of its repeats. All are digests."""
    try:
        with open(_path(home, session), "rb") as file:
            return dict(json.load(file))
    except (OSError, ValueError):
        return {}


def note_imported(home: Home, session: str, marks: dict[str, list[str]]) -> None:
    """A session may be spread over several files, and one of them may be an older copy."""
    before = imported_marks(home, session)
    if longer := {identity: each for identity, each in marks.items() if len(each) > len(before.get(identity, ()))}:
        home.ensure()
        os.makedirs(os.path.dirname(_path(home, session)), mode=0o700, exist_ok=True)
        replace_private_file(_path(home, session), json.dumps(before | longer, separators=(",", ":")))


def _path(home: Home, session: str) -> str:
    return notes_path(home, session) + ".imported"
