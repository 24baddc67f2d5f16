"""What the parts of `context` are given, and how they turn records into items."""

from dataclasses import dataclass, replace
from functools import cached_property

from ...schema.branches import note_of, retired_on
from ...schema.rows import FactRow, ObservationRow
from ...schema.times import OPEN
from ..outbox.append import now
from ..queries.view import View, open_view
from ..recall.offline import current_facts, offline_view
from ..store.backend import Backend
from .items import Item
from .lines import day, fact_parts, origin_of

OFFLINE_FACTS = 1_000


@dataclass(frozen=True)
class Ask:
    """Projects go by their stored names."""

    backend: Backend
    project: str
    also: tuple[str, ...] = ()
    valid_at: int | None = None
    known_at: int | None = None
    branch: str | None = None

    def view(self) -> View:
        view = open_view(self.backend.graph, self.project, self.also, self.valid_at, self.known_at)
        return replace(view, branch=self.branch)

    @cached_property
    def offline_facts(self) -> list[FactRow]:
        """The newest that hold according to the fallback, which has also heard of the writes that are queued."""
        backend = self.backend
        return current_facts(backend, offline_view(backend, self.project, self.also, self.branch), OFFLINE_FACTS)

    @property
    def is_of_the_past(self) -> bool:
        return self.valid_at is not None or self.known_at is not None

    def day(self, instant: int) -> str:
        return day(instant, self.backend.zone)

    def fact_item(self, heading: str, fact: FactRow) -> Item:
        until = None if fact.get("valid_to", OPEN) == OPEN else fact["valid_to"]
        parts = fact_parts(fact, self.backend.zone, self.project)
        return Item(heading, *parts, fact["id"], until, retired_on=retired_on(fact, now()))

    def observation_item(self, heading: str, observation: ObservationRow, text: str) -> Item:
        speaker = observation.get("author") or observation.get("tool") or observation["role"].lower()
        notes = (self.day(observation["at"]), speaker, origin_of(observation), note_of(observation))
        return Item(heading, text, notes, observation["id"])
