"""What one run of a hook leaves behind: notes for the next in its session, and the time it ran. Keep this light."""

from __future__ import annotations

import os
import time

from ...graph.home import Home
from ...graph.outbox.reserve import release_room
from ...schema.ids import digest

_FOLDER = "sessions"
_FIRED = "hooks-fired"
_KEPT_SECONDS = 90 * 86_400


def notes_path(home: Home, session: str) -> str:
    return home.file(_FOLDER, digest(session))


class SessionNotes:
    """Lists of one-line values by name. The file is only appended to, so hooks that run at once need no lock.

    Names are stored as digests. Values are stored as they are, so they must not hold what anyone said.
    """

    def __init__(self, home: Home, session: str) -> None:
        self._home, self._path = home, notes_path(home, session)
        # Whether some note could not be written, as on a full disk, and so lasts only for this run.
        self.unsaved = False
        try:
            with open(self._path, "rb") as file:
                self._content = file.read()
        except FileNotFoundError:
            self._content = b""

    def values(self, name: str) -> list[str]:
        return [rest.partition(b"\n")[0].decode("utf-8", "replace") for rest in self._content.split(_label(name))[1:]]

    def add(self, name: str, value: str = "") -> None:
        line = _label(name) + value.replace("\n", " ").encode("utf-8", "replace")
        if not self._append(line) and not self.unsaved:
            release_room(self._home.outbox_path)
            self.unsaved = not self._append(line)
        self._content += line

    def _append(self, line: bytes) -> bool:
        try:
            if not self._content or self.unsaved:
                os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
            with open(self._path, "ab", buffering=0) as file:
                written = file.write(line)
                if written < len(line):  # Half a value would be misread.
                    file.truncate(file.tell() - written)
                return written == len(line)
        except OSError:
            return False

    def first_time(self, name: str) -> bool:
        """True once a session for each name."""
        is_first = _label(name) not in self._content
        if is_first:
            self.add(name)
        return is_first


def remove_old_notes(home: Home) -> None:
    oldest = time.time() - _KEPT_SECONDS
    try:
        with os.scandir(home.file(_FOLDER)) as files:
            for file in files:
                if file.stat().st_mtime < oldest:
                    os.unlink(file.path)
    except FileNotFoundError:
        pass


def record_firing(home: Home, host: str) -> None:
    """It is kept as the date of an empty file."""
    path = home.file(_FIRED, host)
    try:
        os.utime(path)
    except FileNotFoundError:
        home.ensure()
        os.makedirs(home.file(_FIRED), mode=0o700, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def last_fired(home: Home) -> dict[str, int]:
    """Microseconds since 1970, by the host's name. A host whose hook never ran is absent."""
    try:
        with os.scandir(home.file(_FIRED)) as files:
            return {file.name: file.stat().st_mtime_ns // 1_000 for file in files}
    except OSError:
        return {}


def _label(name: str) -> bytes:
    return f"\n{digest(name)} ".encode()
