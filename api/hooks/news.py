"""The parts of the brief that only the hook can know: this working copy's commits, and whether writes are stuck.

Hooks import this module: keep it light.
"""

from __future__ import annotations

import os

from ...graph.home import Home
from ...graph.outbox.counts import count_waiting
from ...schema.errors import BadInput
from ..repository import Repository, find_repository
from .faults import Logged

_COMMITS = 5
_SUBJECT_CHARS = 200
_GIT_SECONDS = 1
# A few are always on their way while another session runs.
_QUEUED_WORTH_TELLING = 20


def news(home: Home, hook: str, folder: str, since: int | None) -> list[tuple[str, str]]:
    """(heading, line) pairs. A fault here must not cost the agent its brief."""
    entries = []
    with Logged(home, hook):
        entries += [("Sync", line) for line in _sync_lines(*count_waiting(home))]
    with Logged(home, hook):
        if since and (repository := find_repository(folder)) and _may_have_moved(repository, since):
            entries += [("Latest commits since work stopped", line) for line in _commits(repository, since)]
    return entries


def _sync_lines(queued: int, parked: int) -> list[str]:
    lines = [f"Writes waiting: {queued:,}, so this may be out of date."] if queued >= _QUEUED_WORTH_TELLING else []
    return [*lines, f"Writes refused and parked: {parked:,}; see `everwhen doctor`."] if parked else lines


def _may_have_moved(repository: Repository, since: int) -> bool:
    """Running git takes longer than the rest of the hook."""
    try:
        return os.path.getmtime(os.path.join(repository.own, "logs", "HEAD")) * 1e6 > since
    except OSError:
        return True


def _commits(repository: Repository, since: int) -> list[str]:
    from ...extractors.cut import redacted_within
    from ...extractors.sources.git.command import git, names

    options = ["-z", "--encoding=UTF-8", "--format=%H %ct %s", f"--max-count={_COMMITS}"]
    try:
        output = git(repository.top, f"--git-dir={repository.own}", "log", *options, seconds=_GIT_SECONDS)
    except BadInput:
        return []
    commits = [each.split(" ", 2) for each in names(output)]
    return [
        f"{' '.join(redacted_within(subject, _SUBJECT_CHARS).split())} [{sha[:10]}]"
        for sha, seconds, subject in commits
        if int(seconds) * 1_000_000 > since
    ]
