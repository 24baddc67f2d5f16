"""What the readers of all hosts' transcripts share."""

import math
import re
from collections.abc import Iterable, Iterator
from datetime import UTC

from ...schema.errors import BadInput
from ...schema.times import SECOND, parse_instant
from .entries import NOTICE, TOOL, Entry
from .source import Source

_ISO_STAMP = re.compile(
    r'"(?:timestamp|startTime|lastUpdated)": ?"(\d{4}-[^"]{5,40})"|"(?:created|updated)": ?(\d{13})'
)
_LAST_SECOND = 100_000_000_000


def instant(value: object) -> int | None:
    """A host's time stamp: ISO 8601, or seconds or milliseconds since 1970."""
    if isinstance(value, str):
        try:
            return parse_instant(value, UTC)
        except BadInput:
            if not value.replace(".", "", 1).isdecimal():
                return None
            value = float(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < _LAST_SECOND * 1_000:
        return None
    return math.floor(value * (SECOND if value < _LAST_SECOND else 1_000))


def recency(source: Source) -> int:
    """The newest time stamp near the start. A file's own date changes when it is copied, so it is the last resort."""
    stamps = (instant(iso or number) for iso, number in _ISO_STAMP.findall(source.head))
    return max(filter(None, stamps), default=source.path.stat().st_mtime_ns // 1_000)


class Result:
    """What came back from the tool call `call_id`. `refused` means that it never ran."""

    def __init__(self, call_id: str, output: str, failed: bool | None, refused: bool = False) -> None:
        self.call_id = call_id
        self.output = output
        self.failed = failed
        self.refused = refused


def with_results(items: Iterable[Entry | Result]) -> Iterator[Entry]:
    """Gives each tool call its result, keeping the order of the calls.

    A call without one is held back if nothing was said after it: the session may be running, and a later import
    can then store it with its outcome.
    """
    entries: list[Entry] = []
    waiting: dict[str, Entry] = {}
    # Claude Code sometimes writes a result before its call.
    results: dict[str, Result] = {}
    for item in items:
        if isinstance(item, Result):
            results[item.call_id] = item
        else:
            entries.append(item)
            if item.kind == TOOL and item.call_id and item.failed is None:
                waiting[item.call_id] = item
        if item.call_id in waiting and item.call_id in results:
            call, result = waiting.pop(item.call_id), results.pop(item.call_id)
            call.text, call.failed = result.output, result.failed
            call.kind = NOTICE if result.refused else TOOL
    last_said = max((number for number, entry in enumerate(entries) if entry.kind not in (TOOL, NOTICE)), default=-1)
    for number, entry in enumerate(entries):
        if number <= last_said or waiting.get(entry.call_id) is not entry:
            yield entry
