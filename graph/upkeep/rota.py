"""Which projects this home looks after, and when it last did. On a shared server it leaves the others alone."""

import json
import threading
from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

from ...schema.events import Event
from ..outbox.store import Outbox

_KEY = "upkeep_rota"
_ADDING = ("observe", "remember")


@dataclass(frozen=True)
class Duty:
    # Whether anything was added since the last consolidation.
    grown: bool = True
    consolidated_at: int = 0
    retained_at: int = 0


class Rota:
    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._lock = threading.Lock()
        self._duties = {name: Duty(*fields) for name, fields in json.loads(outbox.meta(_KEY, "{}")).items()}

    def duties(self) -> dict[str, Duty]:
        with self._lock:
            return dict(self._duties)

    def note(self, events: Sequence[Event]) -> None:
        """Of a batch that was applied."""
        event = events[0]
        if event.kind in _ADDING:
            self.update(event.project, grown=True)
        elif event.kind in ("forget_project", "move_project"):
            with self._lock:
                self._duties.pop(event.project, None)
                self._save()
            if "into" in event.body:
                self.update(event.body["into"], grown=True)

    def update(self, project: str, **changes: int) -> None:
        with self._lock:
            duty = replace(self._duties.get(project, Duty()), **changes)  # type: ignore[arg-type]
            if duty != self._duties.get(project):
                self._duties[project] = duty
                self._save()

    def _save(self) -> None:
        self._outbox.set_meta(_KEY, json.dumps({name: astuple(duty) for name, duty in self._duties.items()}))
