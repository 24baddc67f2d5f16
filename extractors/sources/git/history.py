"""Commits as observations, and reverts, renames and deletions as facts."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from ....schema.drafts import FactDraft, ObservationDraft
from ....schema.files import DELETED, FILE_STATUS, RENAMED_TO
from ....schema.kinds import FactKind, Role
from ....schema.limits import NAME_CHARS
from ..contents import BOOKKEEPING_WEIGHT, Contents
from ..wrapping import unwrapped
from .objects import Change, Commit

_LISTED_FILES = 50
_REVERTS = re.compile(r"\b[Rr]everts commit ([0-9a-f]{7,64})\b")
_TRAILER = re.compile(r"(?im)^(?:[a-z-]+-by|change-id): .*\n?")
_VERBS = {"A": "added", "C": "added", "D": "deleted"}

# A fact, and the commit that is its evidence.
CommitFact = tuple[FactDraft, Commit]


def source_of(commit: Commit | str) -> str:
    return f"git:{commit if isinstance(commit, str) else commit.sha}"


def without_paths(commit: Commit, is_ignored: Callable[[str], bool]) -> Commit:
    """Of a rename to or from an ignored path, only the other side is told."""
    changes = []
    for change in commit.changes:
        if not is_ignored(change.path):
            changes.append(replace(change, status="A", old_path=change.path) if is_ignored(change.old_path) else change)
        elif change.status == "R" and not is_ignored(change.old_path):
            changes.append(replace(change, status="D", path=change.old_path))
    return replace(commit, changes=tuple(changes))


def reverted_by(commit: Commit) -> list[str]:
    """The commits that its message says it reverts. They may be abbreviated."""
    return _REVERTS.findall(commit.message)


def reverts(commits: Sequence[Commit]) -> list[tuple[Commit, Commit]]:
    """Pairs of a revert and what it reverted, newest first."""
    by_prefix = {commit.sha[:7]: commit for commit in commits}
    named = ((commit, sha) for commit in commits for sha in reverted_by(commit))
    return [
        (commit, target) for commit, sha in named if (target := by_prefix.get(sha[:7])) and target.sha.startswith(sha)
    ]


def read_commits(commits: Sequence[Commit]) -> list[Contents]:
    """A merge is left out unless its message has a body, where a pull request's title stands."""
    undone: dict[str, Commit] = {}
    reverting = set()
    for revert, target in reverts(commits):
        reverting.add(revert.sha)
        if revert.sha not in undone:  # Reverting a revert brings the change back.
            undone[target.sha] = revert
    return [
        _contents(commit, undone.get(commit.sha), commit.sha in reverting)
        for commit in reversed(commits)
        if len(commit.parents) < 2 or "\n" in commit.message
    ]


def _contents(commit: Commit, revert: Commit | None, is_revert: bool) -> Contents:
    changes = commit.changes if len(commit.parents) < 2 else ()
    listed = [_described(change) for change in changes[:_LISTED_FILES]]
    if len(changes) > _LISTED_FILES:
        listed.append(f"and {len(changes) - _LISTED_FILES:,} more")
    footer = f"Commit {commit.short}" + (f": {', '.join(listed)}" if listed else "")
    if revert:
        footer += f"\nReverted by commit {revert.short}."
    message = _TRAILER.sub("", commit.message).strip()
    subject, gap, body = message.partition("\n")
    observation = ObservationDraft(
        f"{subject}{gap}{unwrapped(body)}\n\n{footer}".strip(),
        Role.DOCUMENT,
        author=commit.author[:NAME_CHARS] or None,
        title=commit.subject or None,
        at=commit.authored_at,
        host="git",
        source=source_of(commit),
        tags=("commit", "reverted") if revert else ("commit",),
        files=tuple(change.path[:NAME_CHARS] for change in changes[:_LISTED_FILES]),
        symbols=commit.symbols,
        removed=commit.removed,
        rewritten=commit.rewritten,
        # A revert's message quotes the very statement that it takes back.
        extract=not (revert or is_revert),
    )
    written = f"{message}\n\n{footer}".strip()
    return Contents(source_of(commit), (revert or commit).committed_at, [observation], as_written=written)


def _described(change: Change) -> str:
    if change.status == "R":
        return f"{change.old_path} -> {change.path}"
    return f"{change.path} ({_VERBS[change.status]})" if change.status in _VERBS else change.path


def fact_from(commit: Commit, path: str, text: str, subject: str, predicate: str) -> FactDraft:
    return FactDraft(
        text,
        subject,
        predicate,
        kind=FactKind.FACT,
        exclusive=False,
        valid_from=commit.committed_at,
        said_at=commit.committed_at,
        key=f"git:{commit.sha}:{predicate}:{subject}",
        source=f"{source_of(commit)}:{path}",
        tags=("git",),
        weight=BOOKKEEPING_WEIGHT,
        host="git",
        rule="git history",
    )


def revert_fact(revert: Commit, target: Commit) -> FactDraft:
    text = f'Commit {revert.short} reverts commit {target.short}, "{target.subject}".'
    draft = fact_from(revert, "", text, revert.short, "reverts")
    return replace(
        draft,
        key=f"{draft.key}:{target.sha}",
        object=target.short,
        subject_kind="commit",
        object_kind="commit",
        about=tuple(change.path for change in target.changes[:10]),
        weight=None,
    )


def main_line(commits: Sequence[Commit]) -> list[Commit]:
    """The first-parent history, oldest first: the states that the branch itself has been in."""
    by_sha = {commit.sha: commit for commit in commits}
    line = list(commits[:1])
    while line and line[-1].parents and line[-1].parents[0] in by_sha:
        line.append(by_sha[line[-1].parents[0]])
    return in_order(line[::-1])


def in_order(line: Sequence[Commit]) -> list[Commit]:
    """A wrong clock can date a commit before its parent, and a change must not precede the one it undoes."""
    ordered: list[Commit] = []
    for commit in line:
        late = ordered and commit.committed_at <= ordered[-1].committed_at
        ordered.append(replace(commit, committed_at=ordered[-1].committed_at + 1) if late else commit)
    return ordered


def file_facts(line: Sequence[Commit], present: Collection[str]) -> Iterator[CommitFact]:
    """That a path is gone, and that it is back. `present` holds the paths at the newest commit."""
    names = {posixpath.basename(path) for path in present}
    gone: dict[str, FactDraft] = {}
    for commit in line:
        for change in commit.changes:
            if change.status in "DR":
                gone[change.old_path] = _departure(commit, change, names)
                yield gone[change.old_path], commit
        for change in commit.changes:
            if change.status in "ACR" and (departure := gone.pop(change.path, None)):
                yield _return(commit, change.path, departure), commit


def _departure(commit: Commit, change: Change, present_names: Collection[str]) -> FactDraft:
    path, name = change.old_path, posixpath.basename(change.old_path)
    # People say "retry.py" for src/net/retry.py; that name is gone too when no other file bears it.
    about = (name,) if name != path and "." in name and name not in present_names else ()
    when = f'in commit {commit.short}, "{commit.subject}"'
    if change.status == "R":
        draft = fact_from(commit, path, f"{path} was renamed to {change.path} {when}.", path, RENAMED_TO)
        return replace(draft, object=change.path, subject_kind="file", object_kind="file", about=about)
    draft = fact_from(commit, path, f"{path} was deleted {when}.", path, FILE_STATUS)
    return replace(draft, value=DELETED, subject_kind="file", about=about)


def _return(commit: Commit, path: str, departure: FactDraft) -> FactDraft:
    text = f"{path} exists again since commit {commit.short}."
    draft = fact_from(commit, path, text, path, departure.predicate or "")
    return replace(draft, object=departure.object, value=departure.value, negated=True, subject_kind="file")
