"""Reading a repository's commits and the facts in them, less what the user keeps out."""

import functools
import posixpath
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from . import history, objects
from .dependencies import MANIFEST_PATHS, dependency_facts, is_manifest
from .history import CommitFact
from .hunks import with_symbols
from .objects import Change, Commit

# How far back, and for how many paths, to look whether an added file had been there before.
_COMMITS_FOR_RETURNS = 5_000
_PATHS_FOR_RETURNS = 500


class Reading:
    """A commit that is left out is still returned, since later ones build on it. `shows` tells which they are."""

    def __init__(self, top: Path, is_ignored: Callable[[str], bool], is_private: Callable[[Commit], bool]) -> None:
        self.cut_off = objects.cut_off(top)
        self._top, self._is_private = top, is_private
        folders = {top.absolute(), top.resolve()}
        self._is_ignored = functools.cache(lambda path: any(is_ignored(f"{folder}/{path}") for folder in folders))
        self.left_out: dict[str, str] = {}

    def newest(self, most: int) -> list[Commit]:
        return self._screened(objects.log(self._top, "--find-renames", "--date-order", f"--max-count={most}"))

    def named(self, shas: Sequence[str]) -> list[Commit]:
        return self._screened(objects.show(self._top, shas))

    def shows(self, commit: Commit) -> bool:
        return commit.sha not in self.left_out

    def revert_facts(self, commits: Sequence[Commit]) -> list[CommitFact]:
        """Such a fact quotes the reverted commit."""
        pairs = [pair for pair in history.reverts(commits) if all(map(self.shows, pair))]
        return [(history.revert_fact(revert, target), revert) for revert, target in pairs]

    def file_facts(self, line: Sequence[Commit]) -> list[CommitFact]:
        """`line` is first-parent history, oldest first."""
        commits = [*self._earlier_departures(line), *line]
        departs = any(change.status in "DR" for commit in line for change in commit.changes)
        present = objects.files_at(self._top, line[-1].sha) if departs else {}
        in_line = {commit.sha for commit in line}
        return self._shown(fact for fact in history.file_facts(commits, present) if fact[1].sha in in_line)

    def dependency_facts(self, head: str, after: str | None = None) -> list[CommitFact]:
        """How they changed up to `head`, since the commit `after` or else from the first."""
        span = [head, f"^{after}"] if after else [head]
        found = objects.log(self._top, "--first-parent", "--no-renames", paths=MANIFEST_PATHS, revisions=span)
        edits = [history.without_paths(commit, self._is_ignored) for commit in history.in_order(found[::-1])]
        if after and edits:
            edits.insert(0, self._manifests_at(after, edits))
        blobs = objects.blobs(self._top, (change.blob for commit in edits for change in commit.changes))
        # What these hold is where the story starts, and not their doing.
        starts = {after, *self.cut_off}
        facts = dependency_facts(edits, blobs)
        return self._shown(fact for fact in facts if fact[1].sha not in starts and not self._is_private(fact[1]))

    def _screened(self, commits: Sequence[Commit]) -> list[Commit]:
        screened = []
        for commit in commits:
            known = replace(commit, changes=()) if commit.sha in self.cut_off else commit
            screened.append(history.without_paths(known, self._is_ignored))
            if self._is_private(commit):
                self.left_out[commit.sha] = "committed while paused"
            elif known.changes and not screened[-1].changes:
                self.left_out[commit.sha] = "commit of ignored paths only"
        return with_symbols(self._top, screened)

    def _shown(self, facts: Iterable[CommitFact]) -> list[CommitFact]:
        return [fact for fact in facts if self.shows(fact[1])]

    def _earlier_departures(self, line: Sequence[Commit]) -> list[Commit]:
        """The commits before the line that removed a path which it adds, oldest first."""
        added = {change.path: None for commit in line[::-1] for change in commit.changes if change.status in "ACR"}
        if not added or not line[0].parents:
            return []
        start = line[0].parents[0]
        ends = objects.rev_list(self._top, [start], "--first-parent", f"--skip={_COMMITS_FOR_RETURNS}", "-1")
        found = objects.log(
            self._top,
            *("--first-parent", "--no-renames", "--diff-filter=AD"),
            paths=[f":(literal){path}" for path in list(added)[:_PATHS_FOR_RETURNS]],
            revisions=[start, *(f"^{sha}" for sha in ends)],
        )
        last = {change.path: (change.status, commit.sha) for commit in found[::-1] for change in commit.changes}
        removing = {sha for status, sha in last.values() if status == "D"}
        return [
            replace(commit, changes=tuple(c for c in commit.changes if last.get(c.old_path) == ("D", commit.sha)))
            for commit in self.named([commit.sha for commit in found[::-1] if commit.sha in removing])
            if self.shows(commit)
        ]

    def _manifests_at(self, sha: str, edits: Sequence[Commit]) -> Commit:
        """As if that commit had added those in the folders that the edits touch."""
        folders = {posixpath.dirname(change.path) for commit in edits for change in commit.changes}
        changes = (
            Change("A", path, path, blob)
            for path, blob in objects.files_at(self._top, sha).items()
            if posixpath.dirname(path) in folders and is_manifest(path) and not self._is_ignored(path)
        )
        return Commit(sha, (), "", 0, 0, "", tuple(changes))
