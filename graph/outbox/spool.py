"""Where a hook leaves its events when the outbox is locked, damaged or on a full disk. Hooks import this.

Whoever next writes to the outbox takes them in ahead of its own, so a later `forget` reaches them too.
"""

from __future__ import annotations

import json
import os
import time

from ...schema.errors import OutboxFull
from ...schema.events import Event
from ..home import replace_private_file
from .reserve import fill_reserve, write_in_reserve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_MOST_FILES = 5_000
_ABANDONED_SECONDS = 600


def spool(outbox_path: str, events: Sequence[Event]) -> None:
    if len(spooled(outbox_path)) >= _MOST_FILES:
        raise OutboxFull(f"{outbox_path} has not taken the last {_MOST_FILES:,} writes. Run `everwhen doctor --fix`.")
    os.makedirs(_folder(outbox_path), mode=0o700, exist_ok=True)
    fields = [{name: getattr(event, name) for name in Event.__slots__} for event in events]
    path = os.path.join(_folder(outbox_path), f"{events[0].accepted_at:020}-{os.urandom(6).hex()}.json")
    try:
        replace_private_file(path, json.dumps(fields))
    except OSError:
        write_in_reserve(outbox_path, path, json.dumps(fields))


def prepare_for_a_full_disk(outbox_path: str) -> None:
    os.makedirs(_folder(outbox_path), mode=0o700, exist_ok=True)
    fill_reserve(outbox_path)


def spooled(outbox_path: str) -> list[str]:
    """The files, oldest first. The draft of a hook that was killed counts too, so that its text does not linger."""
    try:
        with os.scandir(_folder(outbox_path)) as files:
            return sorted(file.path for file in files if file.name.endswith(".json") or _is_abandoned(file))
    except FileNotFoundError:
        return []


def read_spooled(path: str) -> list[Event]:
    """Empty if another writer has taken it, or it is damaged."""
    try:
        with open(path, "rb") as file:
            return [Event(**fields) for fields in json.load(file)]
    except (FileNotFoundError, TypeError, ValueError):
        return []


def remove_spooled(paths: Sequence[str]) -> None:
    for path in paths:
        try:  # noqa: SIM105 (contextlib is slow to import)
            os.unlink(path)
        except OSError:  # Another writer was first, or on Windows is reading it.
            pass


def _folder(outbox_path: str) -> str:
    return os.path.splitext(outbox_path)[0] + "-spool"


def _is_abandoned(file: os.DirEntry[str]) -> bool:
    try:
        return file.stat().st_mtime < time.time() - _ABANDONED_SECONDS
    except FileNotFoundError:
        return False
