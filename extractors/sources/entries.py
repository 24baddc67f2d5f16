"""One step of an agent session, and the observation that it becomes.

Hooks and transcript readers both come through here, so the same step gets the same text and key from either.
Hooks import this: keep it light.
"""

from __future__ import annotations

from ...schema.files import REWOUND
from ...schema.ids import digest
from .. import fence
from ..cut import redacted_within
from ..redact import redact_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

PROMPT = "prompt"
REPLY = "reply"
TOOL = "tool"
# What a host wrote in place of the turns that it compacted.
SUMMARY = "summary"
# Anything that a host, and not a person or a model, put into the conversation.
NOTICE = "notice"

# The `agent` where a host's hook and transcript have no id for it in common.
SOME_SUBAGENT = "subagent"
MACHINE_NOTICE = "machine notice"
# Their hooks and their transcripts do not both carry a tool call's id.
_HOSTS_WITHOUT_CALL_IDS = ("cursor", "gemini-cli")


class Entry:
    """`text` is a tool call's output or error. `agent` is set within a subagent."""

    def __init__(
        self,
        kind: str,
        text: str = "",
        *,
        session: str = "",
        agent: str = "",
        at: int | None = None,
        cwd: str = "",
        branch: str = "",
        line: int | None = None,
        tool: str = "",
        tool_input: Any = None,
        call_id: str = "",
        failed: bool | None = None,
        rewound: bool = False,
    ) -> None:
        self.kind = kind
        self.text = text
        self.session = session
        self.agent = agent
        self.at = at
        self.cwd = cwd
        self.branch = branch
        self.line = line
        self.tool = tool
        self.tool_input = tool_input
        self.call_id = call_id
        self.failed = failed
        self.rewound = rewound

    def but(self, **changes: Any) -> Entry:
        return Entry(**{**vars(self), **changes})


class Dropped(Exception):
    """The entry is not kept. The message is the reason."""


class Step:
    """`fields` are those of an observation draft, redacted, less the key.

    Steps of one session with the same `identity` are repeats, and are told apart by their number. Two with the same
    `identity` and `mark` are one step seen twice; an empty mark proves nothing.
    """

    def __init__(self, fields: dict[str, Any], identity: str, mark: str = "") -> None:
        self.fields = fields
        self.identity = identity
        self.mark = mark
        # If its identity follows from a text that was masked: that text as it was, and what gives the identity.
        self.unmasked: tuple[str, Callable[[str], str]] | None = None

    def key(self, earlier_marks: list[str]) -> str:
        """`earlier_marks` are those of the distinct steps of this identity so far."""
        number = earlier_marks.index(self.mark) if self.is_among(earlier_marks) else len(earlier_marks)
        return f"session:{self.identity}:{number}"

    def is_among(self, earlier_marks: list[str]) -> bool:
        return bool(self.mark) and self.mark in earlier_marks


def step_of(entry: Entry, host: str, root: str, is_ignored: Callable[[str], bool]) -> Step:
    """Files under `root` are named relative to it. Raises `Dropped`."""
    if entry.kind == NOTICE:
        raise Dropped(MACHINE_NOTICE)
    step = _tool_step(entry, host, root, is_ignored) if entry.kind == TOOL else _message_step(entry, host)
    origin = {"session": entry.session, "branch": entry.branch, "author": entry.agent and "subagent", "host": host}
    step.fields |= {name: redacted_within(value, 500, redact_name) for name, value in origin.items() if value}
    if entry.at is not None:
        step.fields["at"] = entry.at
    return step


def _message_step(entry: Entry, host: str) -> Step:
    from .notices import said_in_prompt, said_in_reply

    text = fence.strip(entry.text)
    if entry.text.strip() and not text:
        raise Dropped("recalled memory")
    text = said_in_prompt(text, host) if entry.kind == PROMPT else said_in_reply(text, entry.kind == SUMMARY)
    if not text:
        raise Dropped(MACHINE_NOTICE)
    said, text = text.strip(), redacted_within(text).strip()
    if not text:
        raise Dropped("private")
    # A subagent's prompt was written by the main agent.
    fields: dict[str, Any] = {"text": text, "role": "USER" if entry.kind == PROMPT and not entry.agent else "ASSISTANT"}
    # A summary restates old decisions at a new date, which would revive reversed ones. Subagents decide nothing.
    if entry.kind == SUMMARY or entry.agent:
        fields["extract"] = False
    if entry.kind == SUMMARY:
        fields["tags"] = ["summary"]
    if entry.rewound:
        fields |= {"extract": False, "tags": [*fields.get("tags", ()), REWOUND]}

    def identity(text: str) -> str:
        # Gemini CLI gives its hook all the replies of a turn as one text.
        text = text.rpartition("\n")[2] if host == "gemini-cli" and entry.kind == REPLY else text
        return digest(entry.session, entry.agent.removeprefix(SOME_SUBAGENT), entry.kind, "".join(text.split()))

    step = Step(fields, identity(text))
    step.unmasked = (said, identity) if said != text else None
    return step


def _tool_step(entry: Entry, host: str, root: str, is_ignored: Callable[[str], bool]) -> Step:
    from .frames import unframed
    from .tool_calls import ToolCall

    call = ToolCall(entry.tool, entry.tool_input, entry.cwd, root)
    if call.is_ours():
        raise Dropped("everwhen's own tool")
    if call.is_bookkeeping():
        raise Dropped("agent's bookkeeping")
    if any(map(is_ignored, call.paths_touched())):
        raise Dropped("ignored path")
    output, failed = fence.strip(entry.text), None
    if call.command:
        output, failed = unframed(output, host)
    fields = call.fields(output, entry.failed or (entry.failed if failed is None else failed))
    if entry.call_id and host not in _HOSTS_WITHOUT_CALL_IDS:
        # Some models number their calls from the start in every turn.
        return Step(fields, digest(entry.session, TOOL, entry.call_id), digest(fields["text"]))
    subject = fields.get("command") or " ".join(fields.get("files", ())) or fields["text"].partition("\n")[0]
    step = Step(fields, digest(entry.session, TOOL, subject), entry.call_id and digest(entry.call_id))
    if (command := call.command.strip()) and command != subject:
        step.unmasked = (command, lambda text: digest(entry.session, TOOL, text))
    return step
