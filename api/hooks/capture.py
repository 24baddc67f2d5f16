"""Writing a hook event to the outbox, under the key that an import of its transcript would give it. Keep this light."""

from __future__ import annotations

from ...extractors.sources import entries
from ...extractors.sources.entries import Dropped, Entry, step_of
from ...schema.errors import EverwhenError
from ...schema.ids import digest
from ..hosts import event
from .call import HookCall
from .faults import Logged
from .imported import imported_marks

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ENTRY_KINDS = {
    event.PROMPT: entries.PROMPT,
    event.REPLY: entries.REPLY,
    event.SUBAGENT: entries.REPLY,
    event.TOOL: entries.TOOL,
    event.COMPACTED: entries.SUMMARY,
}


def capture(call: HookCall) -> None:
    if call.event.session and not call.notes.values("folder"):
        call.notes.add("folder", call.folder)
    for found in (*call.event.missed, call.event):
        call.observation = _store(call, found) if found.kind in _ENTRY_KINDS and _is_new(call, found) else None


def pass_over(call: HookCall) -> None:
    """What is said while capture is off must not be read from the transcript once it is on again."""
    for found in (*call.event.missed, call.event):
        if found.place:
            _is_new(call, found)


def _is_new(call: HookCall, found: event.HookEvent) -> bool:
    """The transcript is read again and again, and stands in only for the kinds of event that no hook reports."""
    reported = f"{call.hook} reports {found.kind}"
    if found.place:
        return not call.notes.values(reported) and call.notes.first_time(f"{call.hook} read {found.place}")
    call.notes.first_time(reported)
    return True


def _store(call: HookCall, found: event.HookEvent) -> dict[str, Any] | None:
    try:
        step = step_of(_entry(call, found), call.host, call.root, call.switch.ignored.__contains__)
    except Dropped:
        return None
    from ...graph.outbox.append import append_observations, now

    if found.turn and found.kind != event.TOOL:
        step.mark = digest(found.turn)
    # Each hook counts repeats by itself, so two that are sent the same events arrive at the same keys.
    tally = f"{call.hook} {step.identity}"
    marks = call.notes.values(tally)
    for mark in imported_marks(call.home, call.event.session).get(step.identity, [])[len(marks) :]:
        call.notes.add(tally, mark)
        marks.append(mark)
    observation = {**step.fields, "key": step.key(marks), "at": now()} | ({"unlanded": True} if call.unlanded else {})
    try:
        fault = append_observations(call.home, call.project, [observation])
    except (OSError, EverwhenError) as error:
        fault, call.unstored = error, str(error)
    # One that was lost counts too, so that an import of the transcript finds its key free.
    if not step.is_among(marks):
        call.notes.add(tally, step.mark)
    if fault:
        Logged(call.home, call.hook).log(fault)
    return observation


def _entry(call: HookCall, found: event.HookEvent) -> Entry:
    entry = Entry(
        _ENTRY_KINDS[found.kind],
        found.text,
        session=call.event.session,
        agent=found.agent or (entries.SOME_SUBAGENT if found.kind == event.SUBAGENT else ""),
        cwd=call.cwd,
        branch=call.branch or "",
        tool=found.tool,
        tool_input=found.tool_input,
        call_id=found.call_id,
        failed=found.failed,
    )
    if entry.kind == entries.TOOL and entry.failed is None and found.call_id and found.transcript_path:
        from .rollout import exit_code_of

        if (code := exit_code_of(found.call_id, found.transcript_path)) is not None:
            entry.failed = code != 0
    return entry
