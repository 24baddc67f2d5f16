"""Where each project's working tree is on this machine, and whose history is due. Hooks import this: keep it light."""

from __future__ import annotations

import os

from ..schema.ids import digest
from .home import Home, replace_private_file

_DUE = "history-due"


def note_folder(home: Home, project: str, root: str) -> None:
    if os.path.isabs(root) and os.path.isdir(root) and folder_of(home, project) != root:
        home.ensure()
        os.makedirs(home.file("folders"), 0o700, exist_ok=True)
        replace_private_file(home.file("folders", digest(project)), _as_text(root))


def folder_of(home: Home, project: str) -> str | None:
    return _read_folder(home.file("folders", digest(project)))


def known_folders(home: Home) -> list[str]:
    """Those that are still there, the last noted first."""
    try:
        with os.scandir(home.file("folders")) as entries:
            notes = sorted((-each.stat().st_mtime, each.path) for each in entries if "." not in each.name)
    except OSError:
        return []
    return [folder for _, path in notes if (folder := _read_folder(path)) and os.path.isdir(folder)]


def _read_folder(path: str) -> str | None:
    try:
        with open(path, encoding="ascii") as file:
            return os.fsdecode(bytes.fromhex(file.read())) or None
    except (OSError, ValueError):
        return None


def note_history_due(home: Home, project: str, root: str) -> None:
    """Each note is a file of its own, so the daemon never removes one that came while it was reading."""
    home.ensure()
    os.makedirs(home.file(_DUE), 0o700, exist_ok=True)
    replace_private_file(home.file(_DUE, os.urandom(8).hex()), f"{_as_text(project)} {_as_text(root)}")


def histories_due(home: Home) -> dict[tuple[str, str], list[str]]:
    """The paths of the notes, by project and working tree."""
    due: dict[tuple[str, str], list[str]] = {}
    try:
        paths = [home.file(_DUE, name) for name in os.listdir(home.file(_DUE)) if "." not in name]
    except OSError:
        return due
    for path in paths:
        try:
            with open(path, encoding="ascii") as file:
                project, root = (os.fsdecode(bytes.fromhex(each)) for each in file.read().split())
        except (OSError, ValueError):
            continue
        due.setdefault((project, root), []).append(path)
    return due


def _as_text(path: str) -> str:
    """A path need not be valid text."""
    return os.fsencode(path).hex()
