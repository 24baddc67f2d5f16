"""The clones that a home has seen, so that each keeps its project whatever becomes of its remote and its folder.

Nothing is written into a repository. Hooks import this: keep it light.
"""

from __future__ import annotations

import json
import os

from ..graph.home import Home, replace_private_file
from ..schema.ids import digest

_FOLDER = "clones"


class Clone:
    """`folder` is its git folder. `names` are those that its remotes and folders have suggested."""

    __slots__ = ("folder", "made_at", "names", "project")

    def __init__(self, folder: str, made_at: int, project: str, names: list[str]) -> None:
        self.folder, self.made_at, self.project, self.names = folder, made_at, project, names

    @property
    def is_gone(self) -> bool:
        return birthmark(self.folder)[1] != self.made_at


def birthmark(folder: str) -> tuple[int, int]:
    """The inode and time of a file that git writes once. A move keeps the time, and on one disk the inode too."""
    for name in ("description", "refs"):
        try:
            found = os.stat(os.path.join(folder, name))
        except OSError:
            continue
        return found.st_ino, found.st_mtime_ns
    return 0, 0


def clone_at(home: Home, folder: str) -> Clone | None:
    clone = _read(_path(home, folder))
    # Some file systems number no files, and an image may give all of them one time.
    is_another = clone and clone.folder != folder and not clone.is_gone and not os.path.samefile(clone.folder, folder)
    return None if is_another else clone


def known_clones(home: Home) -> list[Clone]:
    """The oldest first."""
    try:
        names = [name for name in os.listdir(home.file(_FOLDER)) if "." not in name]
    except OSError:
        return []
    return sorted(filter(None, (_read(home.file(_FOLDER, name)) for name in names)), key=lambda each: each.made_at)


def note_clone(home: Home, clone: Clone) -> None:
    """Asking for a folder's project neither makes a home nor fails on a full disk."""
    try:
        if not os.path.isdir(home.file(_FOLDER)):
            os.mkdir(home.file(_FOLDER), 0o700)
        replace_private_file(
            _path(home, clone.folder), json.dumps({name: getattr(clone, name) for name in Clone.__slots__})
        )
    except OSError:
        return


def _path(home: Home, folder: str) -> str:
    return home.file(_FOLDER, digest(*map(str, birthmark(folder))))


def _read(path: str) -> Clone | None:
    try:
        with open(path, "rb") as file:
            return Clone(**json.load(file))
    except (OSError, ValueError, TypeError):
        return None
