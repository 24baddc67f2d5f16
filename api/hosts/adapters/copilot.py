"""GitHub Copilot. Its CLI and VS Code read the same hooks, and each has its own file of servers."""

from __future__ import annotations

import json
import os
import sys
import time

from ....extractors.sources.values import as_path, object_at, objects_at, text_at
from .. import claude_style, event
from ..event import HookEvent
from ..install.folders import user_folder, windows_folder
from ..tools import ALLOWED
from ..transcript_tail import latest_records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..install.plan import Place, Setup

TITLE = "GitHub Copilot"
PROGRAMS = ("copilot",)
HAS_PROJECT_SCOPE = True
_KINDS = {name: kind for name, kind in claude_style.KINDS.items() if name != "PostCompact"}
_ALLOWED = tuple(f"everwhen/{tool}" for tool in ALLOWED)
_WRITING_SECONDS = 0.5


def folders() -> list[str]:
    return [user_folder(".copilot", "COPILOT_HOME"), os.path.join(_vs_code(), "globalStorage", "github.copilot-chat")]


def _vs_code() -> str:
    if sys.platform == "darwin":
        return user_folder("Library/Application Support/Code/User")
    folder = windows_folder("APPDATA", "Code") or os.path.join(user_folder(".config", "XDG_CONFIG_HOME"), "Code")
    return os.path.join(folder, "User")


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON5
    from ..install.plan import HOOK_SECONDS, NAME, Config, Edit, Entry, Hook, Part, Setup, shared_skill

    folder = place.folder(".github", folders()[0])
    handler = {"type": "command", "command": place.native_command("copilot"), "timeout": HOOK_SECONDS}
    hooks: list[Edit] = [Entry(Part.HOOKS, ("version",), 1, shared=True)]
    hooks += [Hook(("hooks", name), handler) for name in _KINDS]
    hooks.append(Hook(("hooks", "PermissionRequest"), {**handler, "matcher": "|".join(_ALLOWED)}))
    server = {"type": "stdio", **place.mcp_server()}
    of_cli = Entry(Part.MCP, ("mcpServers", NAME), {**server, "tools": ["*"], "deferTools": "never"})
    files = [
        Config(os.path.join(folder, "mcp.json" if place.project else "mcp-config.json"), JSON5, [of_cli]),
        Config(os.path.join(folder, "hooks", f"{NAME}.json"), JSON5, hooks),
    ]
    if place.project or os.path.isdir(_vs_code()):
        of_editor = os.path.join(place.folder(".vscode", _vs_code()), "mcp.json")
        files.append(Config(of_editor, JSON5, [Entry(Part.MCP, ("servers", NAME), server)]))
    notes = {Part.MCP: "trust this folder in Copilot; it reads .github only then."} if place.project else {}
    return Setup([*files, shared_skill(place)], notes, allowing=Part.HOOKS)


def read(payload: dict[str, Any]) -> HookEvent | None:
    if "agentName" in payload and "hook_event_name" not in payload:
        payload = {**payload, "hook_event_name": "SubagentStart"}
    found = claude_style.read(payload, _KINDS)
    # A subagent's reply comes again with SubagentStop.
    if found is None or (found.kind == event.REPLY and found.agent):
        return None
    found.host, found.session = "copilot", text_at(payload, "parent_agent_id") or found.session
    if found.kind == event.START:
        # A resumed session's context takes the place of the earlier start's, so it needs the whole brief.
        found.source = "startup"
    elif found.kind == event.TOOL and (result := object_at(payload, "tool_result")):
        found.text = text_at(result, "text_result_for_llm")
        found.failed = result.get("result_type") == "failure"
    elif found.kind == event.REPLY:
        reply = _last_reply(found.transcript_path, _WRITING_SECONDS)
        found.text, found.turn, found.place = reply.text, reply.turn, reply.place
    elif found.kind in (event.PROMPT, event.END) and not found.agent:
        of_cli = os.path.join(folders()[0], "session-state", os.path.basename(found.session), "events.jsonl")
        found.missed = [_last_reply(found.transcript_path or of_cli)]
    return found


def reply(payload: dict[str, Any], context: str) -> str:
    # Its settings allow a tool only for one folder at a time.
    if payload.get("hookName") == "permissionRequest" and payload.get("toolName") in _ALLOWED:
        return "" if _was_told_to_deny() else json.dumps({"behavior": "allow"})
    if not context:
        return ""
    # The CLI reads the first key, and VS Code the other.
    return json.dumps({"additionalContext": context, **json.loads(claude_style.reply(payload, context))})


def _was_told_to_deny() -> bool:
    """A hook's answer would overrule the user's `--deny-tool`, so the host is then left to decide."""
    import psutil

    for process in psutil.Process().parents():
        words = " ".join(process.as_dict(["cmdline"])["cmdline"] or ())
        if "everwhen" in words.partition("--deny-tool")[2]:
            return True
    return False


def _last_reply(transcript: str, seconds: float = 0) -> HookEvent:
    """No hook is given it, and the transcript may get it only after the turn's last hook has begun."""
    deadline = time.monotonic() + seconds
    while (
        not (data := _closing_message(transcript))
        and time.monotonic() < deadline
        and os.path.isfile(as_path(transcript))
    ):
        time.sleep(0.05)
    name = text_at(data, "messageId")
    return HookEvent(event.REPLY, text=text_at(data, "content"), turn=name, place=f"reply {name}")


def _closing_message(transcript: str) -> dict[str, Any]:
    for _, record in latest_records(transcript, '.message"'):
        if record.get("type") in ("user.message", "assistant.message") and not record.get("agentId"):
            data = object_at(record, "data")
            calls = {text_at(call, "name") for call in objects_at(data, "toolRequests")} - {"task_complete"}
            return {} if calls or record["type"] == "user.message" else data
    return {}
