"""The branch that a folder is on, from reading git's files alone. Hooks import this: keep it light."""

from __future__ import annotations

import json
import os
import time

from ..graph.home import Home, replace_private_file
from .repository import Repository, find_repository, read

NOTES = "branches-due"
# No branch has a space in its name.
DETACHED = "detached HEAD"
_USUAL_MAIN_LINES = ("main", "master", "trunk", "develop")
_HEADS = "refs/heads/"


def current_branch(folder: str) -> str | None:
    repository = find_repository(folder)
    return branch_of(repository) if repository else None


def unlanded_branch(folder: str) -> str | None:
    """The current one, unless it is a main line."""
    repository = find_repository(folder)
    branch = branch_of(repository) if repository else None
    return branch if repository and branch and is_off_main(repository, branch) else None


def said_in(home: Home, project: str, folder: str) -> dict[str, str | bool]:
    """The fields of something that is said in this folder now. If it must wait for a landing, the daemon is told."""
    repository = find_repository(folder)
    if not (repository and (branch := branch_of(repository))):
        return {}
    if not is_off_main(repository, branch):
        return {"branch": branch}
    note_branch(home, project, repository, branch)
    return {"branch": branch, "unlanded": True}


def branch_of(repository: Repository) -> str | None:
    head = read(repository.own, "HEAD").strip()
    if head.startswith("ref:"):
        # A repository that keeps its references in tables has only this placeholder in HEAD.
        branch = head.removeprefix(f"ref: {_HEADS}")
        return branch if branch not in (head, ".invalid") else None
    for name in ("rebase-merge/head-name", "rebase-apply/head-name"):
        if (rebased := read(repository.own, name).strip()).startswith(_HEADS):
            return rebased.removeprefix(_HEADS)
    if (bisected := read(repository.own, "BISECT_START").strip()) and bisected.strip("0123456789abcdef"):
        return bisected
    if os.path.realpath(repository.own) != repository.common:
        return f"{DETACHED} of {os.path.basename(repository.own)}"
    # A submodule, and a repository that Jujutsu works in, are detached all their lives.
    is_usual = os.path.isfile(os.path.join(repository.top, ".git")) or os.path.isdir(
        os.path.join(repository.top, ".jj")
    )
    return None if is_usual or not head else DETACHED


def head_stamp(folder: str) -> str:
    """Whichever way the references are stored, this changes when HEAD comes to name another commit."""
    if not (repository := find_repository(folder)):
        return ""
    own = ("HEAD", "logs/HEAD", "reftable/tables.list")
    common = ("packed-refs", "reftable/tables.list", f"refs/heads/{branch_of(repository)}")
    paths = [*(f"{repository.own}/{name}" for name in own), *(f"{repository.common}/{name}" for name in common)]
    return " ".join(map(stamp_of, paths))


def stamp_of(path: str) -> str:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{found.st_ino}:{found.st_mtime_ns}:{found.st_size}"


def main_lines(repository: Repository) -> list[str]:
    """The names that work lands on, whether or not the repository has such branches."""
    return list(dict.fromkeys((*_defaults_of_remotes(repository), *_USUAL_MAIN_LINES)))


def is_off_main(repository: Repository, branch: str) -> bool:
    """False where no branch can be told to be the main one."""
    if branch in _USUAL_MAIN_LINES:
        return False
    if defaults := _defaults_of_remotes(repository):
        return branch not in defaults
    usual = (f"refs/{place}/{name}" for place in ("heads", "remotes/origin") for name in _USUAL_MAIN_LINES)
    return has_any(repository, list(usual))


def has_any(repository: Repository, references: list[str]) -> bool:
    if any(os.path.isfile(os.path.join(repository.common, each)) for each in references):
        return True
    packed = read(repository.common, "packed-refs")
    return any(f" {each}\n" in packed for each in references)


def log_of(repository: Repository, branch: str) -> list[str]:
    """The lines of its reference log. The first tells this life of the name from an earlier one."""
    if branch.startswith(DETACHED):
        return read(repository.own, "logs", "HEAD").splitlines()
    return read(repository.common, "logs", _HEADS + branch).splitlines()


def note_branch(home: Home, project: str, repository: Repository, branch: str) -> None:
    """It holds what would be lost if the branch were deleted before the daemon looks."""
    log = log_of(repository, branch)
    note = {
        "project": project,
        "branch": branch,
        "top": repository.top,
        "own": repository.own,
        "common": repository.common,
    }
    times = {"noted_at": time.time_ns() // 1_000}
    try:
        home.ensure()
        os.makedirs(home.file(NOTES), 0o700, exist_ok=True)
        text = json.dumps({**note, **times, "log": log[:1] + log[1:][-20:]})
        replace_private_file(home.file(NOTES, os.urandom(8).hex()), text)
    except OSError:  # The next one will do. What was said is shown with its branch meanwhile.
        return


def _defaults_of_remotes(repository: Repository) -> list[str]:
    heads = {name: read(repository.common, "refs", "remotes", name, "HEAD").strip() for name in ("origin", "upstream")}
    return [head.removeprefix(f"ref: refs/remotes/{name}/") for name, head in heads.items() if head.startswith("ref:")]
