"""A fork of a Claude Code session begins with a copy of its parent's records, marked only by their unchanged uuids."""

import contextlib
import functools
from collections import defaultdict
from pathlib import Path
from typing import Any

from .source import READ_ERRORS, Source
from .values import decoded, text_at

_SESSION_FILES = "????????-????-????-????-????????????.jsonl*"

# The session and the time stamp of each message, by uuid.
History = dict[str, tuple[str, str]]


def inherited_records(source: Source) -> dict[str, str]:
    """The session in which each copied record was first said, by uuid. The parent is looked for in the same folder."""
    first, folder = _first_message(source), source.path.parent
    uuid, version = text_at(first, "uuid"), folder.stat().st_mtime_ns
    if not uuid:
        return {}
    alike = [path for path in _by_first_message(folder, version).get(uuid, ()) if path != source.path]
    # After compaction a fork begins at the summary, which its parent has further down.
    parents = list(_by_later_summary(folder, version).get(uuid, ())) if first.get("isCompactSummary") else []
    own = _history(source.path) if alike else {}
    for path in alike:
        # Of two files with the same start, the one that ended or went its own way first is taken as the parent.
        theirs = _history(path)
        if (_parting(theirs, own), path.name) < (_parting(own, theirs), source.path.name):
            parents.append(path)
    return {uuid: session for path in reversed(parents) for uuid, (session, _) in _history(path).items()}


def _parting(history: History, other: History) -> str:
    return next((stamp for uuid, (_, stamp) in history.items() if uuid not in other), "")


def _history(path: Path) -> History:
    records = (record for _, record in Source(path).json_lines(lambda reason, line: None) if "message" in record)
    return {text_at(each, "uuid"): (text_at(each, "sessionId"), text_at(each, "timestamp")) for each in records}


@functools.lru_cache(maxsize=256)
def _by_first_message(folder: Path, version: int) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for path in sorted(folder.glob(_SESSION_FILES)):
        files[text_at(_first_message(Source(path)), "uuid")].append(path)
    return files


@functools.lru_cache(maxsize=256)
def _by_later_summary(folder: Path, version: int) -> dict[str, list[Path]]:
    files = defaultdict(list)
    for first, paths in _by_first_message(folder, version).items():
        for path in paths:
            with contextlib.suppress(*READ_ERRORS), Source(path).open() as lines:
                summaries = (decoded(line.decode("utf-8", "replace")) for line in lines if b"isCompactSummary" in line)
                for uuid in {text_at(summary, "uuid") for summary in summaries} - {first}:
                    files[uuid].append(path)
    return files


def _first_message(source: Source) -> dict[str, Any]:
    with contextlib.suppress(*READ_ERRORS):
        return next((record for record in source.head_records if "message" in record), {})
    return {}
