"""What git knows of the files in a working tree. A file's own time says only when it was checked out."""

from collections.abc import Sequence
from pathlib import Path

from ....schema.errors import BadInput
from .command import git, has_commits, names
from .objects import log

# Past this many paths, a command line is too long for Windows.
_NAMED_PATHS = 100


def ignored(top: Path, paths: Sequence[str]) -> set[str]:
    listed = "".join(f"./{path}\0" for path in paths).encode("utf-8", "replace")
    try:
        found = names(git(top, "check-ignore", "-z", "--stdin", stdin=listed, allowed=(0, 1)))
    except BadInput:
        return set()
    return {name.removeprefix("./") for name in found}


def marked_vendored(top: Path, paths: Sequence[str]) -> dict[str, bool]:
    """For the paths on which .gitattributes has a word, whether it calls them `linguist-vendored`."""
    listed = "".join(f"./{path}\0" for path in paths).encode("utf-8", "replace")
    try:
        output = git(top, "check-attr", "-z", "--stdin", "linguist-vendored", stdin=listed)
    except BadInput:
        return {}
    values = zip(paths, output.split(b"\0")[2::3], strict=False)
    return {path: value in (b"set", b"true") for path, value in values if value != b"unspecified"}


def commit_times(top: Path, paths: Sequence[str]) -> dict[str, tuple[int, int | None]]:
    """When each path was first and last committed. The last is None for a file that has been edited since."""
    named = [f":(literal){path}" for path in paths]
    if len(named) > _NAMED_PATHS:
        named = sorted({f"*{Path(path).suffix or Path(path).name}" for path in paths})
    try:
        if not (has_commits(top) and (commits := log(top, "--find-renames=100%", "--no-merges", paths=named))):
            return {}
        edited = set(names(git(top, "diff", "-z", "--name-only", "--no-ext-diff", "HEAD", "--", *named)))
    except BadInput:
        return {}
    times: dict[str, tuple[int, int]] = {}
    for commit in reversed(commits):
        for change in commit.changes:
            first = times.get(change.old_path, (commit.authored_at,))[0]
            times[change.old_path] = times[change.path] = first, commit.committed_at
    return {path: (first, None if path in edited else last) for path, (first, last) in times.items()}
