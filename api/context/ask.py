"""What the parts of `context` are given, and how they turn records into items."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ...graph.database import Row
from ...graph.fallback.search import current_facts, offline_view
from ...graph.queries.view import USER_PROJECT, View, open_view, shown_project
from ...schema.kinds import Trust
from ...schema.times import OPEN, format_instant
from ..runtime import Runtime
from .items import Item

OFFLINE_FACTS = 1_000
_TRUST_NOTES = {Trust.AGENT: "inferred from an agent", Trust.APPROVED: "approved"}


@dataclass(frozen=True)
class Ask:
    """Projects go by their stored names."""

    runtime: Runtime
    project: str
    also: tuple[str, ...] = ()
    valid_at: int | None = None
    known_at: int | None = None

    def view(self) -> View:
        return open_view(self.runtime.graph, self.project, self.also, self.valid_at, self.known_at)

    @cached_property
    def offline_facts(self) -> list[Row]:
        """The newest that hold according to the fallback, which has also heard of the writes that are queued."""
        backend = self.runtime.backend
        return current_facts(backend, offline_view(backend, self.project, self.also), OFFLINE_FACTS)

    def day(self, instant: int) -> str:
        return format_instant(instant, self.runtime.zone)[:10]

    def fact_item(self, heading: str, fact: Row) -> Item:
        text, reason = fact["text"], fact.get("reason")
        if reason and reason.casefold() not in text.casefold():
            text = f"{text} (reason: {reason})"
        until = None if fact.get("valid_to", OPEN) == OPEN else fact["valid_to"]
        notes = (
            self.day(fact["valid_from"]) + (f" until {self.day(until)}" if until else ""),
            "all projects" if shown_project(fact.get("project", "")) == USER_PROJECT else None,
            _TRUST_NOTES.get(fact.get("trust", Trust.USER)),
            _origin(fact) or fact.get("recorded_by"),
        )
        return Item(heading, text, notes, fact["id"], until)

    def observation_item(self, heading: str, observation: Row, text: str) -> Item:
        speaker = observation.get("author") or observation.get("tool") or observation["role"].lower()
        return Item(heading, text, (self.day(observation["at"]), speaker, _origin(observation)), observation["id"])


def names_any(text: str, retired: Iterable[Row]) -> bool:
    """Whether the text names the object or value of one of these facts. An echo of a retired fact is as stale as it."""
    names = {name for fact in retired if (name := fact.get("object") or fact.get("value"))}
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.IGNORECASE) for name in names)


def _origin(record: Row) -> str | None:
    # A transcript's path is long, and says less than its host's name.
    origin: str | None = record.get("host") or record.get("source")
    return origin if origin is None or len(origin) <= 60 else "…" + origin[-59:]
