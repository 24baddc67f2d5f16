"""The shared folder as git has it: what the checked-out commits hold, and when an entry came or went."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ....schema.files import SHARED_FOLDER
from ..git import objects
from ..git.command import git, has_commits, names
from ..ledger_entries import Entry
from .folder import MOST_FILES, Folder, is_entry_file, key_of, read_files

_USUAL_MAIN_LINES = ("main", "master")
_LINK = "120000"


@dataclass(frozen=True)
class Held:
    entry: Entry
    # Set while only that branch has it.
    branch: str | None


class Committed:
    """Entries go by their keys."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._trees: dict[str, dict[str, Entry]] = {}
        self._checkouts = _checkouts(top)
        self._main_lines = _main_lines(top) or list(self._checkouts)[:1]
        self.problems: set[str] = set()
        self.unread: set[str] = set()

    def held(self) -> dict[str, Held]:
        """What each working tree's commit would hold once merged with the main line, here and on the remote."""
        on_main = {key for line in self._main_lines for key in self._at(line)}
        held: dict[str, Held] = {}
        for head, branch in self._checkouts.items():
            entries = self._at(head)
            for line in self._main_lines:
                if (theirs := self._at(line)) != self._at(head):
                    base = git(self._top, "merge-base", head, line, allowed=(0, 1)).decode().strip()
                    before = self._at(base) if base else theirs
                    entries = {key: each for key, each in entries.items() if key in theirs or key not in before}
                    entries |= {key: each for key, each in theirs.items() if each != before.get(key)}
            held = {key: Held(entry, None if key in on_main else branch) for key, entry in entries.items()} | held
        return held

    def written_at(self, key: str, path: str) -> tuple[int, int] | None:
        """When it was first and last committed in that file."""
        times = [at for at, keys in self._versions.of(path) if key in keys]
        return (min(times), max(times)) if times else None

    def removed_at(self, key: str, path: str) -> int | None:
        """When the main line dropped it. None if it still has it, or never had."""
        if all(key in self._at(line) for line in self._main_lines):
            return None
        later = None
        for at, keys in self._main_versions.of(path):
            if key in keys:
                return later
            later = at
        return None

    @cached_property
    def _versions(self) -> "_Versions":
        return _Versions(self._top, [*self._checkouts, *self._main_lines])

    @cached_property
    def _main_versions(self) -> "_Versions":
        return _Versions(self._top, self._main_lines)

    def _at(self, commit: str) -> dict[str, Entry]:
        if commit not in self._trees:
            listed = (each.partition("\t") for each in names(git(self._top, "ls-tree", "-rz", commit, SHARED_FOLDER)))
            files = {path: head.split()[2] for head, _, path in listed if is_entry_file(path) and _LINK not in head[:6]}
            contents = objects.blobs(self._top, list(files.values())[:MOST_FILES])
            folder = read_files((path, contents[blob]) for path, blob in files.items() if blob in contents)
            if commit in self._checkouts:
                self.problems.update(folder.problems)
                self.unread |= folder.unread | {path for path, blob in files.items() if blob not in contents}
            self._trees[commit] = _by_key(folder)
        return self._trees[commit]


class _Versions:
    """All that the folder's files have held in the commits that lead to these."""

    def __init__(self, top: Path, revisions: Sequence[str]) -> None:
        options = ("--no-renames", "--full-history", "--date-order")
        self._blobs: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for commit in objects.log(top, *options, paths=[SHARED_FOLDER], revisions=revisions):
            for change in commit.changes:
                self._blobs[change.path].append((commit.committed_at, change.blob))
        self.contents = objects.blobs(top, (blob for each in self._blobs.values() for _, blob in each))

    def of(self, path: str) -> Iterator[tuple[int, dict[str, Entry]]]:
        """Newest first, with the time of its commit."""
        return ((at, _by_key(read_files([(path, self.contents.get(blob, b""))]))) for at, blob in self._blobs[path])


def ids_ever_committed(top: Path) -> set[str]:
    contents = _Versions(top, ["HEAD"]).contents.values() if has_commits(top) else ()
    return {found.decode() for content in contents for found in re.findall(rb"fact_[0-9a-f]+", content)}


def _by_key(folder: Folder) -> dict[str, Entry]:
    return {key_of(entry.statement): entry for entry in folder.holding()}


def _checkouts(top: Path) -> dict[str, str | None]:
    """The commit of each working tree that is still there, with its branch."""
    found = {}
    for listed in git(top, "worktree", "list", "--porcelain").decode("utf-8", "replace").split("\n\n"):
        said = {name: value for name, _, value in (line.partition(" ") for line in listed.splitlines())}
        if said.get("HEAD", "").strip("0") and "prunable" not in said:
            found[said["HEAD"]] = said.get("branch", "").removeprefix("refs/heads/") or None
    return found


def _main_lines(top: Path) -> list[str]:
    """The commits of the default branch, here and on the remote."""
    default = git(top, "symbolic-ref", "--quiet", "refs/remotes/origin/HEAD", allowed=(0, 1)).decode("utf-8", "replace")
    for name in filter(None, (default.strip().removeprefix("refs/remotes/origin/"), *_USUAL_MAIN_LINES)):
        if tips := objects.rev_list(top, [f"refs/heads/{name}", f"refs/remotes/origin/{name}"], "--no-walk"):
            return tips
    return []
