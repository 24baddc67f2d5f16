"""What one agent has been told: nothing twice between compactions, and no more than a session's tokens."""

from __future__ import annotations

import time

from ..hosts import event
from .call import HookCall

SESSION_TOKENS = 5_000
_COMPACTION_SECONDS = 900
_PROMPT_CHARS = 2_000


class Telling:
    def __init__(self, call: HookCall) -> None:
        self._call, self._notes, found = call, call.notes, call.event
        if not found.agent and (found.kind in (event.BEFORE_COMPACT, event.COMPACTED) or found.source == "compact"):
            self._note_compaction()
        # A host that starts a known session afresh has lost what was injected into it.
        if found.kind in (event.START, event.PROMPT) and found.source in ("startup", "clear"):
            self._notes.add(f"{call.hook} start")
        if found.kind == event.START and not found.can_inject:
            self._notes.add(f"{call.hook} silent start")
        compactions = self._notes.values(f"{call.hook} compaction")
        # In seconds since 1970, or 0.
        self.compacted_at = float(compactions[-1]) if compactions else 0
        # Each hook keeps its own notes, as two may be sent the same events; so does each subagent.
        self._agent = f"{call.hook} {found.agent} {len(self._notes.values(f'{call.hook} start'))}"
        self._view = f"{self._agent} {len(compactions)}"

    def first_time(self, name: str) -> bool:
        """Compaction takes what was injected out of view, so after it everything is new again."""
        return self._notes.first_time(f"{self._view} {name}")

    def is_brief_owed(self) -> bool:
        """True once after each compaction, and after each start at which the host took no context."""
        return self.first_time(f"brief {len(self._notes.values(f'{self._call.hook} silent start'))}")

    def is_first_prompt(self) -> bool:
        return self._notes.first_time(f"{self._agent} prompt")

    def marks(self) -> list[str]:
        return " ".join(self._notes.values(f"{self._view} marks")).split()

    def mark(self, marks: list[str]) -> None:
        self._notes.add(f"{self._view} marks", " ".join(marks))

    def kept_out(self) -> set[str]:
        """The ids of the lines that a person marked as wrong or unhelpful."""
        from ...graph.context.kept_out import marks_on_disk, out_of_brief

        return out_of_brief(marks_on_disk(self._call.home, self._call.project))

    def tokens_spent(self, cause: str = "") -> int:
        spent = (each.split() for each in self._notes.values(f"{self._agent} tokens"))
        return sum(int(tokens) for tokens, given_for in spent if cause in ("", given_for))

    def tokens_left(self) -> int:
        return SESSION_TOKENS - self.tokens_spent()

    def brief(self, text: str, max_chars: int) -> str:
        """As much of it as is new and fits."""
        import re

        from ...extractors.tokens import count_tokens
        from ...graph.context.kept_out import item_id
        from ...graph.context.layout import entries_of, lay_out, lay_out_within

        told, out = self.marks(), self.kept_out()
        entries = [each for each in entries_of(text) if _mark(each[1]) not in told and item_id(each[1]) not in out]
        while entries and count_tokens(lay_out(entries)) > self.tokens_left():
            entries.pop()
        text = lay_out_within(entries, max_chars)
        facts = re.findall(r"\b(fact_[0-9a-f]{20})\]$", text, re.MULTILINE)
        return self.give("start", text, [*facts, *(_mark(line) for _, line in entries_of(text))])

    def give(
        self, cause: str, text: str, marks: list[str], about: str | None = None, reasons: list[str] | None = None
    ) -> str:
        """Notes that the text is given, and returns it."""
        if text:
            from ...extractors.tokens import count_tokens
            from ...graph.context.journal import note_told

            call, tokens = self._call, count_tokens(text)
            self.mark(marks)
            self._notes.add(f"{self._agent} tokens", f"{tokens} {cause}")
            cause = f"{cause} of a subagent" if call.event.agent else cause
            entry = {"host": call.host, "cause": cause, "file": about, "tokens": tokens, "reasons": reasons or []}
            note_told(call.home, call.project, call.event.session, entry | self._occasion() | {"text": text})
        return text

    def _occasion(self) -> dict[str, str]:
        """The prompt or the tool call that the hook ran for."""
        from ...schema.ids import observation_id

        if (said := self._call.observation) is None:
            return {}
        turn = {"turn": observation_id(self._call.project, said["key"])}
        return turn | {"prompt": said["text"][:_PROMPT_CHARS]} if self._call.event.kind == event.PROMPT else turn

    def _note_compaction(self) -> None:
        """One compaction can come as three events, and it counts once."""
        call, found = self._call, self._call.event
        # Gemini CLI sends this before every turn, whether or not it goes on to compact.
        if call.host == "gemini-cli" and found.source != "manual":
            return
        last = self._notes.values(f"{call.hook} compaction")[-1:]
        if found.kind == event.BEFORE_COMPACT or not last or time.time() - float(last[0]) > _COMPACTION_SECONDS:
            self._notes.add(f"{call.hook} compaction", str(time.time()))


def _mark(line: str) -> str:
    from ...schema.ids import derived_id

    return derived_id("line", line)
