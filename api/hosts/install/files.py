"""Reads and replaces other programs' files without disturbing their owner, mode or links."""

import contextlib
import os
import shutil

from ....graph.home import Replacing
from .formats.base import Unreadable


def read_text(path: str) -> str | None:
    """None if there is no such file. Line ends and a byte-order mark stay as they are."""
    try:
        with open(path, encoding="utf-8", newline="") as file:
            return file.read()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise Unreadable("it is not UTF-8 text") from None
    except OSError as error:
        raise Unreadable(f"it cannot be read ({error.strerror})") from None


def missing_folders(path: str) -> list[str]:
    """The folders that must be made before the file can be."""
    missing = []
    while not os.path.lexists(path := os.path.dirname(path)):
        missing.append(path)
    return missing


def replace_text(path: str, text: str | None) -> None:
    """Atomically write or, for None, delete. A link, as dotfile managers make, goes on pointing at the file."""
    path = os.path.realpath(path)
    if text is None:
        os.unlink(path)
        return
    exists = os.path.exists(path)
    if exists and not os.access(path, os.W_OK):
        raise PermissionError(13, "it is read-only")
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with Replacing(path) as draft:
        with open(draft, "w", encoding="utf-8", newline="") as file:
            file.write(text)
        if exists:
            _copy_owner_and_mode(path, draft)


def remove_empty_folders(folders: list[str]) -> list[str]:
    """Returns those that still stand."""
    for folder in sorted(folders, key=len, reverse=True):
        with contextlib.suppress(OSError):
            os.rmdir(folder)
    return [folder for folder in folders if os.path.isdir(folder)]


def _copy_owner_and_mode(source: str, target: str) -> None:
    shutil.copymode(source, target)
    if hasattr(os, "chown"):
        found = os.stat(source)
        with contextlib.suppress(PermissionError):
            os.chown(target, found.st_uid, found.st_gid)
