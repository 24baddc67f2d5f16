"""Where each project's working tree is on this machine. Hooks import this: keep it light."""

from __future__ import annotations

import os

from ..schema.ids import digest
from .home import Home, replace_private_file


def note_folder(home: Home, project: str, root: str) -> None:
    if os.path.isabs(root) and os.path.isdir(root) and folder_of(home, project) != root:
        home.ensure()
        os.makedirs(home.file("folders"), 0o700, exist_ok=True)
        replace_private_file(home.file("folders", digest(project)), _as_text(root))


def folder_of(home: Home, project: str) -> str | None:
    try:
        with open(home.file("folders", digest(project)), encoding="ascii") as file:
            return os.fsdecode(bytes.fromhex(file.read())) or None
    except (OSError, ValueError):
        return None


def _as_text(path: str) -> str:
    """A path need not be valid text."""
    return os.fsencode(path).hex()
