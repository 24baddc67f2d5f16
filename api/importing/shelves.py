"""Documents on disk: the project that each belongs to, the name that it goes by, and which of them are gone."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ...extractors.sources.contents import Contents
from ...extractors.sources.git import worktree
from ...extractors.sources.knowledge.collection import Reading, read_collection
from ...extractors.sources.knowledge.decision_record import is_log_folder, read_record
from ...extractors.sources.knowledge.document import Document
from ...extractors.sources.knowledge.instructions import is_instruction_file
from ...extractors.sources.knowledge.outsiders import is_vendored
from ...extractors.sources.source import READ_ERRORS, Source
from ...extractors.sources.values import text_at
from ...schema.errors import BadInput
from ...schema.limits import DOCUMENT_BYTES
from ..project import project_of_folder
from ..repository import find_repository
from .own_section import without_own_section
from .revising import Reviser
from .sink import Sink


@dataclass
class _Shelf:
    """One repository's documents, named by their path in it; or a project's loose ones, named by their whole path."""

    project: str
    top: Path | None
    files: dict[str, Source] = field(default_factory=dict)
    folders: list[Path] = field(default_factory=list)

    def name_of(self, path: Path) -> str:
        return (path.relative_to(self.top) if self.top else path).as_posix()

    def within(self, name: str) -> PurePosixPath:
        """Its path from the top. The folders above the one that was imported say nothing about a loose document."""
        path = self.path_of(name)
        top = self.top or next((folder for folder in self.folders if path.is_relative_to(folder)), path.parent)
        return PurePosixPath(path.relative_to(top).as_posix())

    def path_of(self, name: str) -> Path:
        return (self.top or Path()) / name


def import_documents(files: Sequence[Source], folders: Sequence[Path], sink: Sink) -> None:
    shelves: dict[tuple[str, Path | None], _Shelf] = {}

    def shelf_of(folder: Path, is_stray: bool) -> _Shelf:
        repository = find_repository(str(folder))
        top = Path(repository.top) if repository else None
        project = sink.project_for(top or (None if is_stray else _agents_folder(folder)) or Path.cwd())
        return shelves.setdefault((project, top), _Shelf(project, top))

    for folder in folders:
        shelf_of(folder.resolve(), folder in sink.strays).folders.append(folder.resolve())
    named_tops = {shelf.top for shelf in shelves.values() if shelf.top}
    for source in files:
        path = source.path.resolve()
        shelf = shelf_of(path.parent, source.path in sink.strays)
        if not source.named and shelf.top and shelf.top not in named_tops and named_tops & set(shelf.top.parents):
            _leave_out(sink, "document in a nested repository", path)
        else:
            shelf.files[shelf.name_of(path)] = source
    for shelf in shelves.values():
        if shelf.files or shelf.folders:
            _import_shelf(shelf, sink)


def _agents_folder(folder: Path) -> str | None:
    """The folder that an agent worked in, for the memory files that it keeps outside any repository."""
    for above in (folder, *folder.parents):
        if above.name.startswith("workspace") and above.parent.name == ".openclaw":
            return str(above)
        if above.name == "memory" and above.parent.parent.name == "projects":
            records = (record for path in sorted(above.parent.glob("*.jsonl")) for record in Source(path).head_records)
            return next(filter(None, (text_at(record, "cwd") for record in records)), None)
    return None


def _leave_out(sink: Sink, reason: str, path: Path) -> None:
    sink.summary.skip(reason, str(path))
    sink.summary.sources["documents"] -= 1


def _import_shelf(shelf: _Shelf, sink: Sink) -> None:
    if shelf.top:
        # Personal instructions and memory are ignored by git on purpose, and still wanted.
        found = [name for name, source in shelf.files.items() if not source.named and not _is_for_agents(name)]
        for name in sorted(worktree.ignored(shelf.top, found)):
            _leave_out(sink, "document that git ignores", shelf.files.pop(name).path)
    texts = {}
    for name, source in shelf.files.items():
        with sink.reading(source):
            texts[name] = without_own_section(source.text(DOCUMENT_BYTES))
    wanted = set(texts)
    texts = _neighbours(shelf, texts) | texts
    reading = read_collection(_dated(shelf, texts), wanted, sink.zone, sink.options.get("date_order"))
    _report(shelf, reading, sink)
    reviser = Reviser(
        sink,
        shelf.project,
        f"documents of {project_of_folder(str(shelf.top), sink.client.home)}" if shelf.top else "documents",
    )
    gone = reviser.stored_sources(lambda name: _is_gone(shelf.path_of(name), shelf.folders))
    sink.summary.sources["documents"] += len(gone)
    reviser.revise([*reading.contents, *(Contents(name, time.time_ns() // 1_000) for name in gone)])


def _is_for_agents(name: str) -> bool:
    path = PurePosixPath(name)
    return is_instruction_file(path) or any(part == "memory" or part.startswith("agent-memory") for part in path.parts)


def _is_gone(path: Path, folders: Sequence[Path]) -> bool:
    return any(map(path.is_relative_to, folders)) and not (path.is_file() and path.stat().st_size)


def _neighbours(shelf: _Shelf, texts: dict[str, str]) -> dict[str, str]:
    """The unread files around a decision record: they may supersede it, or it them."""
    by_place: dict[tuple[Path, str], list[str]] = defaultdict(list)
    for name in texts:
        by_place[shelf.path_of(name).parent, Path(name).suffix].append(name)
    found = {}
    for (folder, suffix), names in by_place.items():
        if not any(read_record(Document(name, texts[name], 0, 0), None) for name in names):
            continue
        around = [*folder.glob(f"*{suffix}"), *folder.glob(f"*/*{suffix}")]
        if folder != shelf.top and is_log_folder(folder.parent.name):
            around += folder.parent.glob(f"*{suffix}")
        for path in around:
            if (name := shelf.name_of(path)) not in texts:
                with contextlib.suppress(BadInput, *READ_ERRORS):
                    found[name] = Source(path).text(DOCUMENT_BYTES)
    return found


def _dated(shelf: _Shelf, texts: dict[str, str]) -> list[Document]:
    committed = worktree.commit_times(shelf.top, list(texts)) if shelf.top and texts else {}
    marked = worktree.marked_vendored(shelf.top, list(texts)) if shelf.top and texts else {}
    now = time.time_ns()
    documents = []
    for name, text in texts.items():
        saved = min(shelf.path_of(name).stat().st_mtime_ns, now) // 1_000
        created, changed = committed.get(name, (saved, None))
        vendored = marked.get(name, is_vendored(shelf.within(name)))
        documents.append(Document(name, text, created, changed or saved, vendored))
    return documents


def _report(shelf: _Shelf, reading: Reading, sink: Sink) -> None:
    for name in reading.templates:
        _leave_out(sink, "template", shelf.path_of(name))
    for contents in reading.contents:
        if contents.problem:
            sink.summary.warnings.append(f"{shelf.path_of(contents.source)}: {contents.problem}")
    for record in reading.records:
        if record.problem:
            sink.summary.warnings.append(f"{shelf.path_of(record.document.source)}: {record.problem}")
    if undated := [record.document.source for record in reading.records if record.date is None]:
        sink.summary.warnings.append(
            f"Decision records with no date that can be read: {len(undated):,}, such as {undated[0]}. "
            "Each is dated by its first commit, or else by its file's time."
        )
