"""From the paths that a user gave to which importer reads what, in which order."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...extractors.ignored import IgnoredPaths
from ...extractors.sources.git.command import git
from ...extractors.sources.source import READ_ERRORS, Source
from ...schema.errors import BadInput
from ...schema.files import SHARED_FOLDER
from ..reviewer import inside_agent
from .importer import Importer
from .sink import Sink
from .strays import Strays
from .summary import Summary

# Generated or fetched. They are entered only when named.
_PASSED_OVER = frozenset(
    {".git", ".hg", ".svn", ".venv", "venv", "node_modules", "__pycache__", "site-packages", ".tox", ".mypy_cache"}
)

Job = tuple[Importer, list[Source]]


def in_order(found: Sequence[tuple[Importer, Source]]) -> list[Job]:
    """Sessions first, from the newest. An importer that reads all its sources together comes last."""
    alone = sorted((pair for pair in found if not pair[0].read_all), key=lambda pair: _newest_first(*pair))
    together: dict[str, Job] = {}
    for importer, source in sorted(found, key=lambda pair: -pair[0].priority):
        if importer.read_all:
            together.setdefault(importer.name, (importer, []))[1].append(source)
    return [*((importer, [source]) for importer, source in alone), *together.values()]


def without_strays(
    found: Iterable[tuple[Importer, Source]], strays: Strays, sink: Sink
) -> list[tuple[Importer, Source]]:
    """Leaves out the strays that would speak for the user, and notes the others in the sink."""
    kept = []
    for importer, source in found:
        if not strays.holds(source, importer):
            kept.append((importer, source))
        elif not importer.read_all and strays.is_in_another_project(source):  # Documents have a rule of their own.
            sink.summary.skip("belongs to a nested repository; import that by itself", str(source.path))
        elif not importer.speaks_for_user:
            sink.strays.add(source.path)
            kept.append((importer, source))
        elif source.named and inside_agent():
            sink.summary.failures.append(
                f"{source.path}: It lies in a project's folder and may be anybody's. Ask the user to import it."
            )
        else:
            reason = f"may be anybody's; a person imports it with --format {importer.name}"
            sink.summary.skip(reason, str(source.path))
    return kept


def _newest_first(importer: Importer, source: Source) -> tuple[bool, int]:
    try:
        return (False, -importer.recency(source)) if importer.recency else (True, 0)
    except READ_ERRORS:
        return True, 0
    finally:
        source.release()


def _ignored_by_git(folder: Path) -> set[Path]:
    """Folders such as `build`. Hidden ones and single files are not among them: agents keep their memory in those."""
    listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    try:
        names = os.fsdecode(git(folder, *listing, seconds=60)).split("\0")
    except BadInput:
        return set()
    return {folder / name for name in names if name.endswith("/") and not (name[0] == "." or "/." in name)}


class Changes:
    """Which files changed since they were last looked at."""

    def __init__(self) -> None:
        self._states: dict[tuple[Path, str], list[tuple[int, int]]] = {}

    def is_new(self, path: Path, asker: str) -> bool:
        """True the first time that `asker` asks about each state of the file or folder."""
        # A SQLite file stands still while its write-ahead log grows.
        state = [_state(str(path)), _state(f"{path}-wal")]
        if path.is_dir():
            state += [_state(str(inner)) for pattern in ("*", "*/*") for inner in sorted(path.glob(pattern))]
        changed = self._states.get((path, asker)) != state
        self._states[path, asker] = state
        return changed

    def forget(self) -> None:
        self._states.clear()


def _state(path: str) -> tuple[int, int]:
    try:
        found = os.stat(path)
    except OSError:
        return 0, 0
    return found.st_mtime_ns, found.st_size


@dataclass
class Walk:
    """Pairs each source with its importer, once however often it is reached."""

    importers: Sequence[Importer]
    summary: Summary
    ignored: IgnoredPaths
    # The one importer gets a named file whether or not it detects it.
    forced: bool = False
    # With this, only what changed since the last walk.
    changes: Changes | None = None
    strays: Strays = field(default_factory=Strays)
    seen: set[Path] = field(default_factory=set)
    generated: set[Path] = field(default_factory=set)

    def visit(self, source: Source) -> Iterator[tuple[Importer, Source]]:
        real = source.path.resolve()
        if real in self.seen or (not source.is_folder and not self._is_new(source, self.importers[0])):
            return
        self.seen.add(real)
        try:
            if str(real) in self.ignored or str(source.path.absolute()) in self.ignored:
                self.summary.skip("ignored path", str(source.path))
            elif source.is_folder:
                yield from self._folder(source)
            elif importer := self._importer_of_file(source):
                source.check_expansion()
                yield importer, source
        except READ_ERRORS as error:
            self.summary.fail(source, error)
        finally:
            source.release()

    def _folder(self, source: Source) -> Iterator[tuple[Importer, Source]]:
        if source.named or (source.path / ".git").exists():
            self.generated |= _ignored_by_git(source.path)
        for importer in self.importers:
            if importer.detect(source):
                if self._is_new(source, importer):
                    yield importer, source
                if importer.takes_whole_folder:
                    return
        for path in sorted(source.path.iterdir()):
            # A link may lead anywhere, and the user asked for this folder.
            if path.is_symlink() and path.is_dir():
                self.summary.skip("link to a folder", str(path))
            elif path.is_symlink() and path.is_file() and self.strays.leads_out(path):
                self.summary.skip("link that leads out of its project", str(path))
            elif path in self.generated:
                self.summary.skip("folder that git ignores", str(path))
            elif path.name == SHARED_FOLDER:
                self.summary.skip("shared folder, which the daemon reads by its commits", str(path))
            elif path.name not in _PASSED_OVER and (path.is_file() or path.is_dir()):
                yield from self.visit(Source(path, named=False))

    def _is_new(self, source: Source, importer: Importer) -> bool:
        return self.changes is None or self.changes.is_new(source.path, importer.name)

    def _importer_of_file(self, source: Source) -> Importer | None:
        if not source.path.is_file():
            raise BadInput(f"{source.path} is not a regular file. Save its content to a file and import that.")
        if not source.head.strip():
            self.summary.skip("empty file", str(source.path))
            return None
        if self.forced and source.named:
            return self.importers[0]
        importer = next((importer for importer in self.importers if importer.detect(source)), None)
        if importer is None and source.named:
            raise BadInput(
                f"{source.path} is in no format that everwhen reads, and nothing was imported. "
                "`everwhen import --help` lists the formats, and --format names one."
            )
        if importer is None:
            self.summary.skip("file in no known format", str(source.path))
        return importer
