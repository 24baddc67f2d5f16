"""A git repository, from reading its files alone. Hooks import this: keep it light."""

from __future__ import annotations

import os
import re


class Repository:
    """`top` is the working tree's root, `own` its git folder, and `common` the one that all worktrees share."""

    __slots__ = ("common", "own", "top")

    def __init__(self, top: str, own: str) -> None:
        self.top = top
        self.own = own
        self.common = os.path.realpath(os.path.join(own, read(own, "commondir").strip()))


def find_repository(folder: str) -> Repository | None:
    if not is_local(folder):
        return None
    top = os.path.realpath(folder)
    while True:
        if repository := repository_at(top):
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


def repository_at(top: str) -> Repository | None:
    dot_git = os.path.join(top, ".git")
    if os.path.isfile(os.path.join(dot_git, "HEAD")):
        return Repository(top, dot_git)
    pointer = read(dot_git).strip()
    if pointer.startswith("gitdir:"):
        return Repository(top, os.path.join(top, pointer.removeprefix("gitdir:").strip()))
    return None


def bare_repository_at(path: str) -> Repository | None:
    return Repository(path, path) if os.path.isfile(os.path.join(path, "HEAD")) else None


def config_of(repository: Repository) -> dict[str, str]:
    """The first value of each `section.subsection.key`. Includes are not followed."""
    values: dict[str, str] = {}
    section = ""
    for line in read(repository.common, "config").splitlines():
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


def is_local(folder: str) -> bool:
    """A folder named on another system, such as Windows, must not be taken as relative to the current one."""
    return "\0" not in folder and (os.path.isabs(folder) or os.path.isdir(folder or "."))


def read(*path: str) -> str:
    """Empty if it is not there."""
    try:
        with open(os.path.join(*path), "rb") as file:
            return file.read().decode("utf-8", "replace").lstrip("\ufeff")
    except OSError:
        return ""
