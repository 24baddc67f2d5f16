"""Asking the agent, in one line, to put what a prompt settles into a sentence. Keep this light."""

from __future__ import annotations

import json
import time

from ...extractors.fence import as_request
from ...schema.ids import observation_id
from ..control.serving import has_tools
from .call import HookCall
from .told import Telling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CAUSE = "request"
_PER_SESSION = 3
# A longer prompt is mostly pasted, or the specification of one task.
_PROMPT_CHARS = 1_500
_QUOTED_CHARS = 160


def question(call: HookCall, observation: dict[str, Any]) -> dict[str, Any] | None:
    """What to ask the daemon about the prompt, if a request may be made at all."""
    is_the_users = observation["role"] == "USER" and observation.get("extract", True)
    if not is_the_users or call.unstored or len(observation["text"]) > _PROMPT_CHARS:
        return None
    if len(call.notes.values(CAUSE)) >= _PER_SESSION or not has_tools(call.home, call.host, call.project):
        return None
    seconds, fraction = divmod(observation["at"], 1_000_000)
    at = f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(seconds))}.{fraction:06}Z"
    return {"text": observation["text"], "session": observation.get("session"), "at": at}


def request(call: HookCall, telling: Telling, key: str, wanted: dict[str, Any], max_chars: int) -> str:
    """`key` is the prompt's, and `wanted` the daemon's answer."""
    line = (
        "If this prompt settles something that outlasts the task, call everwhen's `remember` with it as one sentence "
        f'that stands alone, in the user\'s language, and restates="{observation_id(call.project, key)}".'
    )
    if earlier := " ".join((wanted["mayReplaceText"] or "").split()):
        quoted = json.dumps(earlier[:_QUOTED_CHARS] + "…" * (len(earlier) > _QUOTED_CHARS), ensure_ascii=False)
        line += f' Only if it replaces the recorded {quoted}, add supersedes="{wanted["mayReplaceId"]}".'
    if len(text := as_request(line)) > max_chars:
        return ""
    call.notes.add(CAUSE)
    return telling.give(CAUSE, text, [])
