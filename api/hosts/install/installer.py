"""Brings a host's files to the state that was asked for."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field

from filelock import FileLock

from ....graph.home import Home
from .catalogue import known_hosts
from .files import missing_folders, read_text, remove_empty_folders, replace_text
from .formats.base import Unreadable
from .ledger import Installation, Ledger, read_ledger, write_ledger
from .plan import Config, OwnFile, Part, Place
from .revise import Revision, revise_config, revise_own_file

# A running host may rewrite its file between our reading and our writing.
_ATTEMPTS = 3


@dataclass(frozen=True)
class FileOutcome:
    path: str
    before: str | None = None
    after: str | None = None
    kept: list[str] = field(default_factory=list)
    # Why the file was left untouched.
    problem: str | None = None


@dataclass(frozen=True)
class Outcome:
    title: str
    files: list[FileOutcome]
    notes: list[str]
    # Whether the host now runs the `ALLOWED` tools without asking.
    allows: bool = False


def converge(
    home: Home, host: str, place: Place, parts: set[Part], *, force: bool = False, dry_run: bool = False
) -> Outcome:
    """Make `parts` the only parts of ours that the host has. No parts means uninstall."""
    module = known_hosts()[host]
    setup = module.setup(place)
    parts = parts & {part for file in setup.files for part in _parts_of(file)}
    with contextlib.nullcontext(read_ledger(home)) if dry_run else _open_ledger(home) as ledger:
        others = [found for found in ledger.installations if (found.host, found.project) != (host, place.project)]
        in_use = _own_files_of(others, place)
        outcomes = [
            _converge_file(file, ledger, parts, force, dry_run)
            for file in setup.files
            if _parts_of(file) & parts or (file.path not in in_use and (file.path in ledger.files or not parts))
        ]
        ours = Installation(host, place.project, sorted(parts), [place.program, place.hook_program])
        ledger.installations = [*others, ours] if parts else others
    notes = [note for part, note in setup.notes.items() if part in parts]
    allows = setup.allowing in parts and not any(file.problem for file in outcomes)
    return Outcome(module.TITLE, outcomes, notes, allows)


@contextlib.contextmanager
def _open_ledger(home: Home) -> Iterator[Ledger]:
    home.ensure()
    with FileLock(home.file("installed.lock")):
        ledger = read_ledger(home)
        try:
            yield ledger
        finally:
            ledger.folders = remove_empty_folders(ledger.folders)
            write_ledger(home, ledger)


def _parts_of(file: Config | OwnFile) -> set[Part]:
    return {file.part} if isinstance(file, OwnFile) else {edit.part for edit in file.edits}


def _own_files_of(installations: list[Installation], place: Place) -> set[str]:
    """Several hosts read one folder of skills; the last to go takes ours with it."""
    known = known_hosts()
    return {
        file.path
        for found in installations
        if found.project == place.project and found.host in known
        for file in known[found.host].setup(place).files
        if isinstance(file, OwnFile) and file.part in found.parts
    }


def _converge_file(file: Config | OwnFile, ledger: Ledger, parts: set[Part], force: bool, dry_run: bool) -> FileOutcome:
    try:
        for _ in range(_ATTEMPTS):
            text = read_text(file.path)
            revision = _revise(file, text, ledger, parts, force)
            if read_text(file.path) == text:
                if not dry_run:
                    _carry_out(file.path, text, revision, ledger)
                return FileOutcome(file.path, text, revision.text, revision.kept)
        return FileOutcome(file.path, problem="another program keeps changing it")
    except Unreadable as error:
        return FileOutcome(file.path, problem=str(error))
    except OSError as error:
        return FileOutcome(file.path, problem=f"it cannot be written ({error.strerror})")


def _revise(file: Config | OwnFile, text: str | None, ledger: Ledger, parts: set[Part], force: bool) -> Revision:
    record = ledger.files.get(file.path)
    if isinstance(file, OwnFile):
        return revise_own_file(file, text, record, file.part in parts, force)
    if not parts and "everwhen" not in (text or ""):
        return Revision(text, None)
    return revise_config(file, text, record, parts, force)


def _carry_out(path: str, text: str | None, revision: Revision, ledger: Ledger) -> None:
    if revision.text != text:
        ledger.folders += missing_folders(path)
        replace_text(path, revision.text)
    if revision.record:
        ledger.files[path] = revision.record
    else:
        ledger.files.pop(path, None)
