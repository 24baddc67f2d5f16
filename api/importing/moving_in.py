"""Bringing in another memory tool's store. It is read whole first, so that damage leaves nothing half imported."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from ...extractors.sources.contents import Contents
from ...extractors.sources.peers.store import Store
from ...extractors.sources.source import READ_ERRORS, Source
from ...schema.errors import BadInput
from .revising import Reviser
from .sink import Sink, batched

_TASKS = """mutation($project: String!, $given: [ImportedTask!]!) {
  sent: importTasks(project: $project, tasks: $given) { known } }"""
_CHECKPOINT = """mutation($project: String!, $given: CheckpointInput!) {
  sent: checkpoint(project: $project, checkpoint: $given, wait: false) { known } }"""
_TASKS_PER_MUTATION = 100


def move_in(tool: str, fill: Callable[[Source, Store], None], source: Source, sink: Sink) -> None:
    store = Store(tool, sink.zone, source.path.stat().st_mtime_ns // 1_000)
    by_project: dict[str, list[Contents]] = defaultdict(list)
    try:
        fill(source, store)
        names = {each.project for each in store.memories.values()} | {each.project for each in store.tasks}
        projects = {name: _project(name, store, sink) for name in names}
        for memory, contents in store.contents():
            by_project[projects[memory.project]].append(contents)
    except (BadInput, *READ_ERRORS) as error:
        raise BadInput(f"This {tool} store cannot be read, and nothing was imported from it. {error}") from error
    for project, sources in by_project.items():
        Reviser(sink, project, tool).revise(sources)
    for project in dict.fromkeys(projects[task.project] for task in store.tasks):
        tasks = (task.fields for task in store.tasks if projects[task.project] == project)
        for batch in batched(tasks, lambda task: 1, _TASKS_PER_MUTATION):
            _send(_TASKS, batch, "tasks", len(batch), project, sink)
    for checkpoint in store.checkpoints:
        _send(_CHECKPOINT, checkpoint.fields, "checkpoints", 1, sink.project, sink)
    for description, count in (+store.left).items():
        sink.skip(f"no place for: {description}", count=count)


def _send(mutation: str, given: object, kind: str, count: int, project: str, sink: Sink) -> None:
    if not sink.admits(project):
        return
    try:
        known = 0 if sink.dry_run else len(sink.client.execute(mutation, project=project, given=given)["sent"]["known"])
    except BadInput as error:
        sink.skip(f"refused: {error}", count=count)
    else:
        sink.count(kind, project, count - known, known)


def _project(name: str | None, store: Store, sink: Sink) -> str:
    """Where the tool knows a project's folder, its memories join what is captured in that folder."""
    if name is None or sink.named_project is not None:
        return sink.project
    if folder := store.folders.get(name):
        return sink.project_for(folder)
    if Path(name).is_absolute():
        return sink.project_for(name)
    return sink.project if sink.project.rpartition("-")[0].casefold() == name.casefold() else name.lstrip("@")
