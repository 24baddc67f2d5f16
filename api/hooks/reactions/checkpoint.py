"""A checkpoint before compaction and at the end of a session. It needs no turn from the model."""

from __future__ import annotations

from ...hosts import event
from ..call import HookCall

_CAUSES = {event.BEFORE_COMPACT: "COMPACTION", event.END: "SESSION_END"}
_SAME_MOMENT = 60_000_000


def react(call: HookCall) -> None:
    found = call.event
    if found.kind not in _CAUSES or not found.session or found.agent:
        return
    # Gemini CLI announces compaction before every turn, whether or not it goes on to compact.
    if call.host == "gemini-cli" and found.kind == event.BEFORE_COMPACT and found.source != "manual":
        return
    from ....extractors.cut import redacted_within
    from ....extractors.redact import redact_name
    from ....graph.outbox.append import append_events, now
    from ....schema.events import Event
    from ....schema.ids import derived_id

    origin = {"session": found.session, "host": call.host, "branch": call.branch}
    body = {name: redacted_within(value, 500, redact_name) for name, value in origin.items() if value}
    at = now()
    # A host may fire twice, or through two hooks.
    checkpoint_id = derived_id("chk", call.project, found.session, found.kind, str(at // _SAME_MOMENT))
    body["cause"] = _CAUSES[found.kind]
    append_events(call.home, [Event(checkpoint_id, "checkpoint", call.project, body, at, call.home.machine)])
