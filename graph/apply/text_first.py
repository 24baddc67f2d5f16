"""A large import of sessions in three passes, so that search finds all of it early: text, vectors, and then reading."""

from collections.abc import Callable, Iterator, Sequence

from ...schema.events import Event
from ..accept import Acceptor
from ..outbox.lanes import imports_at_least
from ..store.backend import Backend
from ..store.database import Row

# Fewer are applied whole within seconds.
_FEWEST_QUEUED = 400
# About half a second of work.
_TURNS_PER_EVENT, _CHARS_PER_EVENT = 400, 50_000

_AWAITING = """
MATCH (o:Observation {awaits_reading: true}) MATCH (p:Project {name: o.project}) WHERE p.restoring IS NULL
WITH o ORDER BY o.position
RETURN o.project AS project, collect([o.id, size(o.text)]) AS turns
"""


class TextFirst:
    def __init__(self, backend: Backend, may_write: Callable[[str], bool]) -> None:
        self._backend, self._may_write = backend, may_write
        # Some turns may await reading, with no event queued for that yet.
        self.has_begun = False

    def takes(self, events: Sequence[Event]) -> bool:
        """Once it has begun it goes on, so that turns are read in the order in which they were sent."""
        if not all(event.kind == "observe" and event.bulk and "session" in event.body for event in events):
            return False
        self.has_begun = self.has_begun or imports_at_least(self._backend.outbox, _FEWEST_QUEUED)
        return self.has_begun

    def queue_reading(self) -> bool:
        """The marks are in the graph, so this also resumes after a crash or a restore. False if nothing was due."""
        if not self.has_begun:
            return False
        acceptor = Acceptor(self._backend, "", self._backend.zone)
        self._backend.outbox.append(
            [
                acceptor.event("read_imported", row["project"], body, bulk=True)
                for row in self._backend.graph.administer(_AWAITING)
                if self._may_write(row["project"])
                for body in _bodies(row["turns"])
            ]
        )
        self.has_begun = False
        return True


def _bodies(turns: Sequence[tuple[str, int]]) -> Iterator[Row]:
    ids: list[str] = []
    chars = 0
    for place, (turn, size) in enumerate(turns, 1):
        ids.append(turn)
        chars += size
        if place == len(turns) or len(ids) >= _TURNS_PER_EVENT or chars >= _CHARS_PER_EVENT:
            yield {"observations": ids, "automatic": True}
            ids, chars = [], 0
