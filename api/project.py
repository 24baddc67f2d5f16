"""The project that a folder belongs to. Hooks import this: keep it light."""

from __future__ import annotations

import os

from ..graph.home import Home
from ..schema.ids import digest
from .clones import Clone, birthmark, clone_at, note_clone
from .repository import (
    Repository,
    bare_repository_at,
    config_of,
    find_repository,
    is_local,
    normal_remote,
    repository_at,
)

_MAX_LOCAL_CLONES = 8
_NAME_CHARS = 60


def default_project(folder: str, home: Home | None = None) -> str:
    """`NAME-XXXXXX`, unless `EVERWHEN_PROJECT` or `git config everwhen.project` says otherwise."""
    return chosen_project() or project_of_folder(folder, home)


def chosen_project() -> str:
    return os.environ.get("EVERWHEN_PROJECT", "").strip()


def project_of_folder(folder: str, home: Home | None = None) -> str:
    repository = find_repository(folder)
    if repository is None:
        folder = folder.partition("/.claude/worktrees/")[0]
        path = os.path.realpath(folder) if is_local(folder) else folder.replace("\\", "/").rstrip("/")
        return _named(path, os.path.normcase(path))
    return _project_of(home or Home(), repository, _MAX_LOCAL_CLONES)


def is_above_projects(folder: str) -> bool:
    """The top of a disk, the user's home folder or one above it: where a program starts that was given no folder."""
    path, home = (os.path.normcase(os.path.realpath(each)) for each in (folder, os.path.expanduser("~")))
    return path == os.path.dirname(path) or (home + os.sep).startswith(path + os.sep)


def session_folder(cwd: str, first_folder: str) -> str:
    """The folder whose project a step of a session goes to. Outside git, a subfolder is not a new project."""
    if not cwd or not first_folder:
        return cwd or first_folder
    below = cwd.startswith(first_folder) and cwd[len(first_folder) : len(first_folder) + 1] in "/\\"
    return cwd if find_repository(cwd) or (not below and os.path.isdir(cwd)) else first_folder


def root_of(folder: str) -> str:
    """The top of the working tree, spelt as `folder` is; outside git the folder itself."""
    repository = find_repository(folder)
    if repository is None:
        return folder
    root = os.path.normpath(os.path.join(folder, os.path.relpath(repository.top, os.path.realpath(folder))))
    return root if os.path.realpath(root) == repository.top else repository.top


def roots_around(folder: str) -> list[str]:
    """The working trees that contain the folder's own, the nearest first."""
    inner = find_repository(folder)
    outer = find_repository(os.path.dirname(inner.top)) if inner else None
    if not (inner and outer) or outer.top == inner.top or is_above_projects(outer.top):
        return []
    return [outer.top, *roots_around(outer.top)]


def _project_of(home: Home, repository: Repository, clones_left: int) -> str:
    config = config_of(repository)
    # An unpacked archive brings its own git settings, and must not choose `@user` with them.
    if (chosen := config.get("everwhen.project", "").strip()) and chosen != "@user":
        return chosen
    urls = [value for key, value in config.items() if key.startswith("remote.") and key.endswith(".url")]
    url = config.get("remote.origin.url") or (urls[0] if urls else "")
    folder, main = repository.common, repository.common.removesuffix(os.sep + ".git")
    by_path, address = _named(main, os.path.normcase(main)), normal_remote(url)
    name = _named(address, address) if address else _of_source(home, main, url, clones_left) if url else by_path
    # A fork's `upstream` is the same repository. A template, or a library that is pulled in, has another name.
    others = (_named(each, each) for each in map(normal_remote, urls) if each)
    names = list(dict.fromkeys([name, *(other for other in others if other[:-6] == name[:-6])]))
    if clone := clone_at(home, folder):
        if clone.folder == folder and set(names) <= set(clone.names):
            return clone.project
        clone.folder, clone.names = folder, list(dict.fromkeys([*clone.names, *names]))
    else:
        from .kinship import behind_ssh_alias, project_of_newcomer

        if address and (real := behind_ssh_alias(url, address)) != address:
            names.insert(1, name := _named(real, real))
        clone = Clone(folder, birthmark(folder)[1], name, names)
        clone.project = project_of_newcomer(home, clone, by_path, bool(address))
    note_clone(home, clone)
    return clone.project


def _of_source(home: Home, main: str, url: str, clones_left: int) -> str:
    """For a clone of a repository on this machine."""
    path = os.path.realpath(os.path.join(main, os.path.expanduser(url.removeprefix("file://"))))
    path = path.removesuffix(os.sep + ".git")
    origin = repository_at(path) or bare_repository_at(path) or bare_repository_at(path + ".git")
    if origin and clones_left:
        return _project_of(home, origin, clones_left - 1)
    return _named(path, os.path.normcase(path))


def _named(path: str, identity: str) -> str:
    name = path.replace("\\", "/").rpartition("/")[2].removesuffix(".git")
    name = "".join(each if each.isalnum() or each in "._-" else "-" for each in name).strip("-.")
    return f"{name[:_NAME_CHARS] or 'root'}-{digest(identity)[:6]}"
