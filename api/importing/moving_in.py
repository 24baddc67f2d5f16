"""Bringing in another memory tool's store. It is read whole first, so that damage leaves nothing half imported."""

import os
import shlex
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from ...extractors.sources.contents import Contents
from ...extractors.sources.peers.store import Store
from ...extractors.sources.source import READ_ERRORS, Source
from ...extractors.sources.values import as_path
from ...graph.folders import known_folders
from ...schema.errors import BadInput
from ..project import is_above_projects, project_of_folder, root_of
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
    """Memories join what is captured in their project's folder. Where that is unknown, the user is told."""
    if sink.named_project is not None:
        return sink.project
    folder = os.getcwd() if name is None else store.folders.get(name) or (name if Path(name).is_absolute() else "")
    if as_path(folder):
        project, is_read = sink.project_for(folder), os.path.isdir(folder) and not is_above_projects(folder)
    else:
        namesake = _namesake(name or "", sink)
        project, is_read = namesake or (name or "").lstrip("@") or sink.project, namesake is not None
    if not is_read:
        sink.warn(
            f"Memories go to {project}, which is the project of no working folder known here, so agents will not see "
            f"them. `everwhen projects merge {shlex.quote(project)} NAME` moves them to the project that "
            "`everwhen status` names in the right folder."
        )
    return project


def _namesake(name: str, sink: Sink) -> str | None:
    """The current folder's project if it goes by that name, or else the only one on this machine that does."""

    def goes_by_it(project: str, folder: str) -> bool:
        names = (project, project.rpartition("-")[0], os.path.basename(root_of(folder)))
        return name.casefold() in map(str.casefold, names)

    if goes_by_it(sink.project, os.getcwd()):
        return sink.project
    known = {project_of_folder(folder, sink.client.home): folder for folder in known_folders(sink.client.home)}
    found = [project for project, folder in known.items() if goes_by_it(project, folder)]
    return found[0] if len(found) == 1 else None
