"""From a host's payload to what the hook prints: capture, then injection, then reactions. Keep this light."""

from __future__ import annotations

import json

from ...graph.context.ready import HOST_CAP_CHARS
from ...graph.home import Home
from ...schema.errors import BadInput
from ..control.wake import wake
from ..hosts import event
from ..hosts.table import ADAPTERS, adapter_of
from ..switch import NOT_SHARED
from .call import HookCall
from .capture import capture, pass_over
from .faults import Logged
from .inject import injection, shared_brief
from .notes import record_firing, remove_old_notes
from .reactions import checkpoint, loops, working_tree
from .told import Telling
from .warning import for_the_agent, new_troubles, shown_to_the_user

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# What else happens on an event, after it was captured and never while the off switch applies. What a reaction returns
# is given to the agent if `call.may_inject`, so it must be fenced. Every hook imports them all.
_REACTIONS: dict[str, Callable[[HookCall], str | None]] = {
    "checkpoint": checkpoint.react,
    "loops": loops.react,
    "working_tree": working_tree.react,
}


def handle(home: Home, hook: str, given: bytes) -> str:
    if (name := hook.replace("_", "-")) not in ADAPTERS:
        raise BadInput("There is no such host. `everwhen install --help` lists them.")
    host = adapter_of(name)
    payload: dict[str, Any] = {}
    context = ""
    with Logged(home, hook):
        payload = _payload(given)
        with Logged(home, hook):
            record_firing(home, hook)
        if found := host.read(payload):
            call = HookCall(home, hook, found)
            context = _act(call)
            if call.troubles:
                return shown_to_the_user(call, host.reply(payload, context))
    return host.reply(payload, context)


def _act(call: HookCall) -> str:
    refusal = call.switch.refusal(call.project, call.cwd)
    if refusal:
        with Logged(call.home, call.hook):
            pass_over(call)
    if refusal == NOT_SHARED:
        from .unshared import notice

        told = notice(call)
        return "\n\n".join(filter(None, (told, shared_brief(call, HOST_CAP_CHARS - len(told) - 2))))
    if refusal:
        return ""
    with Logged(call.home, call.hook):
        capture(call)
    with Logged(call.home, call.hook):
        call.troubles = new_troubles(call)
    warning = for_the_agent(call.troubles)
    texts, telling, max_chars = [warning], Telling(call), HOST_CAP_CHARS - (len(warning) + 2 if warning else 0)
    for name, react in _REACTIONS.items():
        with Logged(call.home, call.hook):
            text = react(call)
            if text and call.may_inject and len(text) <= min(max_chars, telling.tokens_left()):
                texts.append(telling.give(name, text, []))
                max_chars -= len(text) + 2
    with Logged(call.home, call.hook):
        texts.append(injection(call, telling, max_chars))
    # Last, so that the daemon does not answer a prompt with that very prompt.
    wake(call.home)
    if call.event.kind == event.END:
        from ...graph.context.journal import remove_old_journals

        remove_old_notes(call.home)
        remove_old_journals(call.home)
    if given := "\n\n".join(filter(None, texts)):
        from ...graph.context.usage import note_injection

        note_injection(call.home, call.project, given)
    return given


def _payload(given: bytes) -> dict[str, Any]:
    # Cursor on Windows sends one or two byte order marks.
    text = given.decode(json.detect_encoding(given), "replace").lstrip("\ufeff")
    try:
        payload = json.loads(text, strict=False)
    except (ValueError, RecursionError):
        payload = None
    if not isinstance(payload, dict):
        raise BadInput(f"Standard input was not a JSON object ({len(given):,} bytes).")
    return payload
