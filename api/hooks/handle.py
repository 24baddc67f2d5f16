"""From a host's payload to what the hook prints: capture, then injection, then reactions. Keep this light."""

from __future__ import annotations

import json
import os
import sys

from ...graph.home import Home
from ...schema.errors import BadInput
from ..control.wake import wake
from ..hosts import event
from . import reactions
from .call import HookCall
from .capture import capture
from .faults import Logged
from .fired import record_firing
from .inject import injection
from .notes import remove_old_notes
from .told import Telling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType
    from typing import Any

# Hosts replace a longer injection with a preview.
_MAX_CONTEXT_CHARS = 9_500
_API = __name__.removesuffix(".hooks.handle")


def handle(home: Home, hook: str, given: bytes) -> str:
    host = _host(hook)
    payload: dict[str, Any] = {}
    context = ""
    with Logged(home, hook):
        payload = _payload(given)
        record_firing(home, hook)
        if found := host.read(payload):
            context = _act(HookCall(home, hook, found), getattr(host, "MAX_CONTEXT_CHARS", _MAX_CONTEXT_CHARS))
    return str(host.reply(payload, context))


def _act(call: HookCall, max_chars: int) -> str:
    if call.switch.refusal(call.project, call.cwd):
        return ""
    with Logged(call.home, call.hook):
        capture(call)
    texts, telling = [], Telling(call)
    for name in _reaction_names():
        with Logged(call.home, call.hook):
            text = _module(f"{reactions.__name__}.{name}").react(call)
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


def _host(name: str) -> ModuleType:
    stem = name.replace("-", "_")
    path = os.path.join(os.path.dirname(os.path.dirname(__file__)), "hosts", "adapters", stem + ".py")
    if not stem.isidentifier() or stem.startswith("_") or not os.path.exists(path):
        raise BadInput("There is no such host. `everwhen install --help` lists them.")
    return _module(f"{_API}.hosts.adapters.{stem}")


def _reaction_names() -> list[str]:
    # `schema.discovery` would import `pkgutil`, and with it `typing`.
    return sorted(name[:-3] for name in os.listdir(reactions.__path__[0]) if name.endswith(".py") and name[0] != "_")


def _module(name: str) -> ModuleType:
    __import__(name)
    return sys.modules[name]
