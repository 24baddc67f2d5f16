"""Notices a pull, a merge or a change of branch in a repository that has a shared folder, while no hook reports it."""

import logging
import os
import threading
from functools import partial

from ....graph.folders import folder_of, known_folders, note_history_due
from ....schema.files import SHARED_FOLDER
from ...branch import head_stamp
from ...project import default_project
from ...runtime import Runtime
from .service import Shift

_POLL_SECONDS = 1

log = logging.getLogger(__name__)


def _watch(runtime: Runtime, over: threading.Event) -> None:
    stamps: dict[str, str] = {}
    while not over.wait(_POLL_SECONDS):
        try:
            for root in known_folders(runtime.home):
                # The folder may be gone with the commit that is now checked out.
                is_watched = root in stamps or os.path.isdir(os.path.join(root, SHARED_FOLDER))
                if is_watched and (stamp := head_stamp(root)) != stamps.get(root):
                    stamps[root] = stamp
                    if folder_of(runtime.home, project := default_project(root, runtime.home)) == root:
                        note_history_due(runtime.home, project, root)
        except OSError as error:
            log.warning("The repositories were not looked at: %s", error)


def start(runtime: Runtime, shift: Shift) -> None:
    shift.spawn("checkouts", partial(_watch, runtime, shift.over))
