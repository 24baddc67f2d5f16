"""The tasks that one transaction works on. Changes gather in memory, so a batch costs a few statements in all."""

import json
from collections.abc import Iterable

from ...schema.ids import derived_id
from ...schema.work.tasks import ID_PREFIX, Patch, Task, TaskChange, fold, task_id
from ..records.write import Write
from .queries.tasks import only_id, resolve_names
from .task_nodes import load_changes, store_tasks


def change_id(cause_id: str, number: int) -> str:
    return derived_id("change", cause_id, str(number))


class TaskDesk:
    def __init__(self, write: Write, names: Iterable[str]) -> None:
        self.write = write
        self._ids = resolve_names(write.run, names)
        self._changes: dict[str, list[TaskChange]] = {}
        self._new: list[TaskChange] = []
        self._causes: dict[str, str] = {}
        self.load([each for ids in self._ids.values() for each in ids])

    def knows(self, name: str) -> bool:
        return bool(self._ids.get(name))

    def ids_named(self, name: str) -> list[str]:
        return self._ids.get(name, [])

    def id_of(self, name: str) -> str:
        awaited = name if name.startswith(ID_PREFIX) else task_id(self.write.project, name)
        return only_id(self.write.run, self.write.project, name, self._ids.get(name, []), awaited)

    def introduce(self, new_id: str, key: str | None) -> None:
        self._changes[new_id] = []
        self._ids |= {name: [new_id] for name in (new_id, key) if name}

    def load(self, ids: list[str]) -> dict[str, Task]:
        missing = [each for each in ids if each not in self._changes]
        self._changes |= {each: [] for each in missing} | load_changes(self.write, missing)
        return {each: task for each in ids if (task := fold(self._changes[each]))}

    def task(self, known_id: str) -> Task:
        return self.load([known_id])[known_id]

    def changes(self, known_id: str) -> list[TaskChange]:
        return self._changes[known_id]

    def record(self, cause_id: str, known_id: str, at: int, by: str, patch: Patch) -> None:
        changes = self._changes[known_id]
        new_id = change_id(cause_id, len(changes))
        changes.append(TaskChange(new_id, known_id, at, self.write.recorded_at, len(changes), by, patch))
        self._new.append(changes[-1])
        self._causes[new_id] = cause_id

    def save(self) -> None:
        rows = [
            {name: getattr(each, name) for name in ("id", "task", "at", "recorded_at", "number", "by")}
            | {"patch": json.dumps(each.patch, ensure_ascii=False), "event": self._causes[each.id]}
            for each in self._new
        ]
        self.write.each(rows, "CREATE (c:TaskChange {project: $project}) SET c += row")
        store_tasks(self.write, list(self.load(list({each.task: None for each in self._new})).values()))
