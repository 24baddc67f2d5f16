"""The sessions of pi, and those of OpenClaw, which keeps the same entries in files or in SQLite."""

import io
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any

import zstandard

from .entries import NOTICE, PROMPT, REPLY, SUMMARY, TOOL, Entry
from .rewinds import Tree
from .sizes import Expanding
from .source import OnBadLine, Source
from .transcript import Result, instant, with_results
from .values import decoded, object_at, objects_at, output_text, said_in, text_at

Records = Iterable[tuple[int, dict[str, Any]]]


def detect(source: Source) -> bool:
    return any(
        (record.get("type") == "session" and "id" in record and ("cwd" in record or "version" in record))
        or (record.get("type") == "message" and "role" in object_at(record, "message"))
        for record in source.head_records
    )


def detect_openclaw(source: Source) -> bool:
    if "transcript_events" in source.tables:
        return True
    folders = source.path.absolute().parts[:-1]
    return (".openclaw" in folders or folders[-3::2] == ("agents", "sessions")) and detect(source)


def read(source: Source, on_bad_line: OnBadLine) -> Iterator[Entry]:
    if source.is_sqlite:
        for session, records in _stored_sessions(source, on_bad_line):
            yield from with_results(_items(records, session))
    # A checkpoint or a trajectory repeats its session.
    elif source.named or not (".checkpoint." in source.name or ".trajectory." in source.name):
        yield from with_results(_items(source.json_lines(on_bad_line), _session_in(source.name)))


def _stored_sessions(source: Source, on_bad_line: OnBadLine) -> Iterator[tuple[str, Records]]:
    with source.database() as database:
        newest_first = "SELECT session_id FROM transcript_events GROUP BY session_id ORDER BY max(created_at) DESC"
        for (session,) in database.execute(newest_first).fetchall():
            records = []
            query = "SELECT * FROM transcript_events WHERE session_id = ? ORDER BY seq"
            for row in map(dict, database.execute(query, (session,))):
                if isinstance(record := decoded(row["event_json"] or _unpacked(row.get("event_zstd"))), dict):
                    records.append((row["seq"], {"timestamp": row["created_at"], **record}))
                else:
                    on_bad_line("not a JSON object", row["seq"])
            yield str(session), records


def _unpacked(packed: object) -> str:
    if not isinstance(packed, bytes):
        return ""
    try:
        unpacked = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(packed))
        return Expanding(unpacked, len(packed)).readall().decode("utf-8", "replace")
    except zstandard.ZstdError:
        return ""


def _items(records: Records, session: str) -> Iterator[Entry | Result]:
    cwd, parent, started, tree = "", "", 0, Tree()
    for line, record in records:
        kind, message = record.get("type"), object_at(record, "message")
        at = instant(record.get("timestamp")) or instant(message.get("timestamp"))
        if kind == "session":
            session, cwd, started = text_at(record, "id") or session, text_at(record, "cwd"), at or 0
            parent = _session_in(text_at(record, "parentSession", "branchedFrom"))
        # A branch begins with a copy of its parent's entries, under their own times.
        is_copy = parent and at is not None and at < started
        base = Entry(NOTICE, session=parent if is_copy else session, at=at, cwd=cwd, line=line)
        items: Iterable[Entry | Result] = [base] if kind == "custom_message" else []
        if kind == "message":
            items = _from_message(message, base)
        elif kind in ("compaction", "branch_summary"):
            items = [base.but(kind=SUMMARY, text=text_at(record, "summary"))]
        tree.add(text_at(record, "id"), text_at(record, "parentId"), kind == "message", items)
    return tree.items()


def _from_message(message: dict[str, Any], base: Entry) -> Iterator[Entry | Result]:
    role, text = message.get("role"), said_in(message.get("content"))
    if role == "user":
        yield base.but(kind=PROMPT if _is_the_owners(message) else NOTICE, text=text)
    elif role == "assistant":
        if text.strip():
            yield base.but(kind=NOTICE if message.get("model") == "delivery-mirror" else REPLY, text=text)
        for block in objects_at(message, "content"):
            if block.get("type") == "toolCall":
                name, call_id = text_at(block, "name"), text_at(block, "id")
                yield base.but(kind=TOOL, tool=name, tool_input=block.get("arguments"), call_id=call_id)
    elif role == "toolResult":
        yield Result(text_at(message, "toolCallId"), output_text(message.get("content")), bool(message.get("isError")))
    elif role == "bashExecution":
        output, failed = text_at(message, "output"), bool(message.get("exitCode"))
        yield base.but(kind=TOOL, tool="bash", tool_input=message, text=output, failed=failed)
    else:
        yield base


def _is_the_owners(message: dict[str, Any]) -> bool:
    """OpenClaw gives the user's role also to other senders, other sessions and itself."""
    origin = object_at(message, "provenance").get("kind", "external_user")
    return origin == "external_user" and object_at(message, "__openclaw").get("senderIsOwner") is not False


def _session_in(path: str) -> str:
    """Files are named `<session>.jsonl` or `<time>_<session>.jsonl`."""
    return PurePosixPath(path.replace("\\", "/")).name.partition(".jsonl")[0].rpartition("Z_")[2]
