"""OpenCode's sessions: the output of `opencode export`, or its database in the layout of release 1 or 2."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from .entries import NOTICE, PROMPT, REPLY, SOME_SUBAGENT, SUMMARY, TOOL, Entry
from .source import OnBadLine, Source
from .transcript import instant
from .values import decoded, object_at, objects_at, output_text, text_at

_LAYOUT_1 = {"session", "message", "part"}
_LAYOUT_2 = {"session_v2", "session_message"}
_EXPORT_START = re.compile(r'\{\s*"(?:info|messages)":')
_SESSION_ID = re.compile(r'"(?:id|sessionID)":\s*"ses_')
_KINDS = {"user": PROMPT, "assistant": REPLY, "compaction": SUMMARY}

Json = dict[str, Any]


def detect(source: Source) -> bool:
    if source.is_sqlite:
        return source.tables >= _LAYOUT_1 or source.tables >= _LAYOUT_2
    start = source.head.lstrip()
    return _EXPORT_START.match(start) is not None and _SESSION_ID.search(start) is not None


def read(source: Source, on_bad_line: OnBadLine) -> Iterator[Entry]:
    if not source.is_sqlite:
        export = source.json()
        messages = (_joined(each) for each in objects_at(export, "messages"))
        yield from _from_session(object_at(export, "info"), list(messages))
        return
    with source.database() as database:
        # Release 2 copies the old sessions, which then come out under the same keys.
        done = set()
        for layout, table, read_messages in (
            (_LAYOUT_2, "session_v2", _messages_2),
            (_LAYOUT_1, "session", _messages_1),
        ):
            rows = database.execute(f"SELECT * FROM {table}").fetchall() if source.tables >= layout else []
            for session in sorted(map(dict, rows), key=lambda row: -(instant(row.get("time_updated")) or 0)):
                if session["id"] not in done and (stored := read_messages(database, session["id"], on_bad_line)):
                    done.add(session["id"])
                    yield from _from_session(session, stored)


def _joined(message: Json) -> Json:
    return {**object_at(message, "info"), "content": message.get("parts")} if "info" in message else message


def _messages_1(database: sqlite3.Connection, session: str, on_bad_line: OnBadLine) -> list[Json]:
    parts = defaultdict(list)
    query = "SELECT rowid AS line, * FROM {} WHERE session_id = ? ORDER BY id"
    for row, part in _data(database.execute(query.format("part"), (session,)), on_bad_line):
        parts[row["message_id"]].append(part)
    rows = _data(database.execute(query.format("message"), (session,)), on_bad_line)
    messages = [
        {"id": row["id"], "time": {"created": row.get("time_created")}, **data, "content": parts[row["id"]]}
        for row, data in rows
    ]
    return sorted(messages, key=lambda message: instant(object_at(message, "time").get("created")) or 0)


def _messages_2(database: sqlite3.Connection, session: str, on_bad_line: OnBadLine) -> list[Json]:
    rows = database.execute(
        "SELECT rowid AS line, * FROM session_message WHERE session_id = ? ORDER BY seq", (session,)
    )
    return [{"id": row.get("id"), **data, "type": row["type"]} for row, data in _data(rows, on_bad_line)]


def _data(rows: Iterable[sqlite3.Row], on_bad_line: OnBadLine) -> Iterator[tuple[Json, Json]]:
    for row in map(dict, rows):
        if isinstance(data := decoded(row["data"]), dict):
            yield row, data
        else:
            on_bad_line("not a JSON object", row["line"])


def _from_session(details: Json, messages: list[Json]) -> Iterator[Entry]:
    session, parent = text_at(details, "id"), text_at(details, "parentID", "parent_id")
    cwd = text_at(details, "directory") or text_at(object_at(details, "location"), "directory")
    base = Entry(NOTICE, session=session, agent=SOME_SUBAGENT if parent else "", cwd=cwd)
    # What was undone stays in the session until its next prompt.
    first_undone = text_at(object_at({"revert": decoded(details.get("revert"))}, "revert"), "messageID")
    for message in messages:
        base.rewound |= bool(first_undone) and message.get("id") == first_undone
        times = object_at(message, "time")
        here = base.but(at=instant(times.get("created")))
        kind = SUMMARY if message.get("summary") is True else _KINDS.get(text_at(message, "role", "type"), NOTICE)
        # The last reply may be half written.
        is_open = kind == REPLY and times and not ("completed" in times or "finish" in message or "error" in message)
        if message.get("type") == "shell":
            output = output_text(message.get("output"))
            yield here.but(kind=TOOL, tool="bash", tool_input=message, text=output, failed=bool(message.get("exit")))
        elif message.get("status", "completed") == "completed" and not (is_open and message is messages[-1]):
            yield from _from_message(message, here.but(kind=kind))


def _from_message(message: Json, said: Entry) -> Iterator[Entry]:
    parts = objects_at(message, "content")
    own = [part for part in parts if part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))]
    text = text_at(message, "text", "summary") or "\n".join(text_at(part, "text") for part in own)
    if text.strip():
        yield said.but(text=text)
    for part in parts:
        state = object_at(part, "state")
        if part.get("type") == "tool" and state.get("status") in ("completed", "error"):
            yield said.but(
                kind=TOOL,
                tool=text_at(part, "tool", "name"),
                tool_input=state.get("input"),
                call_id=text_at(part, "callID", "id"),
                text=output_text(state.get("error")) or output_text(state),
                failed=state["status"] == "error" or bool(object_at(state, "metadata").get("exit")),
            )
