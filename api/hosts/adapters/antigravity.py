"""Antigravity. Its hooks say neither which event they are nor what was said, so steps come from its transcript."""

from __future__ import annotations

import json
import os

from ....extractors.fence import strip
from ....extractors.sources.notices import element
from ....extractors.sources.values import as_path, object_at, objects_at, text_at
from .. import event
from ..event import HookEvent
from ..install.folders import user_folder
from ..transcript_tail import latest_records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from ..install.plan import Place, Setup

TITLE = "Antigravity"
PROGRAMS = ("agy", "antigravity")
HAS_PROJECT_SCOPE = True
_ARGUMENTS = {
    **dict.fromkeys(("AbsolutePath", "TargetFile", "DirectoryPath"), "path"),
    "CommandLine": "command",
    "Cwd": "cwd",
    "Query": "query",
    "Url": "url",
    "ServerName": "server",
}


def folders() -> list[str]:
    return [user_folder(f".gemini/{name}") for name in ("config", "antigravity-cli", "antigravity")]


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON
    from ..install.plan import HOOK_SECONDS, NAME, Config, Entry, Hook, Part, Setup, allowances, skill

    folder = place.folder(".agents", folders()[0])
    handler = {"type": "command", "command": place.hook_command("antigravity"), "timeout": HOOK_SECONDS}
    files = [
        Config(
            os.path.join(folder, "mcp_config.json"), JSON, [Entry(Part.MCP, ("mcpServers", NAME), place.mcp_server())]
        ),
        Config(
            os.path.join(folder, "hooks.json"),
            JSON,
            [Hook((NAME, name), handler) for name in ("PreInvocation", "Stop")],
            off_switches=((Part.HOOKS, (NAME, "enabled"), False),),
        ),
    ]
    if not place.project:
        allowed = allowances(("permissions", "allow"), "mcp({server}/{tool})")
        files.append(Config(os.path.join(folders()[1], "settings.json"), JSON, allowed))
    return Setup([*files, skill(os.path.join(folder, "skills"))], allowing=None if place.project else Part.MCP)


def read(payload: dict[str, Any]) -> HookEvent | None:
    if not (session := text_at(payload, "conversationId")):
        return None
    steps = list(_steps(_latest_turns(text_at(payload, "transcriptPath"))))
    roots = payload.get("workspacePaths")
    # Its hooks run in the folder of their file, which is no project's.
    if not (isinstance(roots, list) and roots and isinstance(roots[0], str)):
        return None
    # Before the transcript has anything, an empty prompt brings the brief.
    found = steps.pop() if steps else HookEvent(event.PROMPT, place="none")
    found.session, found.cwd, found.missed = session, as_path(roots[0]), steps
    found.can_inject = found.brings_brief = "terminationReason" not in payload
    return found


def reply(payload: dict[str, Any], context: str) -> str:
    # An `ephemeralMessage` would be gone by the next turn, and nothing is told twice.
    return json.dumps({"injectSteps": [{"userMessage": context}]} if context else {})


def _latest_turns(transcript: str) -> list[dict[str, Any]]:
    """Two, since the last reply may be written only after the hook that ended its turn."""
    whole = transcript.removesuffix(".jsonl") + "_full.jsonl"
    records, prompts = [], 0
    for _, record in latest_records(whole if os.path.isfile(as_path(whole)) else transcript):
        records.append(record)
        if (prompts := prompts + bool(_prompt_in(record))) == 2:
            break
    return records[::-1]


def _prompt_in(record: dict[str, Any]) -> str:
    if (record.get("type"), record.get("source")) != ("USER_INPUT", "USER_EXPLICIT"):
        return ""
    return strip(element(text_at(record, "content"), "USER_REQUEST"))


def _steps(records: list[dict[str, Any]]) -> Iterator[HookEvent]:
    calls: list[dict[str, Any]] = []
    for record in records:
        place, text = f"step {record.get('step_index')}", text_at(record, "content")
        if prompt := _prompt_in(record):
            yield HookEvent(event.PROMPT, text=prompt, turn=place, place=place)
        elif record.get("type") == "PLANNER_RESPONSE":
            calls = objects_at(record, "tool_calls")
            if text and not calls and record.get("status") == "DONE":
                yield HookEvent(event.REPLY, text=text, turn=place, place=place)
        elif calls and (record.get("source") == "MODEL" or record.get("type") == "ERROR_MESSAGE"):
            # Results follow in the order of their calls.
            call = calls.pop(0)
            given = {_ARGUMENTS.get(name, name): _plain(value) for name, value in object_at(call, "args").items()}
            found = HookEvent(event.TOOL, tool=text_at(call, "name"), tool_input=given, call_id=place, place=place)
            found.text = text or text_at(record, "error")
            found.failed = True if record.get("status") == "ERROR" or record.get("type") == "ERROR_MESSAGE" else None
            if record.get("status") != "RUNNING":
                yield found


def _plain(value: object) -> object:
    """The shortened transcript holds each argument as JSON once more."""
    try:
        return json.loads(value) if isinstance(value, str) and value.startswith('"') else value
    except ValueError:
        return value
