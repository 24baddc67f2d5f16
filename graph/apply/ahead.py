"""Preparing the next slow batch at low priority, while the applier commits the last and serves live writes."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from ...schema.events import Event
from ..outbox.lanes import next_slow
from ..priority import BackgroundThreads
from ..store.backend import Backend
from .batch import prepare_batch

# What these prepare does not depend on the batch before having been applied.
_KINDS = ("observe", "remember", "read_imported")


class Ahead:
    def __init__(self, backend: Backend, on_ready: Callable[[], None]) -> None:
        self._backend = backend
        self._on_ready = on_ready
        self._threads = BackgroundThreads(1, "prepare")
        self._burst_threads = BackgroundThreads(1, "prepare-burst")
        self._events: list[Event] = []
        self._future: Future[Any] | None = None

    @staticmethod
    def handles(events: list[Event]) -> bool:
        return events[0].kind in _KINDS

    @property
    def working(self) -> bool:
        return self._future is not None and not self._future.done()

    def take(self, head: list[Event], cut: Callable[[list[Event]], list[Event]]) -> tuple[list[Event], Any] | None:
        """The first events of `head` with what was prepared for them, or None if that has only now begun."""
        events, future = self._events, self._future
        # Meanwhile some may have been forgotten, or moved to another project or lane.
        if future is None or _content(head[: len(events)]) != _content(events):
            self._begin(cut(head))
            return None
        self.discard()
        following = cut(next_slow(self._backend.outbox, events[-1]))
        if following and self.handles(following):
            self._begin(following)
        # After a failure the batch is prepared again in the open, where the event at fault is found.
        return events, None if future.exception() else future.result()

    def at_low_priority(self, events: list[Event]) -> Any:
        """What was prepared for them, or None after a failure."""
        future = self._burst_threads.pool().submit(prepare_batch, self._backend, events)
        return None if future.exception() else future.result()

    def discard(self) -> None:
        self._events, self._future = [], None

    def _begin(self, events: list[Event]) -> None:
        self._events, self._future = events, self._threads.pool().submit(prepare_batch, self._backend, events)
        self._future.add_done_callback(lambda future: self._on_ready())


def _content(events: list[Event]) -> list[object]:
    return [(event.id, event.project, event.body) for event in events]
