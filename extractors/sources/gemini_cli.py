"""Gemini CLI's chats: a log of messages and amendments, or in older releases one JSON document."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from .entries import NOTICE, PROMPT, REPLY, SOME_SUBAGENT, TOOL, Entry
from .source import OnBadLine, Source
from .transcript import instant
from .values import decoded, object_at, objects_at, said_in, text_at

_PATH = re.compile(r"(?<![\w/])(?:/[\w.@+-]{1,80}){2,30}")
_ENDINGS = ("success", "error")


def detect(source: Source) -> bool:
    if not source.head.lstrip().startswith("{"):
        return False
    return '"sessionId"' in source.head and '"projectHash"' in source.head[:2_000] + source.head[-2_000:]


def read(source: Source, on_bad_line: OnBadLine) -> Iterator[Entry]:
    chat = _Chat()
    if source.head_records and "sessionId" in source.head_records[0]:
        for line, record in source.json_lines(on_bad_line):
            chat.add(record, line)
    elif isinstance(document := source.json(), dict):
        chat.add(document, None)
    session = text_at(chat.details, "sessionId") or source.name
    base = Entry(NOTICE, session=session, cwd=_folder(source, text_at(chat.details, "projectHash")))
    if chat.details.get("kind") == "subagent":
        base.agent = SOME_SUBAGENT
    for place, message in chat.messages.values():
        yield from _from_message(message, base.but(at=instant(message.get("timestamp")), line=place))


class _Chat:
    def __init__(self) -> None:
        self.details: dict[str, Any] = {}
        self.messages: dict[str, tuple[int | None, dict[str, Any]]] = {}

    def add(self, record: dict[str, Any], line: int | None) -> None:
        if "$rewindTo" in record:
            while text_at(record, "$rewindTo") in self.messages:
                self.messages.popitem()
        elif "type" in record:
            self.messages[text_at(record, "id") or f"#{len(self.messages)}"] = line, record
        else:
            details = object_at(record, "$set") or record
            self.details |= details
            # A new list follows compression too, and what it leaves out was said all the same.
            for message in objects_at(details, "messages"):
                if "type" in message:
                    self.add(message, line)


def _from_message(message: dict[str, Any], base: Entry) -> Iterator[Entry]:
    kind = {"user": PROMPT, "gemini": REPLY}.get(text_at(message, "type"), NOTICE)
    if (text := said_in(message.get("displayContent") or message.get("content"))).strip():
        yield base.but(kind=kind, text=text)
    for call in objects_at(message, "toolCalls"):
        if call.get("status", "success") not in _ENDINGS:
            continue
        answers = [object_at(object_at(part, "functionResponse"), "response") for part in objects_at(call, "result")]
        yield base.but(
            kind=TOOL,
            tool=text_at(call, "name"),
            tool_input=call.get("args"),
            call_id=text_at(call, "id"),
            text="\n".join(text_at(answer, "error", "output") for answer in answers),
            failed=call.get("status") == "error",
        )


def _folder(source: Source, project_hash: str) -> str:
    """A chat holds only the SHA-256 of its folder, so the folder is looked up, or recognised among the chat's paths."""
    for above in list(source.path.absolute().parents)[:3]:
        if (marker := above / ".project_root").is_file():
            return marker.read_text("utf-8", "replace").strip()
        if above.parent.name == "tmp" and (registry := above.parent.parent / "projects.json").is_file():
            known = object_at(decoded(registry.read_text("utf-8", "replace")), "projects")
            if folder := next((folder for folder, name in known.items() if name == above.name), None):
                return folder
    paths = {PurePosixPath(path) for path in (Path.cwd().as_posix(), *_PATH.findall(source.head))}
    folders = {str(folder) for path in paths for folder in (path, *path.parents)}
    return next(
        (each for each in folders if hashlib.sha256(each.encode("utf-8", "replace")).hexdigest() == project_hash), ""
    )
