"""What hooks told each session, word for word, on this machine only. Hooks import this: keep it light."""

from __future__ import annotations

import json
import os
import time

from ...schema.ids import digest
from ..home import Home, replace_private_file
from ..nesting import ever_nested

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FOLDER = "told"
_KEPT_SECONDS = 90 * 86_400


def note_told(home: Home, project: str, session: str, cause: str, about: str | None, tokens: int, text: str) -> None:
    """One line appended, which needs no lock. The journal is not worth failing for."""
    entry = {"session": session, "at": time.time_ns() // 1_000, "cause": cause, "file": about, "tokens": tokens}
    try:
        os.makedirs(home.file(_FOLDER, digest(project)), mode=0o700, exist_ok=True)
        with open(home.file(_FOLDER, digest(project), digest(session)), "ab", buffering=0) as file:
            file.write(json.dumps(entry | {"text": text}).encode() + b"\n")
    except OSError:
        return


def told_to(home: Home, project: str, session: str | None) -> list[dict[str, Any]]:
    """In order. Without a session's key: the session that was told something last."""
    paths = _paths(home, project)
    if session is not None:
        paths = [path for path in (*paths, *_paths(home, None)) if os.path.basename(path) == digest(session)]
    found = [entries for path in dict.fromkeys(paths) if (entries := _entries(path))]
    if session is None:
        return max(found, key=lambda entries: entries[-1]["at"], default=[])
    return sorted((entry for entries in found for entry in entries), key=lambda entry: entry["at"])


def erase_texts(home: Home, project: str) -> None:
    """Any of them may quote what was forgotten in the project. A person's own project is quoted in every other."""
    nested = [path for name in ever_nested(home, project) for path in _files(home.file(_FOLDER, name))]
    for path in (*_paths(home, None if project.startswith("@user") else project), *nested):
        entries = _entries(path)
        if any(entry["text"] is not None for entry in entries):
            blank = (entry | {"text": None, "file": None} for entry in entries)
            try:
                replace_private_file(path, "".join(json.dumps(entry) + "\n" for entry in blank))
            except OSError:  # Such as a full disk. Forgetting matters more than the journal.
                os.unlink(path)


def remove_old_journals(home: Home) -> None:
    for path in _paths(home, None):
        if os.path.getmtime(path) < time.time() - _KEPT_SECONDS:
            os.unlink(path)


def _paths(home: Home, project: str | None) -> list[str]:
    return _files(home.file(_FOLDER) if project is None else home.file(_FOLDER, digest(project)))


def _files(top: str) -> list[str]:
    return [os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names]


def _entries(path: str) -> list[dict[str, Any]]:
    """A line that a full disk cut short is left out."""
    with open(path, "rb") as file:
        return [json.loads(line) for line in file if line.endswith(b"}\n") and line.count(b'{"session": ') == 1]
