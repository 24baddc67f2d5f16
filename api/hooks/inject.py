"""What a hook gives the agent: the brief at the start, and what bears on a prompt or on a file."""

from __future__ import annotations

import os
import time

from ...schema.files import SHARED_FOLDER
from ..hosts import event
from .call import HookCall
from .faults import Logged
from .notes import last_fired
from .told import Telling

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PROMPT_TOKENS = 1_500
FILE_TOKENS = 400
_CONTEXT = (
    "query($project: String!, $query: String, $file: String, $symbols: [String!], $tokens: Int!, $chars: Int, "
    "$reader: Reader, $prompt: PromptInput, $branch: String) { context(project: $project, query: $query, "
    "file: $file, symbols: $symbols, budgetTokens: $tokens, maxChars: $chars, reader: $reader, "
    "asOf: {branch: $branch}) { text marks reasons } "
    "restatementWanted(project: $project, prompt: $prompt) { mayReplaceId mayReplaceText } }"
)
_BRIEF = "query($project: String!, $branch: String) { brief(project: $project, asOf: {branch: $branch}) { text } }"
# Of a session's tokens: what files may take in all, and what is kept back for the brief after a compaction.
_ALL_FILES_TOKENS = 1_200
_KEPT_BACK_TOKENS = 700
_LEAST_TOKENS = 200
_LEAST_CHARS = 300
QUERY_CHARS = 4_000
_OWN_HOOK_SECONDS = 3 * 86_400
# What is left of the hook's two seconds for reading the fallback.
_UNAIDED_SECONDS = 0.7
_DEFINITION = (
    r"\b(?:def|class|func|function|fn|const|type|struct|interface) +(?:\([^)\n]*\) *)?(\w+(?:_|[a-z][A-Z])\w+)"
)
_MOST_SYMBOLS = 30


def injection(call: HookCall, telling: Telling, max_chars: int) -> str:
    if not call.may_inject or max_chars < _LEAST_CHARS or _own_hook_answers(call):
        return ""
    brief = _brief(call, telling, max_chars) if _wants_brief(call, telling) else ""
    room = max_chars - len(brief) - 2
    if call.switch.settings["inject"] != "prompt" or call.observation is None or room < _LEAST_CHARS:
        return brief
    bearing = _on_prompt if call.event.kind == event.PROMPT else _on_file
    return "\n\n".join(filter(None, (brief, bearing(call, telling, call.observation, room))))


def _wants_brief(call: HookCall, telling: Telling) -> bool:
    """Some hosts take no context at a start, or have no start after compaction. They get it with the next event."""
    found = call.event
    if found.kind == event.SUBAGENT_START:
        return True
    if found.agent:
        return False
    is_owed = (telling.compacted_at > 0 or found.brings_brief) and telling.is_brief_owed()
    return is_owed or found.kind == event.START or (found.kind == event.PROMPT and found.source == "startup")


def _brief(call: HookCall, telling: Telling, max_chars: int) -> str:
    from ...graph.context.ready import brief_path, read_brief
    from .news import news

    brief = ""
    # On a second machine the graph may know a project that has no brief on this disk yet.
    if not os.path.exists(brief_path(call.home, call.project)):
        answer = call.ask(_BRIEF, project=call.project, branch=call.unlanded)
        brief = (answer.get("brief") or {}).get("text", "")
    brief = brief or read_brief(
        call.home,
        call.project,
        max_chars,
        lambda since: news(call.home, call.hook, call.folder, since),
        branch=call.unlanded,
    )
    return _with_shared(call, telling, brief, max_chars)


def shared_brief(call: HookCall, max_chars: int) -> str:
    """For a project that the memory keeps nothing of. The repository's own files go to no server."""
    if not (call.may_inject and _has_shared_folder(call)) or _own_hook_answers(call):
        return ""
    telling = Telling(call)
    return _with_shared(call, telling, "", max_chars) if _wants_brief(call, telling) else ""


def _with_shared(call: HookCall, telling: Telling, brief: str, max_chars: int) -> str:
    if _has_shared_folder(call):
        with Logged(call.home, call.hook):
            from .shared import SharedFolder

            return SharedFolder(call, telling).brief(brief, max_chars)
    return telling.brief(brief, max_chars)


def _has_shared_folder(call: HookCall) -> bool:
    return os.path.isdir(os.path.join(call.root, SHARED_FOLDER))


def _on_prompt(call: HookCall, telling: Telling, observation: dict[str, Any], max_chars: int) -> str:
    from .request import question, request

    under_way = not telling.is_first_prompt()
    tokens = min(PROMPT_TOKENS, telling.tokens_left() - _KEPT_BACK_TOKENS)
    asked = {"query": observation["text"][:QUERY_CHARS], "tokens": tokens, "chars": max_chars}
    told, wanted = _context(call, telling, "prompt", asked | {"prompt": question(call, observation)}, under_way)
    line = request(call, telling, observation["key"], wanted, max_chars - len(told) - 2) if wanted else ""
    return "\n\n".join(filter(None, (told, line)))


def _on_file(call: HookCall, telling: Telling, observation: dict[str, Any], max_chars: int) -> str:
    file = next((file for file in observation.get("files", ()) if telling.first_time(f"file {file}")), None)
    if file is None:
        return ""
    import re

    left = min(telling.tokens_left() - _KEPT_BACK_TOKENS, _ALL_FILES_TOKENS - telling.tokens_spent("file"))
    symbols = list(dict.fromkeys(re.findall(_DEFINITION, call.event.text[:200_000])))[:_MOST_SYMBOLS]
    asked = {"file": file, "symbols": symbols, "tokens": min(FILE_TOKENS, left), "chars": max_chars}
    return _context(call, telling, "file", asked, under_way=True)[0]


def _context(
    call: HookCall, telling: Telling, cause: str, asked: dict[str, Any], under_way: bool
) -> tuple[str, dict[str, Any] | None]:
    """What is told, and whether the daemon wants the prompt restated."""
    if asked["tokens"] < _LEAST_TOKENS:
        return "", None
    reader = {"session": call.event.session, "host": call.host, "told": telling.marks(), "underWay": under_way}
    since = telling.compacted_at
    stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(since))
    sent = asked | {"project": call.project, "branch": call.unlanded, "reader": reader | {"since": stamp}}
    data = call.ask(_CONTEXT, spare_seconds=_UNAIDED_SECONDS, **sent)
    answer = data.get("context")
    if answer is None and os.path.exists(call.home.file("fallback.sqlite")):
        from .unaided import context

        answer = context(call, asked | {"reader": reader | {"since": int(since * 1e6)}})
    told = telling.give(cause, answer["text"], answer["marks"], asked.get("file"), answer["reasons"]) if answer else ""
    if not (told or data.get("context")) and "query" in asked and _has_shared_folder(call):
        from .shared import SharedFolder

        told = SharedFolder(call, telling).on_prompt(asked["query"], asked["tokens"], asked["chars"])
    return told, data.get("restatementWanted")


def _own_hook_answers(call: HookCall) -> bool:
    """A host that runs both its own hook and Claude Code's would get everything twice."""
    return call.host != call.hook and last_fired(call.home).get(call.host, 0) / 1e6 > time.time() - _OWN_HOOK_SECONDS
