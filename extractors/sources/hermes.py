"""Hermes Agent's `state.db`."""

from collections.abc import Iterable, Iterator
from typing import Any

from .entries import NOTICE, PROMPT, REPLY, SOME_SUBAGENT, SUMMARY, TOOL, Entry
from .source import OnBadLine, Source
from .transcript import Result, instant, with_results
from .values import decoded, object_at, objects_at, output_text, said_in, text_at

_SUMMARY_STARTS = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY")
# Content that is a list of blocks is stored as JSON behind this.
_JSON_MARK = "\0json:"


def detect(source: Source) -> bool:
    if not source.tables >= {"sessions", "messages"}:
        return False
    with source.database() as database:
        columns = {row["name"] for row in database.execute("PRAGMA table_info(messages)")}
    return columns >= {"session_id", "role", "content", "tool_calls", "tool_call_id", "timestamp"}


def read(source: Source, on_bad_line: OnBadLine) -> Iterator[Entry]:
    with source.database() as database:
        sessions = {row["id"]: row for row in map(dict, database.execute("SELECT * FROM sessions"))}
        newest_first = "SELECT session_id FROM messages GROUP BY session_id ORDER BY max(timestamp) DESC"
        for (session,) in database.execute(newest_first).fetchall():
            details = sessions.get(session, {})
            base = Entry(NOTICE, session=str(session), cwd=text_at(details, "cwd"))
            base.branch = text_at(details, "git_branch")
            base.agent = SOME_SUBAGENT if details.get("source") == "subagent" else ""
            rows = database.execute("SELECT rowid AS line, * FROM messages WHERE session_id = ? ORDER BY 1", (session,))
            yield from with_results(_items(map(dict, rows), base))


def _items(rows: Iterable[dict[str, Any]], base: Entry) -> Iterator[Entry | Result]:
    seen = set()
    for row in rows:
        # Compaction writes the turns that it keeps a second time. An inactive row that it did not retire was undone.
        identity = (row["role"], row["timestamp"], row["content"], row["tool_calls"], row["tool_call_id"])
        if identity in seen or (row.get("active") == 0 and not row.get("compacted")):
            continue
        seen.add(identity)
        yield from _from_row(row, base.but(at=instant(row["timestamp"]), line=row["line"]))


def _from_row(row: dict[str, Any], here: Entry) -> Iterator[Entry | Result]:
    text = text_at(row, "content")
    text = said_in(decoded(text.removeprefix(_JSON_MARK))) if text.startswith(_JSON_MARK) else text
    if row["role"] == "tool":
        result = decoded(text)
        details = result if isinstance(result, dict) else {}
        failed = bool(details.get("exit_code") or details.get("error")) or details.get("success") is False
        yield Result(text_at(row, "tool_call_id"), output_text(result) or text_at(details, "error") or text, failed)
        return
    if text.startswith(_SUMMARY_STARTS):
        yield here.but(kind=SUMMARY, text=text.partition("\n")[2] or text)
    elif text.strip():
        kind = {"user": PROMPT, "assistant": REPLY}.get(row["role"], NOTICE)
        yield here.but(kind=kind, text=text)
    for call in objects_at({"calls": decoded(row["tool_calls"])}, "calls"):
        function = object_at(call, "function") or call
        name, call_id = text_at(function, "name"), text_at(call, "id", "call_id")
        yield here.but(kind=TOOL, tool=name, tool_input=function.get("arguments"), call_id=call_id)
