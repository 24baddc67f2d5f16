"""How many events of a backlog go into one transaction, since a live write has to wait for it."""

from ...schema.events import Event

_WANTED_SECONDS = 0.5
# With fewer, what each transaction costs anyway would be most of the work.
_FEWEST = 20


class Pace:
    """What an event costs depends on the facts in it and on the machine, so it is measured."""

    def __init__(self) -> None:
        self._most = float(_FEWEST)

    def cut(self, events: list[Event]) -> list[Event]:
        return events[: int(self._most)]

    def note(self, count: int, seconds: float) -> None:
        """It at most doubles, and a batch that was short anyway says nothing unless it was slow."""
        fitting = max(count * _WANTED_SECONDS / max(seconds, 1e-3), _FEWEST)
        if seconds > _WANTED_SECONDS:
            self._most = min(self._most, fitting)
        else:
            self._most = max(self._most, min(fitting, 2 * count))
