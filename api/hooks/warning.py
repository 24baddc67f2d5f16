"""Telling the agent, and through it the user, that memories are not being stored or were lost. Keep this light."""

from __future__ import annotations

import json

from ...graph.outbox.trouble import troubles
from ..hosts import event
from .call import HookCall

_HEADING = "Trouble with everwhen, which the user may not know of"
# They show a `systemMessage` in the terminal, whether or not the model passes anything on.
_SHOWING_HOSTS = ("claude-code", "codex", "gemini-cli")


def new_troubles(call: HookCall) -> list[str]:
    """Each once a session, whatever `inject` is set to: it is no memory, and silence would lose some."""
    found = call.event
    if not found.can_inject or found.agent or found.kind == event.SUBAGENT_START:
        return []
    # A full disk may keep the note that it was said from being written, and each tool call would then repeat it.
    if found.kind == event.TOOL and call.notes.unsaved:
        return []
    current = troubles(call.home)
    if call.unstored and not any(kind.startswith("lost") for kind in current):
        current["unstored"] = f"What is said here is not being stored: {call.unstored}"
    return [text for kind, text in current.items() if call.notes.first_time(f"{call.hook} trouble {kind}")]


def for_the_agent(lines: list[str]) -> str:
    if not lines:
        return ""
    from ...graph.context.layout import lay_out

    return lay_out([(_HEADING, line) for line in lines])


def shown_to_the_user(call: HookCall, reply: str) -> str:
    if call.host.replace("_", "-") not in _SHOWING_HOSTS:
        return reply
    return json.dumps(json.loads(reply or "{}") | {"systemMessage": "everwhen: " + " ".join(call.troubles)})
