"""A task is the sum of its changes. Leaving out the later ones, on either clock, gives the task as it was."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Any

from ..errors import BadInput
from ..ids import digest
from ..times import OPEN

ID_PREFIX = "task_"
# Short enough to type, long enough for a million tasks in one store.
_ID_DIGITS = 12
PRIORITIES = range(5)
DESCRIPTION_CHARS = 100_000
TASK_LINKS = ("blockers", "parents", "discovered_from", "related")
LISTS = (*TASK_LINKS, "labels", "facts", "files", "sessions")

# `set` maps fields to values, `add` and `remove` map the names in LISTS to items, and `note` is a text.
Patch = dict[str, Any]


class TaskStatus(StrEnum):
    OPEN = "OPEN"
    IN_PROGRESS = "IN_PROGRESS"
    BLOCKED = "BLOCKED"
    DEFERRED = "DEFERRED"
    CLOSED = "CLOSED"


_NEXT = {
    TaskStatus.OPEN: tuple(TaskStatus),
    TaskStatus.IN_PROGRESS: tuple(TaskStatus),
    TaskStatus.BLOCKED: tuple(TaskStatus),
    TaskStatus.DEFERRED: (TaskStatus.OPEN, TaskStatus.IN_PROGRESS, TaskStatus.DEFERRED, TaskStatus.CLOSED),
    TaskStatus.CLOSED: (TaskStatus.OPEN,),
}


@dataclass(frozen=True, slots=True)
class TaskChange:
    id: str
    task: str
    at: int
    recorded_at: int
    # Counts the task's changes, which orders those made at one instant.
    number: int
    by: str
    patch: Patch

    @property
    def order(self) -> tuple[int, int, int]:
        return self.at, self.number, self.recorded_at


@dataclass(slots=True)
class Task:
    """`status` is the one last set; `status_at` allows for leases and defer dates that have run out."""

    id: str
    key: str | None = None
    title: str = ""
    description: str = ""
    type: str = "task"
    priority: int = 2
    status: str = TaskStatus.OPEN
    defer_until: int | None = None
    close_reason: str | None = None
    closed_at: int | None = None
    claimed_by: str | None = None
    claimed_at: int | None = None
    lease_until: int | None = None
    last_note: str | None = None
    last_note_at: int | None = None
    created_by: str = ""
    created_at: int = 0
    updated_at: int = 0
    labels: list[str] = field(default_factory=list)
    blockers: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    discovered_from: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    sessions: list[str] = field(default_factory=list)
    # Worked out by the board: the unfinished tasks that hold up this one or an ancestor.
    blocked_by: list[str] = field(default_factory=list)

    @property
    def open_from(self) -> int:
        """When it is, or by itself becomes, open."""
        if self.status == TaskStatus.IN_PROGRESS and self.lease_until is not None:
            return self.lease_until
        if self.status in (TaskStatus.OPEN, TaskStatus.DEFERRED) and self.defer_until is not None:
            return self.defer_until
        return -OPEN if self.status == TaskStatus.OPEN else OPEN

    def status_at(self, instant: int) -> TaskStatus:
        if self.open_from <= instant:
            return TaskStatus.OPEN
        return TaskStatus.DEFERRED if self.status == TaskStatus.OPEN else TaskStatus(self.status)

    def is_ready(self, instant: int) -> bool:
        return self.open_from <= instant and not self.blocked_by

    @property
    def rank(self) -> str:
        """Sorts by priority, then oldest first."""
        return f"{self.priority}{self.created_at + OPEN:016x}{self.id}"

    @property
    def name(self) -> str:
        return self.key or self.id


_FIELDS = tuple(each.name for each in fields(Task))


def short_id(prefix: str, *identity: str) -> str:
    return f"{prefix}_{digest(*identity)[:_ID_DIGITS]}"


def task_id(*identity: str) -> str:
    return short_id(ID_PREFIX.rstrip("_"), *identity)


def task_from(properties: Mapping[str, Any]) -> Task:
    return Task(**{name: properties[name] for name in _FIELDS if name in properties})


def properties_of(task: Task) -> dict[str, Any]:
    return {name: getattr(task, name) for name in _FIELDS}


def fold(changes: Iterable[TaskChange]) -> Task | None:
    task = None
    for change in sorted(changes, key=lambda each: each.order):
        task = task or Task(change.task, created_at=change.at, created_by=change.by)
        apply_change(task, change)
    return task


def apply_change(task: Task, change: TaskChange) -> None:
    values = change.patch.get("set", {})
    if "status" in values:
        _enter(task, values["status"], change.at)
    for name, value in values.items():
        setattr(task, name, value)
    for name, items in change.patch.get("remove", {}).items():
        setattr(task, name, [item for item in getattr(task, name) if item not in items])
    for name, items in change.patch.get("add", {}).items():
        setattr(task, name, list(dict.fromkeys([*getattr(task, name), *items])))
    if "note" in change.patch:
        task.last_note, task.last_note_at = change.patch["note"], change.at
    task.updated_at = change.at


def _enter(task: Task, status: str, at: int) -> None:
    """What belonged to the old status goes with it."""
    if status == task.status == TaskStatus.IN_PROGRESS and task.open_from > at:
        return
    task.closed_at = at if status == TaskStatus.CLOSED else None
    task.claimed_at = at if status == TaskStatus.IN_PROGRESS else None
    task.close_reason = task.defer_until = task.claimed_by = task.lease_until = None


def claimed(by: str, until: int) -> dict[str, Any]:
    """What a claim sets."""
    return {"status": TaskStatus.IN_PROGRESS, "claimed_by": by, "lease_until": until}


def spoken(choice: str) -> str:
    return choice.lower()


def check_transition(task: Task, status: str, at: int) -> None:
    current = task.status_at(at)
    if status not in _NEXT[current]:
        allowed = ", ".join(spoken(each) for each in _NEXT[current] if each != current)
        problem = "already" if status == current else f"and cannot become {spoken(status)}"
        raise BadInput(f"The task {task.name} is {spoken(current)} {problem}. It can become: {allowed}.")
