"""Carrying out a plan."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ...extractors.sources.source import Source
from ...schema.errors import BadInput
from .catalogue import all_importers
from .importer import Importer
from .plan import Changes, Job, Walk, in_order, without_strays
from .sink import Sink
from .strays import Strays
from .summary import Summary


def plan_paths(
    paths: Sequence[Path], sink: Sink, format_name: str | None = None, changes: Changes | None = None
) -> list[Job]:
    for path in paths:
        if not path.exists():
            raise BadInput(f"{path} does not exist.")
    forced = format_name is not None
    walk = Walk(_importers(format_name), sink.summary, sink.switch.ignored, forced, changes, Strays(paths, forced))
    found = (pair for path in paths for pair in walk.visit(Source(path)))
    return in_order(without_strays(found, walk.strays, sink))


def plan_this_machine(sink: Sink, format_name: str | None = None, changes: Changes | None = None) -> list[Job]:
    """Each importer looks only in its own places, and for its own format."""
    found: list[tuple[Importer, Source]] = []
    for importer in _importers(format_name):
        walk = Walk([importer], Summary(), sink.switch.ignored, changes=changes)
        for path in filter(Path.exists, importer.places() if importer.places else ()):
            found += walk.visit(Source(path, named=False))
        sink.summary.failures += walk.summary.failures
        sink.summary.warnings += walk.summary.warnings
    return in_order(found)


def _importers(format_name: str | None) -> list[Importer]:
    importers = [importer for importer in all_importers() if format_name in (None, importer.name)]
    if not importers:
        raise BadInput(f"There is no format {format_name!r}. `everwhen import --help` lists them.")
    return importers


def run(jobs: Sequence[Job], sink: Sink, on_progress: Callable[[int], None] | None = None) -> None:
    """Returns once everything is in the outbox. `on_progress` gets the number of jobs done."""
    for done, (importer, sources) in enumerate(jobs, 1):
        sink.summary.sources[importer.name] += len(sources)
        with sink.reading(sources[0]):
            if importer.read_all:
                importer.read_all(sources, sink)
            elif importer.read:
                importer.read(sources[0], sink)
        if on_progress:
            on_progress(done)
    sink.flush()
