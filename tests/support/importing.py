"""Importing in this process, as the command does."""

from collections.abc import Sequence
from pathlib import Path

from everwhen.api.importing.run import plan_paths, run
from everwhen.api.importing.sink import Sink
from everwhen.api.importing.summary import Summary


def import_paths(paths: Sequence[Path], sink: Sink, format_name: str | None = None) -> Summary:
    """Import, and wait until it is searchable."""
    run(plan_paths(paths, sink, format_name), sink)
    if not sink.dry_run and sink.summary.sources:
        sink.client.wait_until_applied()
    return sink.summary
