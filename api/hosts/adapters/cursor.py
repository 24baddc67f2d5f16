"""Cursor."""

from __future__ import annotations

import json
import os

from ....extractors.sources.values import object_at, output_text, said_in, text_at
from .. import event
from ..event import HookEvent
from ..install.folders import user_folder
from ..transcript_tail import latest_records

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..install.plan import Place, Setup

TITLE = "Cursor"
PROGRAMS = ("cursor", "cursor-agent")
HAS_PROJECT_SCOPE = True
_KINDS = {
    "sessionStart": event.START,
    "beforeSubmitPrompt": event.PROMPT,
    "postToolUse": event.TOOL,
    "postToolUseFailure": event.TOOL,
    "afterAgentResponse": event.REPLY,
    "subagentStop": event.SUBAGENT,
    "preCompact": event.BEFORE_COMPACT,
    "sessionEnd": event.END,
}
_INJECTING = ("sessionStart", "beforeSubmitPrompt", "postToolUse")


def folders() -> list[str]:
    return [user_folder(".cursor")]


def setup(place: Place) -> Setup:
    from ..install.formats.json_format import JSON5
    from ..install.plan import HOOK_SECONDS, NAME, Config, Entry, Hook, Part, Setup, allowances, skill

    folder = place.folder(".cursor", folders()[0])
    # Cursor does not start a server in the project's folder.
    server = {"type": "stdio", **place.mcp_server("--folder", "${workspaceFolder}")}
    handler = {"command": place.native_command("cursor"), "timeout": HOOK_SECONDS}
    version = Entry(Part.HOOKS, ("version",), 1, shared=True)
    # Only the CLI's file, once the CLI has made it. An allowlist in the editor's file would replace the user's own.
    of_cli = os.path.join(folder, "cli.json" if place.project else "cli-config.json")
    allowed = allowances(("permissions", "allow"), "Mcp({server}:{tool})")
    permissions = [Config(of_cli, JSON5, allowed)] if os.path.exists(of_cli) else []
    return Setup(
        [
            Config(os.path.join(folder, "mcp.json"), JSON5, [Entry(Part.MCP, ("mcpServers", NAME), server)]),
            Config(
                os.path.join(folder, "hooks.json"),
                JSON5,
                [version, *(Hook(("hooks", name), handler) for name in _KINDS)],
            ),
            skill(os.path.join(folder, "skills")),
            *permissions,
        ],
        allowing=Part.MCP if permissions else None,
    )


def read(payload: dict[str, Any]) -> HookEvent | None:
    name = text_at(payload, "hook_event_name")
    if name not in _KINDS or payload.get("is_interrupt"):
        return None
    found = HookEvent(
        _KINDS[name],
        host="cursor",
        session=text_at(payload, "conversation_id", "session_id"),
        cwd=_folder(payload),
        text=text_at(payload, "prompt", "text", "summary", "error_message"),
        source=text_at(payload, "trigger", "reason"),
        turn=text_at(payload, "generation_id"),
        transcript_path=text_at(payload, "transcript_path"),
        can_inject=name in _INJECTING,
    )
    if not _is_cli(payload):
        # The editor does not wait for a start's context, and may drop it.
        found.can_inject = found.can_inject and found.kind != event.START
        found.brings_brief = found.can_inject
    elif found.kind in (event.TOOL, event.REPLY, event.END):
        found.missed = _messages(found.transcript_path, with_replies=found.kind == event.END)
    if found.kind == event.TOOL:
        _add_tool_call(found, payload, failed=name.endswith("Failure"))
    return found


def reply(payload: dict[str, Any], context: str) -> str:
    answer: dict[str, object] = {"continue": True} if payload.get("hook_event_name") == "beforeSubmitPrompt" else {}
    return json.dumps({**answer, "additional_context": context} if context else answer)


def _is_cli(payload: dict[str, Any]) -> bool:
    """Its versions are dates, such as 2026.07.17."""
    return len(text_at(payload, "cursor_version").partition(".")[0]) == 4


def _messages(transcript: str, with_replies: bool) -> list[HookEvent]:
    """With -p the CLI may run no hook for a prompt or a reply."""
    kinds = {"user": event.PROMPT, **({"assistant": event.REPLY} if with_replies else {})}
    return [
        HookEvent(kind, text=said_in(object_at(record, "message").get("content")), place=str(place))
        for place, record in latest_records(transcript, "" if with_replies else '"user"')
        if (kind := kinds.get(text_at(record, "role")))
    ][::-1]


def _folder(payload: dict[str, Any]) -> str:
    """The user's hooks run in ~/.cursor, and any of these can be empty."""
    roots = payload.get("workspace_roots")
    root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    if os.name == "nt" and root[2:3] == ":":
        root = root.removeprefix("/")
    return root or os.environ.get("CURSOR_PROJECT_DIR") or text_at(payload, "cwd")


def _add_tool_call(found: HookEvent, payload: dict[str, Any], failed: bool) -> None:
    output = payload.get("tool_output")
    if isinstance(output, str) and output.startswith(("{", "[", '"')):
        try:
            output = json.loads(output)
        except (ValueError, RecursionError):
            output = payload["tool_output"]
    found.tool = text_at(payload, "tool_name")
    found.tool_input = payload.get("tool_input")
    found.call_id = text_at(payload, "tool_use_id")
    found.text = found.text or output_text(output)
    found.failed = failed or (isinstance(output, dict) and bool(output.get("exitCode")))
