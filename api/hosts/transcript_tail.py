"""The end of a host's transcript, for what its hooks do not say. Hooks import this: keep it light."""

from __future__ import annotations

import os

from ...extractors.sources.values import as_path, decoded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_TAIL_BYTES = 1_000_000


def latest_records(path: str, holding: str = "") -> Iterator[tuple[int, dict[str, Any]]]:
    """The JSON lines that hold this text, newest first, each with its place in the file."""
    if not os.path.isfile(as_path(path)):
        return
    try:
        with open(path, "rb") as file:
            file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            lines, place = file.read(_TAIL_BYTES).split(b"\n"), file.tell() + 1
    except OSError:
        return
    wanted = holding.encode("utf-8", "replace")
    for line in reversed(lines):
        place -= len(line) + 1
        if wanted in line and isinstance(record := decoded(line.decode("utf-8", "replace")), dict):
            yield place, record
