"""Cursor's agent transcripts: `projects/<folder>/agent-transcripts/<session>/<session>.jsonl`.

They hold no tool results, and no times but those written into prompts.
"""

import re
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from pathlib import Path

from ...schema.times import from_datetime
from .claude_code import from_assistant_message
from .entries import NOTICE, PROMPT, SOME_SUBAGENT, Entry
from .source import OnBadLine, Source
from .transcript import instant
from .values import object_at, said_in, text_at

_STAMP = re.compile(r"<timestamp>\w+, (\w{3})\w* (\d+, \d{4}, \d+:\d\d)\s([AP]M) \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)")
# What stands in a reply where the model's thinking was.
_HIDDEN_THINKING = "[REDACTED]"


def detect(source: Source) -> bool:
    return any(
        record.get("role") in ("user", "assistant") and "content" in object_at(record, "message")
        for record in source.head_records
    )


def read(source: Source, on_bad_line: OnBadLine) -> Iterator[Entry]:
    path, name = source.path.absolute(), Path(source.name).stem
    base = Entry(NOTICE, session=name, cwd=_folder(path), at=path.stat().st_mtime_ns // 1_000)
    if path.parent.name == "subagents":
        base.session, base.agent = path.parent.parent.name, SOME_SUBAGENT
    for line, record in source.json_lines(on_bad_line):
        message = object_at(record, "message")
        text = said_in(message.get("content"))
        base.line, base.at = line, instant(record.get("timestamp")) or base.at
        if text_at(record, "role") == "user":
            base.at = _written_time(text) or base.at
            yield base.but(kind=PROMPT, text=text)
        elif text_at(record, "role") == "assistant":
            for entry in from_assistant_message(message, base):
                entry.text = entry.text.strip().removesuffix(_HIDDEN_THINKING)
                if entry.text or entry.tool:
                    yield entry


def _written_time(prompt: str) -> int | None:
    """As in `<timestamp>Saturday, May 23, 2026, 10:15 AM (UTC+2)</timestamp>`."""
    if not (found := _STAMP.search(prompt)):
        return None
    month, rest, half, sign, hours, minutes = found.groups("0")
    offset = timedelta(hours=int(hours), minutes=int(minutes))
    try:
        zone = timezone(-offset if sign == "-" else offset)
        return from_datetime(datetime.strptime(f"{month} {rest} {half}", "%b %d, %Y, %I:%M %p").replace(tzinfo=zone))
    except ValueError:
        return None


def _folder(transcript: Path) -> str:
    """Cursor names a project by its path with dashes for all punctuation, so the way back is found on disk."""
    slug = next((each.parent.name for each in transcript.parents if each.name == "agent-transcripts"), "")
    if not slug:
        return ""
    drive, _, rest = slug.partition("-")
    top, remainder = (Path(f"{drive}:/"), rest) if transcript.drive else (Path("/"), slug)
    return str(_find_below(top, _dashed(remainder)) or "/" + slug)


def _find_below(folder: Path, slug: str) -> Path | None:
    if not slug:
        return folder
    try:
        children = sorted(folder.iterdir())
    except OSError:
        return None
    for child in children:
        name = _dashed(child.name)
        if name and f"{slug}-".startswith(f"{name}-") and (found := _find_below(child, slug[len(name) + 1 :])):
            return found
    return None


def _dashed(name: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
