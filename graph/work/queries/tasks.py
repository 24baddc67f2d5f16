"""Reading tasks. The present comes from the `Task` nodes; any other point in time is folded from the changes."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ....schema.errors import BadInput
from ....schema.work.board import settle
from ....schema.work.tasks import ID_PREFIX, Task, TaskChange, TaskStatus, fold, task_from
from ...queries.view import View, believed, holds, shown_project
from ...records.write import MissingTarget
from ...store.database import Row

Run = Callable[..., list[Row]]

_SHORTEST_PREFIX = 4
_CHOICES = 8
_SEEN = "c.recorded_at <= $k AND c.at < $before"
_NAMED = """
UNWIND $names AS name
RETURN name[0] AS name, COLLECT {
  MATCH (t:Task {id: name[0]}) WHERE t.project = $project RETURN t.id AS id
  UNION MATCH (t:Task {project: $project, key: name[0]}) RETURN t.id AS id
} AS exact, COLLECT {
  MATCH (t:Task) USING INDEX t:Task(id) WHERE t.id STARTS WITH name[1] AND t.project = $project RETURN t.id LIMIT 9
} AS begun
"""
_READY = """
MATCH (t:Task) USING INDEX t:Task(project, queue) WHERE t.project = $project AND t.queue > '' AND t.open_from <= $v
  AND ($type IS NULL OR t.type = $type) AND all(label IN $labels WHERE label IN t.labels)
WITH t ORDER BY t.project, t.queue LIMIT $most RETURN properties(t) AS task
"""
_UNFINISHED = """
MATCH (t:Task) WHERE t.project = $project AND t.status IN ['IN_PROGRESS', 'OPEN', 'BLOCKED']
  AND (t.status <> 'OPEN' OR t.queue IS NULL OR t.type = 'question')
WITH t ORDER BY t.status = 'IN_PROGRESS' DESC, t.type = 'question' DESC, t.priority, t.created_at LIMIT $most
RETURN properties(t) AS task
"""
_COUNTS = """
MATCH (t:Task) WHERE t.project = $project AND t.status IS NOT NULL
RETURN CASE WHEN t.open_from <= $v THEN 'OPEN' WHEN t.status = 'OPEN' THEN 'DEFERRED' ELSE t.status END AS status,
  count(*) AS tasks, count(CASE WHEN t.open_from <= $v THEN t.queue END) AS ready
"""
_LINKED = """
WITH COLLECT {
  MATCH (t:Task) WHERE t.project = $project AND t.status IS NOT NULL AND (size(t.files) > 0 OR size(t.facts) > 0)
  RETURN properties(t)
} AS tasks
RETURN tasks, EXISTS { MATCH (c:TaskChange) WHERE c.project = $project AND c.recorded_at > $k } AS changed,
  EXISTS { MATCH (c:TaskChange) WHERE c.project = $project AND c.recorded_at <= $k } AS any
"""
_DEPENDANTS = """
UNWIND $ids AS id MATCH (t:Task {id: id})
RETURN id, COLLECT { MATCH (t)-[:BLOCKS]->(other) RETURN other.id } AS blockers,
  COLLECT { MATCH (t)<-[:CHILD_OF]-(other) RETURN other.id } AS parents
"""


@dataclass(frozen=True)
class TaskFilter:
    statuses: Sequence[TaskStatus] = ()
    type: str | None = None
    labels: Sequence[str] = ()
    priority: int | None = None
    claimed_by: str | None = None
    parent: str | None = None
    text: str | None = None
    blocked: bool | None = None

    def passes(self, task: Task, at: int) -> bool:
        status = task.status_at(at)
        return (
            (not self.statuses or status in self.statuses)
            and self.type in (None, task.type)
            and self.priority in (None, task.priority)
            and all(label in task.labels for label in self.labels)
            and (self.claimed_by is None or (self.claimed_by == task.claimed_by and status == TaskStatus.IN_PROGRESS))
            and self.parent in (None, *task.parents)
            and self.blocked in (None, bool(task.blocked_by) or status == TaskStatus.BLOCKED)
            and (self.text is None or self.text.casefold() in f"{task.title}\n{task.description}".casefold())
        )


def resolve_names(run: Run, names: Iterable[str]) -> dict[str, list[str]]:
    """The ids that each name may mean. A name is an id, a key, or the start of an id with or without its prefix."""
    rows = []
    for name in dict.fromkeys(names):
        digits = name.removeprefix(ID_PREFIX)
        rows.append([name, ID_PREFIX + digits if len(digits) >= _SHORTEST_PREFIX else "?"])
    return {row["name"]: row["exact"][:1] or row["begun"] for row in run(_NAMED, names=rows)} if rows else {}


def only_id(run: Run, project: str, name: str, ids: Sequence[str], awaited: str = "") -> str:
    """`awaited` is the id of the event that would create the task."""
    if len(ids) > 1:
        raise BadInput(f"{name!r} fits several tasks: {', '.join(ids)}. Give more of the id.")
    if ids:
        return ids[0]
    rows = run(
        "MATCH (t:Task {project: $project}) WHERE t.status <> 'CLOSED' WITH t ORDER BY t.updated_at DESC LIMIT $most "
        "RETURN coalesce(t.key, t.id) AS name, left(t.title, 40) AS title",
        most=_CHOICES,
    )
    choices = "; ".join(f"{row['name']} ({row['title']})" for row in rows)
    advice = (
        f"Unfinished tasks include: {choices}. `everwhen task list` shows all." if rows else "It has no open tasks."
    )
    raise MissingTarget(f"The task {name!r} was not found in project {shown_project(project)!r}. {advice}", awaited)


def find_task_id(view: View, name: str) -> str:
    return only_id(view.read, view.project, name, resolve_names(view.read, [name])[name])


def change_from(row: Row) -> TaskChange:
    return TaskChange(
        row["id"], row["task"], row["at"], row["recorded_at"], row["number"], row["by"], json.loads(row["patch"])
    )


def by_task(rows: Iterable[Row]) -> dict[str, list[TaskChange]]:
    """The changes in the column `change`, in order."""
    changes = defaultdict(list)
    for change in sorted((change_from(row["change"]) for row in rows), key=lambda each: each.order):
        changes[change.task].append(change)
    return changes


def changes_of(view: View, ids: Sequence[str]) -> dict[str, list[TaskChange]]:
    query = f"MATCH (c:TaskChange) WHERE c.task IN $ids AND {_SEEN} RETURN properties(c) AS change"
    return by_task(view.read(query, ids=list(ids)))


def is_present(view: View) -> bool:
    later = "MATCH (c:TaskChange) WHERE c.project = $project AND c.recorded_at > $k RETURN 1 LIMIT 1"
    return not view.valid_at_given and not view.read(later)


def _past(view: View) -> dict[str, Task]:
    query = f"MATCH (c:TaskChange) WHERE c.project = $project AND {_SEEN} RETURN properties(c) AS change"
    folded = (fold(changes) for changes in by_task(view.read(query)).values())
    tasks = {task.id: task for task in folded if task}
    settle(tasks)
    return tasks


def stored_tasks(run: Run, ids: Iterable[str]) -> dict[str, Task]:
    rows = run("MATCH (t:Task) WHERE t.id IN $ids RETURN properties(t) AS task", ids=list(ids))
    return {row["task"]["id"]: task_from(row["task"]) for row in rows}


def tasks_by_id(view: View, ids: Sequence[str]) -> Mapping[str, Task]:
    tasks = stored_tasks(view.read, ids)
    # Asked afterwards, so that a write in between is noticed.
    return tasks if is_present(view) else _past(view)


def list_tasks(view: View, wanted: TaskFilter) -> list[Task]:
    """By priority, then oldest first."""
    closed = not wanted.statuses or TaskStatus.CLOSED in wanted.statuses
    unclosed = set(wanted.statuses) != {TaskStatus.CLOSED}
    stored = [each for each in TaskStatus if (closed if each == TaskStatus.CLOSED else unclosed)]
    query = "MATCH (t:Task) WHERE t.project = $project AND t.status IN $stored RETURN properties(t) AS task"
    rows = [] if view.valid_at_given else view.read(query, stored=stored)
    tasks = [task_from(row["task"]) for row in rows] if is_present(view) else _past(view).values()
    return sorted((task for task in tasks if wanted.passes(task, view.valid_at)), key=lambda task: task.rank)


def ready_tasks(view: View, first: int, type: str | None = None, labels: Sequence[str] = ()) -> list[Task]:
    rows = view.read(_READY, type=type, labels=list(labels), most=first)
    if is_present(view):
        return [task_from(row["task"]) for row in rows]
    return list_tasks(view, TaskFilter([TaskStatus.OPEN], type, labels, blocked=False))[:first]


def unfinished_tasks(view: View, first: int) -> list[Task]:
    """Those that matter although they may not be ready: claimed ones first, then questions, then the blocked."""
    rows = view.read(_UNFINISHED, most=first)
    if is_present(view):
        return [task_from(row["task"]) for row in rows]
    tasks = list_tasks(view, TaskFilter([TaskStatus.OPEN, TaskStatus.IN_PROGRESS, TaskStatus.BLOCKED]))
    return sorted(tasks, key=lambda task: (task.status != TaskStatus.IN_PROGRESS, task.type != "question"))[:first]


def count_tasks(view: View) -> Counter[str]:
    """By status, and under `ready` those that are."""
    rows = view.read(_COUNTS)
    if is_present(view):
        return Counter({row["status"]: row["tasks"] for row in rows} | {"ready": sum(row["ready"] for row in rows)})
    tasks = _past(view).values()
    counts = Counter(str(task.status_at(view.valid_at)) for task in tasks)
    return counts + Counter(ready=sum(task.is_ready(view.valid_at) for task in tasks))


def dependants(view: View, ids: Sequence[str], link: str) -> dict[str, list[str]]:
    """For each id, the tasks that list it among their `blockers` or their `parents`."""
    rows = view.read(_DEPENDANTS, ids=list(ids))
    if is_present(view):
        return {row["id"]: row[link] for row in rows}
    found = defaultdict(list)
    for task in _past(view).values():
        for target in getattr(task, link):
            found[target].append(task.id)
    return found


def linked_tasks(view: View) -> tuple[list[Task], dict[str, list[str]]]:
    """Those that concern a file or rest on a fact, and the versions that hold of each such statement."""
    (found,) = view.read(_LINKED)
    is_past = found["changed"] or (view.valid_at_given and found["any"])
    every = _past(view).values() if is_past else map(task_from, found["tasks"])
    tasks = sorted((task for task in every if task.files or task.facts), key=lambda task: task.id)
    statements = sorted({fact for task in tasks for fact in task.facts})
    versions = (
        "MATCH (:Assertion {id: id})<-[link:STATED_BY]-(f:Fact) WHERE link.recorded_at <= $k "
        f"AND {holds('f')} RETURN id, collect(f.version_id) AS found"
    )
    return tasks, view.by_id(statements, versions) if statements else {}


def retired_facts(view: View, ids: Sequence[str]) -> dict[str, bool]:
    """Whether each statement has been replaced, ended or retracted. One that was forgotten is left out."""
    rows = view.read(
        "MATCH (a:Assertion) WHERE a.id IN $ids RETURN a.id AS id, "
        f"NOT EXISTS {{ MATCH (a)<-[:STATED_BY]-(f:Fact) WHERE f.valid_to > $v AND {believed('f')} }} AS retired",
        ids=list(ids),
    )
    return {row["id"]: row["retired"] for row in rows}
