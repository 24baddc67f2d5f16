"""What a hook gives the agent: the brief at the start, and if the user asked, what bears on a prompt or a file."""

from __future__ import annotations

import os
import time

from . import event
from .call import HookCall
from .fired import last_fired

_CONTEXT = (
    "query($project: String!, $query: String, $file: String, $tokens: Int!, $chars: Int) {"
    "context(project: $project, query: $query, file: $file, budgetTokens: $tokens, maxChars: $chars) { text } }"
)
_BRIEF_TOKENS = 2_000
_PROMPT_TOKENS = 1_000
_FILE_TOKENS = 500
_QUERY_CHARS = 4_000
_LEAST_CHARS = 300
_COMPACTION_SECONDS = 900
_OWN_HOOK_SECONDS = 3 * 86_400


def injection(call: HookCall, max_chars: int) -> str:
    found = call.event
    if not found.agent and (found.kind in (event.BEFORE_COMPACT, event.COMPACTED) or found.source == "compact"):
        _note_compaction(call)
    if not call.may_inject or max_chars < _LEAST_CHARS or _own_hook_answers(call):
        return ""
    brief = _brief(call, max_chars) if _wants_brief(call) else ""
    room = max_chars - len(brief) - 2
    if call.switch.settings["inject"] != "prompt" or call.observation is None or room < _LEAST_CHARS:
        return brief
    return "\n\n".join(filter(None, (brief, _unseen(call, _relevant(call, room)))))


def _note_compaction(call: HookCall) -> None:
    """One compaction can come as three events, and it counts once."""
    found = call.event
    # Gemini CLI sends this before every turn, whether or not it goes on to compact.
    if call.host == "gemini-cli" and found.source != "manual":
        return
    last = call.notes.values(f"{call.hook} compaction")[-1:]
    if found.kind == event.BEFORE_COMPACT or not last or time.time() - float(last[0]) > _COMPACTION_SECONDS:
        call.notes.add(f"{call.hook} compaction", str(time.time()))


def _wants_brief(call: HookCall) -> bool:
    """Some hosts take no context at a start, or have no start after compaction. They get it with the next event."""
    found = call.event
    if found.kind == event.SUBAGENT_START:
        return True
    if found.agent:
        return False
    is_owed = bool(call.notes.values(f"{call.hook} compaction")) and _first_time(call, "brief")
    return is_owed or found.kind == event.START or (found.kind == event.PROMPT and found.source == "startup")


def _brief(call: HookCall, max_chars: int) -> str:
    from ..context.ready import brief_path, read_brief
    from .news import news

    # On a second machine the graph may know a project that has no brief on this disk yet.
    is_ready = os.path.exists(brief_path(call.home, call.project))
    brief = "" if is_ready else _context(call, max_chars, tokens=_BRIEF_TOKENS)
    brief = brief or read_brief(call.home, call.project, max_chars, lambda since: news(call, since))
    if call.switch.settings["inject"] == "prompt":
        _unseen(call, brief)
    return brief


def _relevant(call: HookCall, max_chars: int) -> str:
    observation = call.observation or {}
    if call.event.kind == event.PROMPT:
        about = {"query": observation["text"][:_QUERY_CHARS], "tokens": _PROMPT_TOKENS}
    elif file := next((file for file in observation.get("files", ()) if _first_time(call, f"file {file}")), None):
        about = {"file": file, "tokens": _FILE_TOKENS}
    else:
        return ""
    return _context(call, max_chars, **about)


def _context(call: HookCall, max_chars: int, **about: object) -> str:
    answer = call.ask(_CONTEXT, project=call.project, chars=max_chars, **about)
    return str((answer.get("context") or {}).get("text", ""))


def _unseen(call: HookCall, text: str) -> str:
    """The text, unless the agent has all its items in view already."""
    new = [line for line in text.split("\n") if line.startswith("- ") and _first_time(call, f"item {line}")]
    return text if new else ""


def _first_time(call: HookCall, name: str) -> bool:
    """Compaction takes what was injected out of view, so after it everything is new again."""
    compactions = len(call.notes.values(f"{call.hook} compaction"))
    return call.notes.first_time(f"{call.hook} {call.event.agent} {compactions} {name}")


def _own_hook_answers(call: HookCall) -> bool:
    """A host that runs both its own hook and Claude Code's would get everything twice."""
    return call.host != call.hook and last_fired(call.home).get(call.host, 0) / 1e6 > time.time() - _OWN_HOOK_SECONDS
