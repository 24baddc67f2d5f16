"""The prompt that an agent is working on. Hooks have just captured it, and it is no answer to itself."""

from collections.abc import Iterable

from ...extractors.terms import terms
from ...schema.events import Event
from ...schema.kinds import Role
from ...schema.times import SECOND
from ..outbox.append import now
from ..outbox.store import Outbox

_RECENT = 2 * 3_600 * SECOND
_MOST_CHARS = 20_000
_MOSTLY = 0.6
# Fewer terms out of a longer prompt are a search for a subject.
_FEWEST_TERMS_OF_A_PART = 3
# A subagent's report and a summary come in the middle of a turn.
_WENT_ON = """
SELECT 1 FROM events WHERE position > ? AND project = ? AND json_extract(body, '$.session') = ? AND (
  kind = 'observe' AND json_extract(body, '$.role') <> 'TOOL'
    AND coalesce(json_extract(body, '$.extract'), 1) AND json_extract(body, '$.source') IS NULL
  OR kind = 'checkpoint' AND json_extract(body, '$.cause') = 'SESSION_END')
LIMIT 1
"""


class AskingPrompts:
    """The recent, unanswered prompts of hooked sessions that the query repeats.

    The outbox tells, because it has this machine's sessions only, and has them before the graph and without it.
    """

    def __init__(self, outbox: Outbox, query: str) -> None:
        self._outbox, self._query, self._since = outbox, query, now() - _RECENT
        self._verdicts: dict[str, bool] = {}

    def among(self, records: Iterable[tuple[str, str, int]]) -> set[str]:
        """Each record is an id, a role and a time."""
        recent = {record for record, role, at in records if role == Role.USER and at > self._since}
        if unknown := list(recent - self._verdicts.keys()):
            self._verdicts |= dict.fromkeys(unknown, False)
            self._verdicts |= {event.id: self._is_asking(event) for event in self._outbox.events(unknown)}
        return {record for record in recent if self._verdicts[record]}

    def _is_asking(self, event: Event) -> bool:
        body = event.body
        # An import gives the same keys, and names its file.
        hooked = event.kind == "observe" and body.get("key", "").startswith("session:") and "source" not in body
        return (
            hooked
            and repeats(self._query, body["text"])
            and not self._outbox.select(_WENT_ON, event.position, event.project, body.get("session"))
        )


def repeats(query: str, prompt: str) -> bool:
    """Whether the query is the prompt, a part of it, or a near copy."""
    asked, said = set(terms(query[:_MOST_CHARS])), set(terms(prompt[:_MOST_CHARS]))
    shared = len(asked & said)
    if shared >= _MOSTLY * len(said):
        return shared > 0 or query.split() == prompt.split()
    return shared >= max(_FEWEST_TERMS_OF_A_PART, _MOSTLY * len(asked))
