"""Tells the daemon where the project is, for the names in its files, and when its git history has moved on."""

from __future__ import annotations

import os

from ....graph.folders import note_folder, note_history_due
from ...branch import head_stamp, note_branch, stamp_of
from ...hosts.event import START
from ...nested import note_nesting
from ...repository import Repository, find_repository
from ...switch import FILE_NAME as SWITCH_FILE
from ..call import HookCall


def react(call: HookCall) -> None:
    repository = find_repository(call.root)
    # Not every host has a start event. A pause that ended may have held a reading up.
    stamps = [head_stamp(call.root), stamp_of(call.home.file(SWITCH_FILE))] if repository else []
    state = " ".join(["working tree", call.project, call.root, *stamps])
    if call.notes.first_time(state) or call.event.kind == START:
        note_folder(call.home, call.project, call.root)
        note_nesting(call.switch, call.project, call.root)
        if repository and call.unlanded:
            note_branch(call.home, call.project, repository, call.unlanded)
        if repository and not _holds_the_home_directory(repository):
            note_history_due(call.home, call.project, call.root)


def _holds_the_home_directory(repository: Repository) -> bool:
    """Its commits are about dotfiles, and not about whichever folder below it a session runs in."""
    return os.path.join(os.path.realpath(os.path.expanduser("~")), "").startswith(os.path.join(repository.top, ""))
