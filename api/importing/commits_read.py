"""Which of a project's commits this home has been through. It keeps ids and digests, and no text."""

import json
import os
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from ...extractors.sources.git.objects import Commit
from ...graph.home import Home, replace_private_file
from ...schema.ids import digest

_FOLDER = "commits-read"
_MOST_KEPT = 5_000


class Entry(NamedTuple):
    # None if it was left out.
    observation: str | None
    # The author and the author's time, which an amend, a rebase and a cherry-pick keep.
    authorship: str
    subject: str

    @classmethod
    def of(cls, commit: Commit, observation: str | None = None) -> "Entry":
        return cls(observation, digest(commit.author, str(commit.authored_at))[:12], digest(commit.subject)[:8])


class CommitsRead:
    def __init__(self, home: Home, project: str) -> None:
        self._path = home.file(_FOLDER, digest(project))
        try:
            with open(self._path, "rb") as file:
                saved = json.load(file)
            # Commits from before this time stay out, because the project was forgotten then.
            self.since: int | None = saved["since"]
            self.entries = {sha: Entry(*entry) for sha, entry in saved["entries"].items()}
        except (OSError, ValueError, LookupError, TypeError):
            self.since, self.entries = None, {}

    def save(self) -> None:
        os.makedirs(os.path.dirname(self._path), 0o700, exist_ok=True)
        entries = dict(list(self.entries.items())[-_MOST_KEPT:])
        replace_private_file(self._path, json.dumps({"since": self.since, "entries": entries}))


def earlier_forms(commits: Sequence[Commit], others: Mapping[str, Entry], dropped: Collection[str]) -> dict[str, str]:
    """For each of the `others` that one of the commits rewrites or copies, that commit.

    One with another subject counts only if it was `dropped` from every branch: a script makes many commits a second.
    """
    entries = {commit.sha: Entry.of(commit) for commit in commits}
    alike = {(entry.authorship, entry.subject): sha for sha, entry in entries.items()}
    forms = {old: new for old, entry in others.items() if (new := alike.get((entry.authorship, entry.subject)))}
    reworded = {entry.authorship: sha for sha, entry in entries.items() if sha not in forms.values()}
    return {old: new for old in dropped if (new := reworded.get(others[old].authorship))} | forms
