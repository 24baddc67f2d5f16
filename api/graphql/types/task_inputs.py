"""What callers write about tasks, and the patches that it becomes."""

from enum import Enum
from typing import Any

import strawberry

from ....graph.accept import redacted_name
from ....graph.checks import checked_name, checked_names, checked_text, given, optional_name, optional_text
from ....schema import limits
from ....schema.errors import BadInput
from ....schema.work.tasks import DESCRIPTION_CHARS, LISTS, PRIORITIES, Patch, TaskStatus
from ..context import described, required
from ..scalars import DateTime
from . import tasks  # noqa: F401 (it declares TaskStatus, which must come before any use)

_PRIORITY = "From 0, the most urgent, to 4."
_TYPE = "Any word, such as task, bug, feature, epic, chore or question."
_DEFAULT_CLOSE_REASON = "done"


@strawberry.input(description="A task's labels and links. Another task is named by its id or its key.")
class TaskLinksInput:
    labels: list[str] | None = described("Labels.")
    blockers: list[strawberry.ID] | None = described("Tasks that must close first.")
    parents: list[strawberry.ID] | None = described("Tasks that it is part of.")
    discovered_from: list[strawberry.ID] | None = described("Tasks during which it came up.")
    related: list[strawberry.ID] | None = described("Other tasks worth seeing.")
    facts: list[strawberry.ID] | None = described("The facts and decisions that it rests on.")
    files: list[str] | None = described("The files that it concerns.")
    sessions: list[str] | None = described("The keys of sessions that worked on it.")

    def lists(self) -> dict[str, list[str]]:
        return given(**{name: checked_names(name.replace("_", " "), getattr(self, name)) for name in LISTS})


@strawberry.input(description="A new task.")
class TaskInput(TaskLinksInput):
    title: str = strawberry.field(description="One line.")
    description: str | None = described("What to do, and how to tell that it is done.")
    type: str = described(_TYPE, "task")
    priority: int = described(_PRIORITY, 2)
    defer_until: DateTime | None = described("It is not ready before then.")
    key: str | None = described("The caller's own name for it. Sending it again changes nothing.")
    at: DateTime | None = described("When it was created. Default: now.")

    def patch(self) -> Patch:
        key = optional_name("key", self.key)
        values = _description(self) | given(key=key and redacted_name(key), defer_until=self.defer_until)
        return given(set=values, add=self.lists())


@strawberry.input(description="Changes to a task. What is left out stays.")
class TaskUpdate:
    title: str | None = described("One line.")
    description: str | None = described("Replaces the description.")
    type: str | None = described(_TYPE)
    priority: int | None = described(_PRIORITY)
    status: TaskStatus | None = described("OPEN also releases a claim and drops a defer date.")
    close_reason: str | None = described(f'With the status CLOSED. Default: "{_DEFAULT_CLOSE_REASON}".')
    defer_until: DateTime | None = described("Defers it until then.")
    note: str | None = described("Adds a note: what was done, what was tried, what is left.")
    add: TaskLinksInput | None = described("Labels and links to add. A cycle is refused.")
    remove: TaskLinksInput | None = described("Labels and links to remove.")

    def patch(self) -> Patch:
        status = self.status or (None if self.defer_until is None else TaskStatus.DEFERRED)
        if self.close_reason is not None and status != TaskStatus.CLOSED:
            raise BadInput("A close reason goes with the status closed. For any other remark add a note.")
        if self.defer_until is not None and status != TaskStatus.DEFERRED:
            raise BadInput("A defer date goes with the status deferred.")
        reason = optional_text("close reason", self.close_reason) or _DEFAULT_CLOSE_REASON
        closing = {"close_reason": reason} if status == TaskStatus.CLOSED else {}
        patch = given(
            set=_description(self) | given(status=status, defer_until=self.defer_until) | closing,
            add=self.add and self.add.lists(),
            remove=self.remove and self.remove.lists(),
            note=None if self.note is None else checked_text("note", self.note),
        )
        if not patch:
            raise BadInput("The update changes nothing. Give a field, a note, or a link to add or remove.")
        return patch


@strawberry.enum(description="What another task is to this one.")
class TaskLinkKind(Enum):
    BLOCKER = "blockers"
    PARENT = "parents"
    DISCOVERED_FROM = "discovered_from"
    RELATED = "related"


@strawberry.input(description="A link of an imported task.")
class ImportedLink:
    kind: TaskLinkKind = required("What the other task is to this one.")
    to: str = required("The other task's key. If the project lacks it, the link is left out.")
    at: DateTime | None = described("When it was made. Default: with the task.")


@strawberry.input(description="A note of an imported task.")
class ImportedNote:
    text: str = required("What it says.")
    by: str | None = described("Its author.")
    at: DateTime | None = described("When it was written. Default: at the last update.")


@strawberry.input(description="A task as another tracker has it. Sent again, it is brought up to date.")
class ImportedTask:
    key: str = required("Its id there.")
    title: str = required("One line.")
    description: str = described("What to do.", "")
    type: str = described(_TYPE, "task")
    priority: int = described(_PRIORITY, 2)
    status: TaskStatus = described("Where it stands.", TaskStatus.OPEN)
    close_reason: str | None = described("Why it was closed.")
    claimed_by: str | None = described("Who works on it.")
    created_by: str | None = described("Its author.")
    created_at: DateTime | None = described("Default: now.")
    updated_at: DateTime | None = described("Its last change. Changes made here since then are kept.")
    started_at: DateTime | None = described("When work began.")
    closed_at: DateTime | None = described("When it was closed.")
    defer_until: DateTime | None = described("It is not ready before then.")
    labels: list[str] | None = described("Labels.")
    notes: list[ImportedNote] | None = described("Notes and comments.")
    links: list[ImportedLink] | None = described("All its links; null leaves them as they are.")

    def snapshot(self) -> dict[str, Any]:
        limits.check_at_most("The number of notes", len(self.notes or ()), limits.ITEMS_PER_LIST)
        limits.check_at_most("The number of links", len(self.links or ()), limits.ITEMS_PER_LIST)
        notes = [
            given(text=checked_text("note", n.text, DESCRIPTION_CHARS), by=n.by, at=n.at) for n in self.notes or ()
        ]
        links = [given(list=each.kind.value, to=redacted_name(each.to), at=each.at) for each in self.links or ()]
        return (
            _description(self)
            | given(
                key=redacted_name(checked_name("key", self.key)),
                status=self.status,
                close_reason=optional_text("close reason", self.close_reason),
                claimed_by=optional_name("claimant", self.claimed_by),
                created_by=optional_name("author", self.created_by),
                labels=checked_names("labels", self.labels),
                notes=notes,
                **{name: getattr(self, name) for name in _IMPORTED_TIMES},
            )
            | ({} if self.links is None else {"links": links})
        )


_IMPORTED_TIMES = ("created_at", "updated_at", "started_at", "closed_at", "defer_until")


def _description(source: TaskInput | TaskUpdate | ImportedTask) -> dict[str, Any]:
    if source.priority is not None and source.priority not in PRIORITIES:
        raise BadInput(f"The priority is {source.priority}; it must be 0 (most urgent), 1, 2, 3 or 4.")
    limits.check_at_most("The length of the description", len(source.description or ""), DESCRIPTION_CHARS)
    return given(
        title=None if source.title is None else " ".join(checked_name("title", source.title).split()),
        description=source.description,
        type=None if source.type is None else checked_name("type", source.type).lower(),
        priority=source.priority,
    )
