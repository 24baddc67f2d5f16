"""Room that is set aside while there is some, so that hooks can spool on a full disk. Hooks import this.

It is a number of small files. A rename takes one without a lock, and writing over it needs no new room, which whatever
filled the disk would get first.
"""

from __future__ import annotations

import os

from ..home import sync_file, sync_folder

SLOTS, _SLOT_BYTES = 256, 16_384
_TRIES = 4


def fill_reserve(outbox_path: str) -> None:
    folder = _folder(outbox_path)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    for name in {str(number) for number in range(SLOTS)} - set(os.listdir(folder)):
        with open(os.path.join(folder, name), "wb") as slot:
            slot.write(os.urandom(_SLOT_BYTES))  # A file system that compresses would keep no room for zeros.


def write_in_reserve(outbox_path: str, path: str, json_text: str) -> None:
    """Makes `path` of one slot. Where that is not enough, as for a long text, it gives up more."""
    draft, content = f"{path}.tmp", json_text.encode("utf-8", "replace")
    # In an order of its own, so that hooks which run at once do not reach for the same ones.
    slots = sorted(_slots(outbox_path), key=lambda slot: hash(slot + path))
    if len(content) > len(slots) * _SLOT_BYTES // 4:
        raise OSError("The disk is full, and what is left of the reserve is too small for this.")
    for tries_left in reversed(range(len(content) // _SLOT_BYTES + _TRIES)):
        try:
            if not os.path.exists(draft):
                os.rename(slots.pop(), draft)
            with open(draft, "rb+") as file:
                file.write(content.ljust(_SLOT_BYTES))
                file.flush()
                sync_file(file.fileno())
            os.rename(draft, path)
            break
        except OSError:
            if not tries_left or len(slots) < 2:
                _remove(draft)
                raise
            _remove(slots.pop())
    sync_folder(os.path.dirname(path))


def release_room(outbox_path: str) -> None:
    """For a small write elsewhere in the home."""
    for slot in _slots(outbox_path)[:1]:
        _remove(slot)


def _slots(outbox_path: str) -> list[str]:
    folder = _folder(outbox_path)
    return [os.path.join(folder, name) for name in os.listdir(folder)] if os.path.isdir(folder) else []


def _remove(path: str) -> None:
    try:
        os.unlink(path)
    except FileNotFoundError:  # Another hook was first.
        return


def _folder(outbox_path: str) -> str:
    return os.path.splitext(outbox_path)[0] + "-reserve"
