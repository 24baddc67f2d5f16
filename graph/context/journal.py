"""What hooks told each session, word for word, on this machine only. Hooks import this: keep it light."""

from __future__ import annotations

import json
import os
import time

from ...schema.ids import digest, prefix_of
from ..home import Home, replace_private_file
from ..nesting import ever_nested

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER = "told"
_KEPT_SECONDS = 90 * 86_400


def note_told(home: Home, project: str, session: str, told: dict[str, Any]) -> None:
    """One line appended, which needs no lock. The journal is not worth failing for."""
    entry = {"session": session, "at": time.time_ns() // 1_000}
    try:
        os.makedirs(home.file(_FOLDER, digest(project)), mode=0o700, exist_ok=True)
        with open(home.file(_FOLDER, digest(project), digest(session)), "ab", buffering=0) as file:
            file.write(json.dumps(entry | told).encode() + b"\n")
    except OSError:
        return


def told_to(home: Home, project: str, session: str | None) -> list[dict[str, Any]]:
    """In order. Without a session's key: the session that was told something last."""
    paths = _paths(home, project)
    if session is not None:
        paths = [path for path in (*paths, *_paths(home, None)) if os.path.basename(path) == digest(session)]
    found = [entries for path in dict.fromkeys(paths) if (entries := entries_at(path))]
    if session is None:
        return max(found, key=lambda entries: entries[-1]["at"], default=[])
    return sorted((entry for entries in found for entry in entries), key=lambda entry: entry["at"])


def told_sessions(home: Home, project: str) -> list[str]:
    """The paths of their journals, the one that was told something last first. `entries_at` reads each."""
    return sorted(_paths(home, project), key=_last_told, reverse=True)


def erase_texts(home: Home, project: str) -> None:
    """Any of them may quote what was forgotten in the project. A person's own project is quoted in every other."""
    nested = [path for name in ever_nested(home, project) for path in _files(home.file(_FOLDER, name))]
    for path in (*_paths(home, None if project.startswith("@user") else project), *nested):
        entries = entries_at(path)
        if any(entry["text"] is not None for entry in entries):
            try:
                replace_private_file(path, "".join(json.dumps(_blank(entry)) + "\n" for entry in entries))
                os.utime(path, (entries[-1]["at"] / 1e6,) * 2)
            except OSError:  # Such as a full disk. Forgetting matters more than the journal.
                os.unlink(path)


def remove_old_journals(home: Home) -> None:
    for path in _paths(home, None):
        if os.path.getmtime(path) < time.time() - _KEPT_SECONDS:
            os.unlink(path)


def _blank(entry: dict[str, Any]) -> dict[str, Any]:
    """The ids of its items stay, and so do their scores, which quote nothing."""
    from .told_items import items_of

    ids = [item.id for item in items_of(entry["text"], entry["cause"], (), entry.get("ids", ()))]
    ids = [each for each in ids if prefix_of(each) != "line"]
    reasons = [each for each in entry.get("reasons", ()) if each.partition(" is shown: ")[0] in ids]
    return entry | {"text": None, "file": None, "prompt": None, "ids": ids, "reasons": reasons}


def _last_told(path: str) -> float:
    try:
        return os.path.getmtime(path)
    except FileNotFoundError:  # A hook has just removed it for its age.
        return 0


def _paths(home: Home, project: str | None) -> list[str]:
    return _files(home.file(_FOLDER) if project is None else home.file(_FOLDER, digest(project)))


def _files(top: str) -> list[str]:
    return [os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names]


def entries_at(path: str) -> list[dict[str, Any]]:
    """A line that a full disk cut short is left out."""
    try:
        with open(path, "rb") as file:
            return [json.loads(line) for line in file if line.endswith(b"}\n") and line.count(b'{"session": ') == 1]
    except FileNotFoundError:
        return []
