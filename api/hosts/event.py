"""What a host's hook reported, in the same words for every host. Hooks import this: keep it light."""

from __future__ import annotations

from ...extractors.sources.values import as_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

START = "start"
END = "end"
PROMPT = "prompt"
TOOL = "tool"
REPLY = "reply"
SUBAGENT_START = "subagent-start"
SUBAGENT = "subagent"
BEFORE_COMPACT = "before-compact"
COMPACTED = "compacted"


class HookEvent:
    """Only `kind` is needed; an adapter leaves out what its host does not say."""

    def __init__(
        self,
        kind: str,
        *,
        session: str = "",
        cwd: str = "",
        text: str = "",
        source: str = "",
        turn: str = "",
        agent: str = "",
        tool: str = "",
        tool_input: Any = None,
        call_id: str = "",
        failed: bool | None = None,
        transcript_path: str = "",
        can_inject: bool = False,
        host: str = "",
        brings_brief: bool = False,
        place: str = "",
    ) -> None:
        self.kind = kind
        self.session = session
        self.cwd = as_path(cwd)
        # The prompt, the reply, the subagent's report, the summary, or the tool's output or error.
        self.text = text
        # Why it happened: "startup", "resume" or "compact" for a start, "manual" or "auto" for compaction.
        self.source = source
        # The host's id for the prompt that is being answered.
        self.turn = turn
        # The subagent's id, within one.
        self.agent = agent
        self.tool = tool
        self.tool_input = tool_input
        self.call_id = call_id
        self.failed = failed
        self.transcript_path = transcript_path
        # Whether the host gives the model what the hook prints for this event.
        self.can_inject = can_inject
        # The host that sent it, when that is not the one whose hook ran. Cursor runs Claude Code's hooks too.
        self.host = host
        # The host takes no context at a start, so this event brings the brief if that is still owed.
        self.brings_brief = brings_brief
        # Where it stands in the transcript, if it was read from there and not reported.
        self.place = place
        # Earlier steps, read from the transcript, for which the host may have run no hook.
        self.missed: list[HookEvent] = []

    def __repr__(self) -> str:
        return f"HookEvent({', '.join(f'{name}={value!r}' for name, value in vars(self).items() if value)})"
