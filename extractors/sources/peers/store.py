"""Another tool's memories in our terms. A reader fills one of these whole before anything is written."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ....schema import limits
from ....schema.drafts import FactDraft, ObservationDraft
from ....schema.errors import BadInput
from ....schema.kinds import Role
from ....schema.times import parse_instant
from ...redact import redact
from ..contents import Claim, Contents, shortened
from ..dates import from_epoch

Record = Mapping[str, Any]
_NAME_CHARS = limits.NAME_CHARS // 2
_LIGHTEST, _HEAVIEST = 0.1, 5.0


@dataclass(slots=True)
class Memory:
    """One record. With neither a fact nor an observation, it is one that the tool has deleted."""

    id: str
    at: int | None = None
    # The tool's name for its project.
    project: str | None = None
    fact: FactDraft | None = None
    observation: ObservationDraft | None = None
    evidence_id: str | None = None
    # When it was retired, if the tool says so; a successor's start takes precedence.
    retired_at: int | None = None


@dataclass(frozen=True, slots=True)
class Work:
    """A task or a checkpoint, as the API's input for importing one."""

    project: str | None
    fields: dict[str, Any]


@dataclass(slots=True)
class Store:
    tool: str
    zone: tzinfo | None
    # For records that carry no time.
    saved_at: int
    memories: dict[str, Memory] = field(default_factory=dict)
    # Pairs of ids: the older, then the newer.
    successions: set[tuple[str, str]] = field(default_factory=set)
    # Each after those that it links to.
    tasks: list[Work] = field(default_factory=list)
    checkpoints: list[Work] = field(default_factory=list)
    # The working folder of each project, where the tool knows it.
    folders: dict[str, str] = field(default_factory=dict)
    # What has no place here, by description.
    left: Counter[str] = field(default_factory=Counter)

    def add(self, memory: Memory) -> None:
        fact, observation = memory.fact, memory.observation
        says_nothing = fact and not (fact.text or (fact.subject and fact.predicate and (fact.object or fact.value)))
        if says_nothing or (observation and not observation.text.strip()):
            self.left["record with no text"] += 1
        else:
            self.memories[memory.id] = memory

    def time(self, record: Record, *names: str) -> int | None:
        """The first of these fields that is set. One that is no time is damage."""
        name = next((name for name in names if record.get(name) not in (None, "")), None)
        if name is None:
            return None
        value, text = record[name], str(record[name])
        is_number = isinstance(value, int | float) or (len(text) > 8 and text.replace(".", "", 1).isdigit())
        try:
            return from_epoch(float(value)) if is_number else parse_instant(text, self.zone)
        except (BadInput, OverflowError) as error:
            raise BadInput(f"The {name} of record {record.get('id', '(no id)')} is damaged: {error}") from None

    def source(self, memory_id: str) -> str:
        return f"{self.tool}:{memory_id}"

    def contents(self) -> Iterator[tuple[Memory, Contents]]:
        successors: dict[str, list[Memory]] = {}
        predecessors: dict[str, list[Memory]] = {}
        for older_id, newer_id in self._acyclic():
            older, newer = self.memories[older_id], self.memories[newer_id]
            successors.setdefault(older_id, []).append(newer)
            if older.fact and self._start(older) < self._start(newer):
                predecessors.setdefault(newer_id, []).append(older)
        for memory in self.memories.values():
            found = Contents(self.source(memory.id), memory.retired_at or self.saved_at)
            self._fill(found, memory, successors.get(memory.id, []), predecessors.get(memory.id, []))
            yield memory, found

    def _start(self, memory: Memory) -> int:
        times = (memory.fact.valid_from if memory.fact else None, memory.at)
        return next((time for time in times if time is not None), self.saved_at)

    def _acyclic(self) -> Iterator[tuple[str, str]]:
        """A cycle would retire every record in it, so the link that closes one, out of its newest, is dropped."""
        known = [pair for pair in self.successions if pair[0] in self.memories and pair[1] in self.memories]
        self.left["supersession that names a missing record"] += len(self.successions) - len(known)
        following: dict[str, list[str]] = {}
        stuck = _behind_cycles(known)
        for older, newer in sorted(known, key=lambda pair: (self._start(self.memories[pair[0]]), pair)):
            reached, frontier = {newer}, [newer] * (older in stuck)
            while frontier:
                fresh = set(following.get(frontier.pop(), ())) - reached
                reached |= fresh
                frontier.extend(fresh)
            if older in reached:
                self.left["supersession that closes a cycle"] += 1
            else:
                following.setdefault(older, []).append(newer)
                yield older, newer

    def _fill(self, found: Contents, memory: Memory, successors: list[Memory], predecessors: list[Memory]) -> None:
        start = self._start(memory)
        observation, fact = memory.observation, memory.fact
        if fact and len(fact.text or "") > limits.FACT_CHARS // 2:
            observation = observation or ObservationDraft(fact.text or "", Role.DOCUMENT, extract=False)
            fact = replace(fact, text=passage_of(fact.text))
        if observation:
            tags = (*observation.tags, "superseded") if successors else observation.tags
            found.observations.append(replace(observation, at=start, host=self.tool, tags=tags))
        if fact is None:
            return
        ends = [fact.valid_to, *(time for each in successors if (time := self._start(each)) > start)]
        end = min((time for time in ends if time is not None), default=memory.retired_at)
        if successors and end is None:
            end = start
        # A duplicate that was merged into an older record ends before it starts; it stays in history for an instant.
        end = None if end is None else max(end, start + 1)
        draft = replace(
            fact, valid_from=start, valid_to=end, said_at=memory.at or start, host=self.tool, rule="moved in"
        )
        # Weights drift with every decay in the other tool, and do not make it another memory.
        stated = (fact.text, fact.subject, fact.predicate, fact.object, fact.value, fact.reason)
        evidence = self.source(memory.evidence_id) if memory.evidence_id else None
        replaced: list[str | None] = [self.source(each.id) for each in predecessors]
        for older in replaced or [None]:
            found.claims.append(Claim(draft, (*stated, fact.valid_from, memory.at, end, older), older, evidence))


def _behind_cycles(pairs: list[tuple[str, str]]) -> set[str]:
    """The records that are in a cycle or follow from one. Only from these is it worth searching for it."""
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for older, newer in pairs:
        sorter.add(newer, older)
    with suppress(CycleError):
        sorter.prepare()
    stuck = {each for pair in pairs for each in pair}
    while ready := sorter.get_ready():
        sorter.done(*ready)
        stuck.difference_update(ready)
    return stuck


def text_of(value: object) -> str:
    if isinstance(value, bytes):
        value = value.decode("utf-8", "replace")
    if value is None or isinstance(value, str):
        return (value or "").strip()
    if isinstance(value, list):
        return "; ".join(filter(None, map(text_of, value)))
    return json.dumps(value, ensure_ascii=False)


def name_of(value: object) -> str | None:
    text = text_of(value)
    # A secret that is cut in two would no longer be recognised.
    return (redact(text)[:_NAME_CHARS] if len(text) > _NAME_CHARS else text) or None


def passage_of(value: object) -> str:
    return shortened(redact(text_of(value)), limits.FACT_CHARS // 4)


def names_of(*values: object) -> tuple[str, ...]:
    each = (name_of(item) for value in values for item in (value if isinstance(value, list) else [value]))
    return tuple(dict.fromkeys(filter(None, each)))[: limits.ITEMS_PER_LIST // 2]


def labelled(record: Record, *fields: str) -> str:
    """One line for each field that is set. `field:Label` puts the label before it."""
    lines = []
    for name, _, label in (each.partition(":") for each in fields):
        if text := text_of(record.get(name)):
            lines.append(f"{label}: {text}" if label else text)
    return "\n".join(dict.fromkeys(lines))


def number_of(value: object) -> float | None:
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def share_of(value: object) -> float | None:
    return None if (number := number_of(value)) is None else min(max(number, 0), 1)


def weight_of(value: object, ordinary: float = 1) -> float | None:
    """The value that the tool gives an ordinary memory becomes our weight of 1."""
    return None if (number := number_of(value)) is None else round(min(max(number / ordinary, _LIGHTEST), _HEAVIEST), 3)


def records_of(value: object, what: str) -> list[Record]:
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise BadInput(f"Its {what} are not a list of records.")
    return value


def id_of(record: Record, what: str, name: str = "id") -> str:
    if found := name_of(record.get(name)):
        return found
    raise BadInput(f"One of its {what} has no {name}.")
