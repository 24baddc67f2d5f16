"""From the paths that a user gave to which importer reads what, in which order."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ...extractors.sources.source import READ_ERRORS, Source
from ...schema.errors import BadInput
from .importer import Importer
from .summary import Summary

# Generated or fetched. They are entered only when named.
_PASSED_OVER = frozenset(
    {".git", ".hg", ".svn", ".venv", "venv", "node_modules", "__pycache__", "site-packages", ".tox", ".mypy_cache"}
)

Job = tuple[Importer, list[Source]]


def plan(paths: Sequence[Path], importers: Sequence[Importer], summary: Summary, forced: bool = False) -> list[Job]:
    """With `forced`, the one importer gets a named file whether or not it detects it."""
    found: list[tuple[Importer, Source]] = []
    seen: set[Path] = set()
    for path in paths:
        if not path.exists():
            raise BadInput(f"{path} does not exist.")
        found.extend(_Walk(importers, summary, seen, forced).visit(Source(path)))
    alone = [(importer, source) for importer, source in found if not importer.read_all]
    alone.sort(key=lambda pair: _newest_first(*pair))
    together = [(each, [source for importer, source in found if importer is each]) for each in importers]
    return [(importer, [source]) for importer, source in alone] + [
        (importer, sources) for importer, sources in together if importer.read_all and sources
    ]


def _newest_first(importer: Importer, source: Source) -> tuple[bool, int]:
    try:
        return (False, -importer.recency(source)) if importer.recency else (True, 0)
    except READ_ERRORS:
        return True, 0
    finally:
        source.release()


class _Walk:
    def __init__(self, importers: Sequence[Importer], summary: Summary, seen: set[Path], forced: bool) -> None:
        self._importers, self._summary, self._seen, self._forced = importers, summary, seen, forced

    def visit(self, source: Source) -> Iterator[tuple[Importer, Source]]:
        real = source.path.resolve()
        if real in self._seen:
            return
        self._seen.add(real)
        try:
            if source.is_folder:
                yield from self._folder(source)
            elif importer := self._importer_of_file(source):
                yield importer, source
        except READ_ERRORS as error:
            self._summary.failures.append(f"{source.path}: {error}")
        finally:
            source.release()

    def _folder(self, source: Source) -> Iterator[tuple[Importer, Source]]:
        for importer in self._importers:
            if importer.detect(source):
                yield importer, source
                if importer.takes_whole_folder:
                    return
        for path in sorted(source.path.iterdir()):
            # A link may lead anywhere, and the user asked for this folder.
            if path.is_symlink() and path.is_dir():
                self._summary.skip("link to a folder", str(path))
            elif path.name not in _PASSED_OVER and (path.is_file() or path.is_dir()):
                yield from self.visit(Source(path, named=False))

    def _importer_of_file(self, source: Source) -> Importer | None:
        if not source.path.is_file():
            raise BadInput(f"{source.path} is not a regular file. Save its content to a file and import that.")
        if not source.head.strip():
            self._summary.skip("empty file", str(source.path))
            return None
        if self._forced and source.named:
            return self._importers[0]
        importer = next((importer for importer in self._importers if importer.detect(source)), None)
        if importer is None and source.named:
            raise BadInput(
                f"{source.path} is in no format that everwhen reads, and nothing was imported. "
                "`everwhen import --help` lists the formats, and --format names one."
            )
        if importer is None:
            self._summary.skip("file in no known format", str(source.path))
        return importer
