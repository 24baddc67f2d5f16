"""Tells the daemon where the project is, for the names in its files, and when its git history has moved on."""

from __future__ import annotations

import os

from ....graph.folders import note_folder, note_history_due
from ...branch import note_branch
from ...hosts.event import START
from ...nested import note_nesting
from ...repository import Repository, find_repository
from ...switch import FILE_NAME as SWITCH_FILE
from ..call import HookCall


def react(call: HookCall) -> None:
    repository = find_repository(call.root)
    # Not every host has a start event. A pause that ended may have held a reading up.
    watched = [*_moving_with_head(repository, call.branch), call.home.file(SWITCH_FILE)] if repository else []
    state = " ".join(["working tree", call.project, call.root, *map(_stamp, watched)])
    if call.notes.first_time(state) or call.event.kind == START:
        note_folder(call.home, call.project, call.root)
        note_nesting(call.switch, call.project, call.root)
        if repository and call.unlanded:
            note_branch(call.home, call.project, repository, call.unlanded)
        if repository and not _holds_the_home_directory(repository):
            note_history_due(call.home, call.project, call.root)


def _moving_with_head(repository: Repository, branch: str | None) -> list[str]:
    """Whichever way the references are stored, git writes one of these when HEAD comes to name another commit."""
    own = ("HEAD", "logs/HEAD", "reftable/tables.list")
    common = ("packed-refs", "reftable/tables.list", f"refs/heads/{branch}")
    return [*(f"{repository.own}/{name}" for name in own), *(f"{repository.common}/{name}" for name in common)]


def _stamp(path: str) -> str:
    try:
        found = os.stat(path)
    except (OSError, ValueError):
        return ""
    return f"{found.st_ino}:{found.st_mtime_ns}:{found.st_size}"


def _holds_the_home_directory(repository: Repository) -> bool:
    """Its commits are about dotfiles, and not about whichever folder below it a session runs in."""
    return os.path.join(os.path.realpath(os.path.expanduser("~")), "").startswith(os.path.join(repository.top, ""))
