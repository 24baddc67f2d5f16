"""The entries in a repository's shared folder. Anybody who can commit wrote them, so they are bounded and masked."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC
from functools import lru_cache

from ....schema import limits
from ....schema.errors import BadInput
from ....schema.files import SHARED, SHARED_FOLDER
from ....schema.ids import digest
from ....schema.names import sentence_key
from ....schema.times import format_instant
from ...redact import redact
from ..decoding import decoded
from ..ledger_entries import Entry, entries_of
from ..ledger_markdown import written_facts

README = f"{SHARED_FOLDER}/README.md"
KEYS = f"{SHARED}:"
# A hook reads all of it at the start of a session.
MOST_BYTES, MOST_FILES = 600_000, 2_000
_CONFLICT = re.compile(r"^<{7}(?: |$)", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?:\w[\w-]*:.*\n(?:[ \t-].*\n)*?)+---[ \t]*$", re.MULTILINE)
_DAY = re.compile(r"[12]\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])")


@dataclass
class Folder:
    entries: list[Entry] = field(default_factory=list)
    # Each names a file, and says what was not read and how to mend it.
    problems: list[str] = field(default_factory=list)
    # The files of which nothing could be read.
    unread: set[str] = field(default_factory=set)

    def holding(self) -> list[Entry]:
        """Each statement once, and none that a later entry says it replaces."""
        replaced_on: dict[str | None, str] = {}
        for entry in self.entries:
            for name in {each for text, old_id in entry.replaces for each in (sentence_key(text), old_id)}:
                if name not in (None, entry.id, sentence_key(entry.text)):
                    replaced_on[name] = max(replaced_on.get(name, ""), entry.since or "9999")
        held: dict[str, Entry] = {}
        for entry in self.entries:
            days = [replaced_on[name] for name in (entry.id, sentence_key(entry.text)) if name in replaced_on]
            if not days or max(days) < (entry.since or ""):
                held.setdefault(key_of(entry.statement), entry)
        return list(held.values())


def key_of(statement: str) -> str:
    """What the keys of a statement's records start with. A count follows, since a statement can go and come back."""
    return f"{KEYS}{digest(sentence_key(statement))}:"


def is_entry_file(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown")) and path.lower() != README.lower()


def read_working_tree(top: str) -> Folder:
    return read_files(_files_under(top, SHARED_FOLDER))


def _files_under(top: str, folder: str) -> Iterator[tuple[str, bytes]]:
    """No link is followed: it could lead to any file of the user's."""
    path = os.path.join(top, folder)
    if os.path.islink(path) or not os.path.isdir(path):
        return
    children = []
    with suppress(OSError), os.scandir(path) as found:  # A checkout may take it away at any moment.
        children = sorted(found, key=lambda each: each.name)
    for child in children:
        name = f"{folder}/{child.name}"
        if child.is_file(follow_symlinks=False) and is_entry_file(name):
            with suppress(OSError), open(child.path, "rb") as file:
                yield name, file.read(MOST_BYTES + 1)
        else:
            yield from _files_under(top, name)


def read_files(files: Iterable[tuple[str, bytes]]) -> Folder:
    """Each is a path from the top of the repository, and the content."""
    folder, room = Folder(), MOST_BYTES
    for count, (path, content) in enumerate(files, 1):
        try:
            if len(content) > room or count > MOST_FILES:
                raise BadInput(f"The folder may hold {MOST_BYTES:,} bytes in {MOST_FILES:,} files. Remove some.")
            room -= len(content)
            entries, problems = _read_file(path, content)
        except BadInput as error:
            folder.unread.add(path)
            folder.problems.append(f"{path} was not read. {error}")
        else:
            folder.entries += entries
            folder.problems += problems
    return folder


@lru_cache(maxsize=MOST_FILES)
def _read_file(path: str, content: bytes) -> tuple[list[Entry], list[str]]:
    text = decoded(content)
    if _CONFLICT.search(text):
        raise BadInput("It holds the markers of a merge conflict. Resolve that.")
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text)
    entries, problems = [], []
    for entry in entries_of(written_facts(text)):
        place = f"{path}:{entry.lines[0]}"
        if max(len(entry.statement), len(entry.reason or "")) > limits.FACT_CHARS:
            problems.append(f"{place} was not read. An entry may have {limits.FACT_CHARS:,} characters.")
            continue
        days: list[str | None] = []
        for written in (entry.since, entry.until):
            try:
                days.append(written and _day(written))
            except BadInput as error:
                days.append(None)
                problems.append(
                    f"{place} was read without its date. {str(error).partition(', or give')[0].rstrip('.')}."
                )
        if (masked := _masked(replace(entry, path=path, since=days[0], until=days[1]))).text:
            entries.append(masked)
    return entries, problems


def _day(written: str) -> str:
    if _DAY.fullmatch(written):
        return written
    from ..dates import read_period

    return format_instant(read_period(written.strip("*_`. "), UTC).start)[:10]


def _masked(entry: Entry) -> Entry:
    return replace(
        entry,
        text=redact(entry.text).strip(),
        reason=entry.reason and redact(entry.reason),
        replaces=tuple((redact(text), old_id) for text, old_id in entry.replaces),
        rejected=tuple(map(redact, entry.rejected)),
        above=tuple(map(redact, entry.above)),
    )
