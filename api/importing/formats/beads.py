"""Moving in from beads."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress

from ....extractors.sources.peers import beads
from ....extractors.sources.peers.beads import Record
from ....extractors.sources.source import Source
from ....schema import limits
from ....schema.drafts import FactDraft
from ....schema.errors import BadInput, GraphUnavailable, LimitExceeded
from ....schema.ids import digest
from ....schema.times import parse_instant
from ..importer import Importer
from ..sink import Sink, batched

_IMPORT = """mutation($project: String!, $tasks: [ImportedTask!]!) {
  importTasks(project: $project, tasks: $tasks) { ids known } }"""
_UNCLOSED = """query($project: String!, $after: String) {
  tasks(project: $project, statuses: [OPEN, IN_PROGRESS, BLOCKED, DEFERRED], first: 1000, after: $after) {
    nodes { id key } pageInfo { hasNextPage endCursor } } }"""
_CLOSE = """mutation($project: String!, $id: ID!) {
  closeTask(project: $project, id: $id, reason: "deleted in beads", wait: false) { state } }"""


def _read(source: Source, sink: Sink) -> None:
    folder = source.path.absolute().parent
    project = sink.project_for(folder.parent) if folder.name == ".beads" else sink.project
    export = beads.read(source, sink.zone, sink.skip)
    for reason, count in export.left_out.items():
        sink.skip(reason, count=count)
    for line, (key, text) in export.memories.items():
        if source.path in sink.strays:
            sink.skip("beads memory that may be anybody's; a person imports it by naming the file", line)
        else:
            sink.remember(FactDraft(text, key=f"beads:{digest(key, text)}", source=str(source.path)), project, line)
    tasks = {line: task for line, task in export.tasks.items() if sink.admits(project, _changed_at(task))}
    # Links may point forwards, so every task goes first without them.
    bare = _send(sink, project, {line: task | {"links": None if task["links"] else []} for line, task in tasks.items()})
    linked = _send(sink, project, {line: tasks[line] for line in bare if tasks[line]["links"]})
    known = sum(was_known and linked.get(line, True) for line, was_known in bare.items())
    sink.count("tasks", project, len(bare) - known, known)
    for line, was_known in linked.items():
        (sink.summary.known if was_known else sink.summary.taken)["task links"] += len(tasks[line]["links"])
    if export.deleted and tasks and not sink.dry_run:
        _close_deleted(sink, project, export.deleted)


def _changed_at(task: Record) -> int | None:
    at = task["updatedAt"] or task["createdAt"]
    return parse_instant(at) if at else None


def _send(sink: Sink, project: str, tasks: Mapping[int, Record]) -> dict[int, bool]:
    """For each line that was accepted, whether it had been before."""
    batches = batched(tasks.items(), lambda pair: len(json.dumps(pair[1])), limits.REQUEST_BYTES // 2)
    return {line: known for batch in batches for line, known in _send_batch(sink, project, batch)}


def _send_batch(sink: Sink, project: str, batch: list[tuple[int, Record]]) -> Iterator[tuple[int, bool]]:
    if sink.dry_run:
        yield from ((line, False) for line, _ in batch)
        return
    try:
        receipt = sink.client.execute(_IMPORT, project=project, tasks=[task for _, task in batch])["importTasks"]
    except BadInput as error:
        if len(batch) == 1:
            sink.skip(f"refused: {error}", batch[0][0])
        else:
            yield from _send_batch(sink, project, batch[: len(batch) // 2])
            yield from _send_batch(sink, project, batch[len(batch) // 2 :])
    else:
        known = set(receipt["known"])
        yield from ((line, task_id in known) for (line, _), task_id in zip(batch, receipt["ids"], strict=True))


def _close_deleted(sink: Sink, project: str, keys: set[str]) -> None:
    """An earlier import may have brought in what has been deleted since."""
    with suppress(GraphUnavailable, LimitExceeded):
        for task in list(sink.client.pages(_UNCLOSED, "tasks", project=project)):
            if task["key"] in keys:
                sink.client.execute(_CLOSE, project=project, id=task["id"])


importer = Importer("beads", "beads issues, as `bd export` writes them", beads.detect, _read, priority=80)
