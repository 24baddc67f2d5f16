"""A large import of sessions in three passes, so that search finds all of it early: text, vectors, and then reading."""

from collections.abc import Callable, Iterator, Sequence

from ...schema.events import Event
from ..accept import Acceptor
from ..outbox.connection import QUEUED
from ..outbox.lanes import has_backlog, imports_at_least
from ..store.backend import Backend
from ..store.database import Row

# Fewer are applied whole within seconds.
_FEWEST_QUEUED = 400
# About half a second of work.
_TURNS_PER_EVENT, _CHARS_PER_EVENT = 400, 50_000

_AWAITING = """
MATCH (o:Observation {awaits_reading: true}) WITH o ORDER BY o.position
RETURN o.project AS project, collect([o.id, size(o.text)]) AS turns, $machine IN collect(DISTINCT o.machine) AS is_ours
"""


class TextFirst:
    def __init__(self, backend: Backend, may_write: Callable[[str], bool]) -> None:
        self._backend, self._may_write = backend, may_write
        # Some turns may await reading, with no event queued for that yet.
        self.has_begun = False

    def takes(self, events: Sequence[Event]) -> bool:
        """Once it has begun it goes on, so that turns are read in the order in which they were sent."""
        are_turns = all(event.kind == "observe" and "session" in event.body for event in events)
        # What follows in a backlog, such as a restatement, counts on the turns before it having been read.
        if not are_turns or has_backlog(self._backend.outbox):
            return False
        self.has_begun = self.has_begun or imports_at_least(self._backend.outbox, _FEWEST_QUEUED)
        return self.has_begun

    def queue_reading(self) -> bool:
        """The marks are in the graph, so this also resumes after a crash or a restore. False if nothing was due."""
        if not self.has_begun:
            return False
        backend = self._backend
        acceptor = Acceptor(backend, "", backend.zone)
        events = [
            acceptor.event("read_imported", row["project"], body, bulk=True)
            for row in backend.graph.administer(_AWAITING, machine=backend.home.machine)
            if row["is_ours"] or self._may_write(row["project"])
            for body in _bodies(row["turns"])
        ]
        # What has come meanwhile may rename or forget their project.
        if not backend.outbox.count(QUEUED):
            backend.outbox.append(events)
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
