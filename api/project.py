"""The project that a folder belongs to, from reading git's files alone. Hooks import this: keep it light."""

from __future__ import annotations

import os
import re

from ..schema.ids import digest

_MAX_LOCAL_CLONES = 8
_NAME_CHARS = 60


class Repository:
    """`top` is the working tree's root, `own` its git folder, and `common` the one that all worktrees share."""

    __slots__ = ("common", "own", "top")

    def __init__(self, top: str, own: str) -> None:
        self.top = top
        self.own = own
        self.common = os.path.realpath(os.path.join(own, _read(os.path.join(own, "commondir")).strip()))


def default_project(folder: str) -> str:
    """`NAME-XXXXXX`, unless `EVERWHEN_PROJECT` or `git config everwhen.project` says otherwise."""
    return chosen_project() or project_of_folder(folder)


def chosen_project() -> str:
    return os.environ.get("EVERWHEN_PROJECT", "").strip()


def project_of_folder(folder: str) -> str:
    repository = find_repository(folder)
    if repository is None:
        folder = folder.partition("/.claude/worktrees/")[0]
        path = os.path.realpath(folder) if _is_local(folder) else folder.replace("\\", "/").rstrip("/")
        return _named(path, os.path.normcase(path))
    return _project_of(repository, _MAX_LOCAL_CLONES)


def is_above_projects(folder: str) -> bool:
    """The top of a disk, the user's home folder or one above it: where a program starts that was given no folder."""
    path, home = (os.path.normcase(os.path.realpath(each)) for each in (folder, os.path.expanduser("~")))
    return path == os.path.dirname(path) or (home + os.sep).startswith(path + os.sep)


def current_branch(folder: str) -> str | None:
    repository = find_repository(folder)
    head = _read(os.path.join(repository.own, "HEAD")).strip() if repository else ""
    branch = head.removeprefix("ref: refs/heads/")
    # A repository that keeps its references in tables has only this placeholder in HEAD.
    return branch if branch != head and branch != ".invalid" else None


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


def find_repository(folder: str) -> Repository | None:
    if not _is_local(folder):
        return None
    top = os.path.realpath(folder)
    while True:
        if repository := _repository_at(top):
            return repository
        top, below = os.path.dirname(top), top
        if top == below:
            return None


def normal_remote(url: str) -> str | None:
    """`host/owner/name`, the same for the ssh and https forms. None for a local path."""
    scheme, separator, rest = url.strip().partition("://")
    if separator:
        host, _, path = rest.partition("/")
        host = host.rpartition("@")[2]
        host = host.rpartition(":")[0] if host.rpartition(":")[2].isdigit() else host
    else:
        host, separator, path = scheme.partition(":")
        if not separator or len(host) < 2 or "/" in host or "\\" in host:
            return None
        host = host.rpartition("@")[2]
    if scheme == "file":
        return None
    host, path = host.lower(), path.lower().strip("/").removesuffix(".git")
    if host.endswith("dev.azure.com"):
        path = path.removeprefix("v3/").replace("/_git/", "/")
    return f"{host.removeprefix('ssh.').removeprefix('altssh.').removeprefix('www.')}/{path}"


def _project_of(repository: Repository, clones_left: int) -> str:
    config = _config(os.path.join(repository.common, "config"))
    # An unpacked archive brings its own git settings, and must not choose `@user` with them.
    if (chosen := config.get("everwhen.project", "").strip()) and chosen != "@user":
        return chosen
    urls = [value for key, value in config.items() if key.startswith("remote.") and key.endswith(".url")]
    url = config.get("remote.origin.url") or (urls[0] if urls else "")
    main = repository.common.removesuffix(os.sep + ".git")
    if not url:
        return _named(main, os.path.normcase(main))
    if address := normal_remote(url):
        return _named(address, address)
    path = os.path.realpath(os.path.join(main, os.path.expanduser(url.removeprefix("file://"))))
    path = path.removesuffix(os.sep + ".git")
    origin = _repository_at(path) or _bare_repository_at(path) or _bare_repository_at(path + ".git")
    if origin and clones_left:
        return _project_of(origin, clones_left - 1)
    return _named(path, os.path.normcase(path))


def _repository_at(top: str) -> Repository | None:
    dot_git = os.path.join(top, ".git")
    if os.path.isfile(os.path.join(dot_git, "HEAD")):
        return Repository(top, dot_git)
    pointer = _read(dot_git).strip()
    if pointer.startswith("gitdir:"):
        return Repository(top, os.path.join(top, pointer.removeprefix("gitdir:").strip()))
    return None


def _bare_repository_at(path: str) -> Repository | None:
    return Repository(path, path) if os.path.isfile(os.path.join(path, "HEAD")) else None


def _config(path: str) -> dict[str, str]:
    """The first value of each `section.subsection.key`. Includes are not followed."""
    values: dict[str, str] = {}
    section = ""
    for line in _read(path).splitlines():
        line = line.strip()
        if line.startswith("["):
            header, _, line = line[1:].partition("]")
            name, _, subsection = header.partition(" ")
            section = name.lower() + ("." + subsection.strip().strip('"') if subsection else "")
        key, equals, value = line.partition("=")
        if equals and not key.startswith(("#", ";")):
            values.setdefault(f"{section}.{key.strip().lower()}", _config_value(value))
    return values


def _config_value(written: str) -> str:
    if not any(mark in written for mark in '"\\#;'):
        return written.strip()
    pieces = re.findall(r'"(?:\\.|[^"\\])*"|[#;].*|(?:\\.|[^"#;\\])+', written.strip())
    value = "".join(piece[1:-1] if piece[0] == '"' else piece for piece in pieces if piece[0] not in "#;")
    return re.sub(r"\\(.)", r"\1", value).strip()


def _named(path: str, identity: str) -> str:
    name = path.replace("\\", "/").rpartition("/")[2].removesuffix(".git")
    name = "".join(each if each.isalnum() or each in "._-" else "-" for each in name).strip("-.")
    return f"{name[:_NAME_CHARS] or 'root'}-{digest(identity)[:6]}"


def _is_local(folder: str) -> bool:
    """A folder named on another system, such as Windows, must not be taken as relative to the current one."""
    return "\0" not in folder and (os.path.isabs(folder) or os.path.isdir(folder or "."))


def _read(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return file.read().decode("utf-8", "replace").lstrip("\ufeff")
    except OSError:
        return ""
