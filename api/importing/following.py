"""Reading the recent commits of a repository that this home has not been through, under the keys of an import."""

from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from ...extractors.sources.contents import Contents
from ...extractors.sources.git import command, history, objects
from ...extractors.sources.git.history import CommitFact, source_of
from ...extractors.sources.git.objects import Commit
from .commits import COLLECTION, open_reading, send_facts
from .commits_read import CommitsRead, Entry, earlier_forms
from .revising import Reviser
from .sink import Sink

RECENT_COMMITS = 300
# Of each sort, the newest. One commit can delete a hundred thousand files.
_MOST_FACTS = 1_000
_MAIN_LINE = ("--first-parent", f"--max-count={RECENT_COMMITS}")


def unread_commits(top: Path, read: CommitsRead) -> list[str]:
    """Newest first."""
    recent = objects.rev_list(top, ["HEAD"], f"--max-count={RECENT_COMMITS}") if command.has_commits(top) else []
    return [sha for sha in recent if sha not in read.entries]


class Following:
    """One step: some unread commits, and the earlier ones that they revert or rewrite."""

    def __init__(self, top: Path, shas: Sequence[str], read: CommitsRead, sink: Sink) -> None:
        self._top, self._shas, self._read, self._sink = top, shas, read, sink
        self._reading = open_reading(top, sink, sink.project)
        self._new = self._reading.named(shas)
        self._commits = self._with_reverted(self._new)
        authorships = {Entry.of(commit).authorship for commit in self._new}
        alike = {sha: entry for sha, entry in read.entries.items() if entry.authorship in authorships}
        unreached = objects.rev_list(top, list(alike), "--not", "--branches", "HEAD") if alike else []
        self._dropped = alike.keys() & unreached
        self._earlier_forms = earlier_forms(self._new, alike, self._dropped)
        sources = [source_of(each) for each in (*self._commits, *self._dropped)]
        self._reviser = Reviser(sink, sink.project, COLLECTION, only=sources)
        self._forgotten: dict[str, str] = {}

    def send(self, forgotten_among: Callable[[Sequence[str]], Collection[str]], may_replace: bool) -> None:
        """Notes the commits in `read`, which the caller saves."""
        self._leave_out_forgotten(forgotten_among)
        reading, reviser = self._reading, self._reviser
        left_out = set(map(source_of, reading.left_out))
        shown = [each for each in history.read_commits(self._commits) if each.source not in left_out]
        # Any other commit stays as it is stored: an import may have seen more, such as a revert on another branch.
        reverted = {source_of(old) for _, old in history.reverts(self._commits) if old.sha not in reading.cut_off}
        revised = reverted if may_replace else set()
        reviser.add([each for each in shown if each.source not in revised])
        rewritten = self._rewritten() if may_replace else {}
        reviser.revise([*(each for each in shown if each.source in revised), *rewritten.values()])
        send_facts(self._facts(), reviser, self._sink, self._sink.project)
        self._sink.flush()
        self._note(rewritten)

    def _with_reverted(self, commits: Sequence[Commit]) -> list[Commit]:
        """Each comes after its revert. Reverting a revert leads on to the commit that is back."""
        found, latest = list(commits), commits
        while latest and len(found) < 2 * RECENT_COMMITS:
            named = {sha for commit in latest for sha in history.reverted_by(commit)}
            unseen = sorted(sha for sha in named if not any(each.sha.startswith(sha) for each in found))
            known = {each.sha for each in found}
            latest = [each for each in self._reading.named(unseen[:RECENT_COMMITS]) if each.sha not in known]
            found += latest
        return found

    def _leave_out_forgotten(self, forgotten_among: Callable[[Sequence[str]], Collection[str]]) -> None:
        """A tombstone bars only the same key, and a revert or a rebase gives the same message another."""
        entries, since = self._read.entries, self._read.since
        # Each is read alone, as it was stored before anything reverted it.
        ids = [(c.sha, self._reviser.first_id(each)) for c in self._commits for each in history.read_commits([c])]
        same = [*self._earlier_forms.items(), *((commit.sha, commit.sha) for commit in self._commits)]
        ids += [(new, stored) for old, new in same if old in entries and (stored := entries[old].observation)]
        forgotten = forgotten_among([each for _, each in ids])
        # The id stays with the commit, so that its next form is known as forgotten too.
        self._forgotten = {sha: each for sha, each in ids if each in forgotten}
        too_old = (commit.sha for commit in self._commits if since is not None and commit.authored_at < since)
        self._reading.left_out |= dict.fromkeys((*self._forgotten, *too_old), "forgotten")

    def _rewritten(self) -> dict[str, Contents]:
        """An amended or rebased commit gives way to its new form, and what was drawn from it counts as never said."""
        new = {commit.sha: commit for commit in self._new if self._reading.shows(commit)}
        return {
            old: Contents(source_of(old), new[sha].authored_at)
            for old, sha in self._earlier_forms.items()
            if old in self._dropped and sha in new
        }

    def _facts(self) -> list[CommitFact]:
        facts = self._reading.revert_facts(self._commits)
        # Where only older commits are unread, as when a shallow clone was deepened, they need not be on the main line.
        if self._new and self._new[0].sha in objects.rev_list(self._top, ["HEAD"], *_MAIN_LINE):
            line = history.main_line(self._new)
            facts += self._reading.file_facts(line)[-_MOST_FACTS:]
            facts += self._reading.dependency_facts(line[-1].sha, next(iter(line[0].parents), None))[-_MOST_FACTS:]
        return facts

    def _note(self, rewritten: Collection[str]) -> None:
        entries = self._read.entries
        # Even one that git did not show, or it would be tried for ever.
        entries |= dict.fromkeys(reversed(self._shas), Entry(None, "", ""))
        for commit in self._commits:
            stored = self._forgotten.get(commit.sha) or self._reviser.observation_ids.get(source_of(commit))
            entries[commit.sha] = Entry.of(commit, stored)
        for sha in rewritten:
            del entries[sha]
