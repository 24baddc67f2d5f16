"""Everything that goes in one `forget`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ...schema.rows import AssertionRow


@dataclass
class Doomed:
    observations: set[str] = field(default_factory=set)
    assertions: dict[str, AssertionRow] = field(default_factory=dict)
    # The spans to cut from observations that stay, and their text before the cut.
    cuts: dict[str, list[tuple[int, int]]] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)
    entity_keys: set[str] = field(default_factory=set)
    session_keys: set[str] = field(default_factory=set)
    # The ids of other features' records, by label.
    others: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    unknown: list[str] = field(default_factory=list)

    def add_assertions(self, assertions: Sequence[AssertionRow]) -> None:
        self.assertions |= {assertion["id"]: assertion for assertion in assertions}
