"""What the repository's shared folder says, straight from the working tree. Only a repository with one loads this."""

import time

from ...extractors.sources.ledger_entries import Entry
from ...extractors.sources.shared.folder import key_of, read_working_tree
from ...extractors.tokens import count_tokens
from ...graph.context.kept_out import item_id
from ...graph.context.layout import lay_out, lay_out_within
from ...graph.context.ready import SHARED_HEADING, overruled_keys
from ...graph.context.shared_lines import bearing_on, brief_with, line_of
from ...schema.errors import BadInput
from ...schema.ids import assertion_id
from ...schema.settings import Context
from ..capture_settings import cached_settings
from .call import HookCall
from .faults import Logged
from .told import Telling


class SharedFolder:
    def __init__(self, call: HookCall, telling: Telling) -> None:
        self._call, self._telling = call, telling
        folder, today = read_working_tree(call.root), time.strftime("%Y-%m-%d")
        self._problems = folder.problems
        # This user's own word comes before the repository's.
        overruled = overruled_keys(call.home, call.project)
        out = telling.kept_out()
        self._entries = [
            each
            for each in folder.holding()
            if key_of(each.statement) not in overruled and (each.until or "9999") > today
            if not (out and item_id(line_of(each)) in out)
        ]

    def brief(self, brief: str, max_chars: int) -> str:
        for problem in self._problems[:1]:
            Logged(self._call.home, self._call.hook).log(BadInput(problem))
        budget = cached_settings(self._call.home, "context", vars(Context()))["brief_tokens"]
        whole = brief_with(brief, self._entries, len(self._problems), budget, max_chars)
        return self._noted(self._telling.brief(whole, max_chars))

    def on_prompt(self, prompt: str, tokens: int, max_chars: int) -> str:
        told = set(self._telling.marks())
        new = [each for each in bearing_on(prompt, self._entries) if told.isdisjoint(self._marks(each))]
        lines = [(SHARED_HEADING, line_of(each)) for each in new]
        while lines and count_tokens(lay_out(lines)) > tokens:
            lines.pop()
        return self._noted(self._telling.give("prompt", lay_out_within(lines, max_chars), []))

    def _noted(self, text: str) -> str:
        """So that neither a later prompt nor the daemon tells the same again."""
        self._telling.mark([mark for each in self._entries if line_of(each) in text for mark in self._marks(each)])
        return text

    def _marks(self, entry: Entry) -> list[str]:
        """The ids that its fact can have."""
        return [assertion_id(self._call.project, f"{key_of(entry.statement)}0"), *filter(None, [entry.id])]
