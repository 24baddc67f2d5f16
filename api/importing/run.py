"""Carrying out a plan."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...schema.errors import BadInput
from .importer import all_importers
from .plan import Job, plan
from .sink import Sink
from .summary import Summary


def plan_paths(paths: Sequence[Path], summary: Summary, format_name: str | None = None) -> list[Job]:
    importers = [importer for importer in all_importers() if format_name in (None, importer.name)]
    if not importers:
        raise BadInput(f"There is no format {format_name!r}. `everwhen import --help` lists them.")
    return plan(paths, importers, summary, forced=format_name is not None)


def run(jobs: Sequence[Job], sink: Sink, on_job_done: Callable[[Job], None] | None = None) -> None:
    """Returns once everything is in the outbox."""
    for importer, sources in jobs:
        sink.summary.sources[importer.name] += len(sources)
        with sink.reading(sources[0]):
            if importer.read_all:
                importer.read_all(sources, sink)
            elif importer.read:
                importer.read(sources[0], sink)
        if on_job_done:
            on_job_done((importer, sources))
    sink.flush()


def import_paths(paths: Sequence[Path], sink: Sink, format_name: str | None = None) -> Summary:
    """Import, and wait until it is searchable."""
    run(plan_paths(paths, sink.summary, format_name), sink)
    if not sink.dry_run and sink.summary.sources:
        sink.client.wait_until_applied()
    return sink.summary
