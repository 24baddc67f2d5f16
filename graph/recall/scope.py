"""The passages that a search may return, as each index needs to be told. Every filter applies before the cut."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...schema.times import OPEN
from ..queries.view import View, in_its_times
from ..store.search_indexes import scope_token

# Lucene refuses a query of over 1,024 clauses. More projects than this are left to `condition` alone.
_MOST_IN_LUCENE = 500


@dataclass(frozen=True)
class RecallFilter:
    since: int | None = None
    until: int | None = None
    kinds: Sequence[str] | None = None
    session: str | None = None
    roles: Sequence[str] | None = None
    tiers: Sequence[str] | None = None

    @property
    def choices(self) -> dict[str, list[str]]:
        """The values that each property may have. An empty list narrows nothing, like an absent one."""
        sessions = None if self.session is None else [self.session]
        choices = {"kind": self.kinds, "role": self.roles, "tier": self.tiers, "session": sessions}
        return {name: list(values) for name, values in choices.items() if values}


class Scope:
    def __init__(self, view: View, wanted: RecallFilter) -> None:
        self.view = view
        self._choices = {"project": list(view.projects)} | wanted.choices
        self.since = -OPEN if wanted.since is None else wanted.since
        self.until = min(view.happened_before, OPEN if wanted.until is None else wanted.until)

    @property
    def parameters(self) -> dict[str, Any]:
        chosen = {f"{name}_choices": values for name, values in self._choices.items()}
        return chosen | {"since": self.since, "until": self.until, "in_scope": self.lucene_filter()}

    def condition(self, passage: str) -> str:
        """Uses only what is allowed inside a vector search."""
        tests = [
            f"{passage}.{name} = ${name}_choices[0]" if len(values) == 1 else f"{passage}.{name} IN ${name}_choices"
            for name, values in self._choices.items()
        ]
        return " AND ".join([*tests, f"{passage}.at >= $since AND {passage}.at < $until", in_its_times(passage)])

    def matching(self) -> str:
        """Cypher: each `p` that `$lucene` finds, with its `score`. They stream by score, so a cut can come later."""
        return f"{self.view.graph.dialect.matching('$lucene')} WHERE score > 0 AND {self.condition('p')}"

    def nearest(self, limit: str | int) -> str:
        """Cypher: each `p` that is among the nearest to `$vector`, with its `similarity`."""
        return self.view.graph.dialect.nearest("$vector", self.condition("p"), "$in_scope", limit)

    def lucene(self, terms: Sequence[str]) -> str:
        """Terms hold only letters, digits and `-./_+#`, so quotes are enough to keep them text. `^0` adds no score."""
        quoted = " ".join(f'"{term}"' for term in terms)
        return f"{self.lucene_filter()} +terms:({quoted})"

    def lucene_filter(self, but_session: str | None = None) -> str:
        listed = {name: values for name, values in self._choices.items() if len(values) <= _MOST_IN_LUCENE}
        scopes = [" ".join(scope_token(name, value) for value in values) for name, values in listed.items()]
        left_out = "" if but_session is None else f" -scope:{scope_token('session', but_session)}"
        return (" ".join(f"+scope:({tokens})^0" for tokens in scopes) or "+(*:*)^0") + left_out
