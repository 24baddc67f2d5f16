"""Whether the work of a branch is in a main line, however it got there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .command import git, names
from .objects import rev_list

_MOST_COMMITS = 1_000
_DIFF = ("diff-tree", "-r", "-p", "-U0", "--no-renames", "--full-index")
# Of a branch's changed lines. Where its commits are named too, the rest was changed in review or in a conflict.
_MOSTLY = 0.5
_PARTLY = 0.2

_Change = tuple[bytes, bytes]


@dataclass(frozen=True)
class Arrival:
    # It has no commit that the main lines lack. That is also so before its first.
    is_contained: bool = False
    # The commit with which the main lines had all of its work.
    commit: str | None = None
    # They have some of it, so it may have landed in another form.
    is_partial: bool = False


def references(folder: Path) -> dict[str, str]:
    """The commit of each local and remote branch, by its full name."""
    listed = git(folder, "for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/remotes")
    return dict(line.split(" ") for line in listed.decode("utf-8", "replace").split("\n") if line)


def called(known: dict[str, str], branches: Sequence[str]) -> dict[str, str]:
    """Of the `references`, those of these branches, the local ones first."""
    return {name: commit for name, commit in known.items() if short_name(name) in branches}


def short_name(reference: str) -> str:
    return reference.split("/", 3 if reference.startswith("refs/remotes/") else 2)[-1]


def containing(folder: Path, commit: str) -> list[str]:
    """The branches that have it, the local ones first."""
    listed = git(folder, "for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads", "refs/remotes")
    return [short_name(line) for line in listed.decode("utf-8", "replace").split("\n") if line]


def has_commit(folder: Path, commit: str) -> bool:
    return bool(git(folder, "rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}", allowed=(0, 1)))


def leads_to(folder: Path, commit: str, tips: Sequence[str]) -> bool:
    return not rev_list(folder, [commit, *(f"^{each}" for each in tips)], "--max-count=1")


def since(folder: Path, commit: str, tips: Sequence[str]) -> set[str]:
    """The commit, and those between it and the tips that have it."""
    return {commit, *rev_list(folder, [*tips, f"^{commit}"], "--ancestry-path")}


def arrival(folder: Path, tip: str, main_tips: Sequence[str]) -> Arrival:
    """A rebase, a squash and a cherry-pick make new commits, and all keep the changed lines."""
    if leads_to(folder, tip, main_tips):
        return Arrival(is_contained=True, commit=tip)
    base = git(folder, "merge-base", tip, *main_tips, allowed=(0, 1)).decode().strip()
    if not base:  # As in a shallow clone.
        return Arrival(is_partial=True)
    wanted = {change for _, change in _changes(git(folder, *_DIFF, base, tip))}
    paths = [f":(literal){path}" for path in names(git(folder, "diff-tree", "-r", "-z", "--name-only", base, tip))]
    later = [*main_tips, f"^{tip}"]
    touching = rev_list(folder, [*later, "--", *paths], "--reverse", "--topo-order", "--full-history") if paths else []
    missing = set(wanted)
    diffs = git(folder, *_DIFF, "--stdin", stdin="".join(f"{each}\n" for each in touching[:_MOST_COMMITS]).encode())
    for commit, change in _changes(diffs):
        missing.discard(change)
        if not missing:
            return Arrival(commit=commit)
    share = 1 - len(missing) / len(wanted) if wanted else 1
    naming = _naming(folder, [tip, *(f"^{each}" for each in main_tips)], later)
    if naming and share >= _MOSTLY:
        return Arrival(commit=naming)
    return Arrival(is_partial=bool(naming) or (bool(wanted) and share >= _PARTLY) or len(touching) > _MOST_COMMITS)


def _naming(folder: Path, own: Sequence[str], later: Sequence[str]) -> str | None:
    """The commit by which the main lines have given the subjects of all the branch's, as a squash lists them."""
    missing = {message.partition("\n")[0].strip() for _, message in _messages(folder, own)}
    for commit, message in _messages(folder, later) if missing else ():
        lines = [line.strip().removeprefix("* ") for line in message.splitlines()]
        missing -= {*lines, *(line.rpartition(" (")[0] for line in lines)}
        if not missing:
            return commit
    return None


def _messages(folder: Path, revisions: Sequence[str]) -> list[tuple[str, str]]:
    """Oldest first."""
    options = ("-z", "--reverse", "--no-merges", f"--max-count={_MOST_COMMITS}", "--format=%H %B")
    return [
        (each[0], each[2])
        for entry in names(git(folder, "log", *options, *revisions, "--"))
        for each in [entry.partition(" ")]
    ]


def _changes(patch: bytes) -> Iterator[tuple[str, _Change]]:
    """Each added and removed line with its commit and its file. A binary file's change is its new content's hash."""
    commit, file, content, in_hunk = "", b"", b"", False
    for line in patch.split(b"\n"):
        if line.startswith(b"diff --git "):
            file, in_hunk = line, False
        elif line.startswith(b"@@"):
            in_hunk = True
        elif line.startswith((b"+", b"-")):
            if in_hunk and line[1:].strip():
                yield commit, (file, line[:1] + line[1:].strip())
        elif line.startswith(b"index "):
            content = line.partition(b"..")[2]
        elif line.startswith(b"Binary files "):
            yield commit, (file, content)
        elif line.isalnum():
            commit = line.decode()
