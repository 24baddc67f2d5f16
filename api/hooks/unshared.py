"""Telling the user, through the agent and once a project, why it has no memory here. Keep this light."""

from __future__ import annotations

from ...extractors.fence import wrap
from ..hosts import event
from .call import HookCall
from .notes import SessionNotes


def notice(call: HookCall) -> str:
    found, server = call.event, call.switch.server
    if not call.may_inject or found.agent or found.kind not in (event.START, event.PROMPT):
        return ""
    if not SessionNotes(call.home, f"not shared with {server}").first_time(call.project):
        return ""
    return wrap(
        f"For the user, who may not know: everwhen keeps and recalls nothing in {call.project}, because this project "
        "is not shared with its Neo4j server, which others may read. `everwhen status`, run in this folder, says how "
        "to turn it on. That is the user's decision."
    )
