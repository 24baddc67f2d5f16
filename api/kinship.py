"""Which project a clone belongs to when a home sees it for the first time. Only this may run git or ssh for a name."""

from __future__ import annotations

import os
from collections.abc import Sequence

from ..graph.context.ready import brief_path
from ..graph.folders import folder_of
from ..graph.home import Home
from ..schema.errors import BadInput
from ..schema.ids import digest
from .clones import Clone, known_clones
from .repository import normal_remote
from .switch import projects_named

_SECONDS = 0.5
_NANOSECONDS = 10**9


def project_of_newcomer(home: Home, new: Clone, by_path: str, has_address: bool) -> str:
    """`new.project` is the name that it gets if it has no kin, and `by_path` the one that it had without a remote."""
    known = known_clones(home)
    # Whole seconds are shared by too many files to tell one.
    moved = (each for each in known if each.made_at == new.made_at and new.made_at % _NANOSECONDS and each.is_gone)
    if clone := next(moved, None):
        return clone.project
    for name in new.names:
        # A folder that another repository has moved out of says nothing about the one that is there now.
        bearers = [each for each in known if name in each.names]
        if name == by_path and bearers and not any(each.folder == new.folder or each.is_gone for each in bearers):
            return f"{name[:-6]}{digest(name, str(new.made_at))[:6]}"
        if bearers:
            return bearers[0].project
        if has_memories(home, name):
            return name
    if not any(by_path in each.names for each in known) and has_memories(home, by_path):
        return by_path
    namesakes = [each for each in known if has_address and _share_a_name(each.names, new.names) and not each.is_gone]
    apart = {each.project for each in namesakes if not _continues(new, each)}
    return next((each.project for each in namesakes if each.project not in apart), new.project)


def behind_ssh_alias(url: str, address: str) -> str:
    """The address with the host's real name, where the user's own SSH settings give it a nickname."""
    settings, (host, _, path) = os.path.expanduser("~/.ssh/config"), address.partition("/")
    if ("ssh" not in url.rpartition("://")[0] and "://" in url) or not os.path.isfile(settings):
        return address
    import subprocess

    try:
        asked = ["ssh", "-G", "-F", settings, "--", host]
        lines = subprocess.run(asked, input=b"", capture_output=True, timeout=_SECONDS).stdout.decode().splitlines()
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return address
    real = next((line.split()[-1] for line in lines if line.startswith("hostname ")), host)
    # A domain that is only reached by another route is still what everybody else calls it.
    is_domain = "." in host and host.rpartition(".")[2].isalpha() and not host.endswith(f".{real}")
    return address if is_domain else normal_remote(f"ssh://{real}/{path}") or address


def has_memories(home: Home, project: str) -> bool:
    """Also from before the home kept track of clones, or from before the folder was a repository."""
    return (
        bool(folder_of(home, project)) or os.path.exists(brief_path(home, project)) or project in projects_named(home)
    )


def _share_a_name(names: Sequence[str], others: Sequence[str]) -> bool:
    return not {name[:-6] for name in names}.isdisjoint(name[:-6] for name in others)


def _continues(new: Clone, known: Clone) -> bool:
    """It has the other's latest published commit. Two children of one template share only their first ones."""
    from ..extractors.sources.git.command import git

    try:
        latest = git(known.folder, "rev-list", "--max-count=2", "origin/HEAD", "--", seconds=_SECONDS).decode().split()
        return len(latest) == 2 and not git(new.folder, "cat-file", "-e", latest[0], seconds=_SECONDS)
    except BadInput:
        return False
