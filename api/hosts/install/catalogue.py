"""The hosts that we know, which of them are on this machine, and where our own programs are."""

import os
import shutil
import sys
import sysconfig
from typing import Protocol, cast

from ....graph.home import Home
from ....schema.discovery import modules_of
from ....schema.errors import BadInput, SetupError
from .. import adapters
from .plan import Place, Setup


class Host(Protocol):
    """The installing half of a module in `api.hosts`."""

    TITLE: str
    PROGRAMS: tuple[str, ...]
    HAS_PROJECT_SCOPE: bool

    def folders(self) -> list[str]:
        """Where it keeps the user's configuration."""

    def setup(self, place: Place) -> Setup: ...


def known_hosts() -> dict[str, Host]:
    return {module.__name__.rpartition(".")[2].replace("_", "-"): cast(Host, module) for module in modules_of(adapters)}


def detected_hosts() -> list[str]:
    return [
        name
        for name, host in known_hosts().items()
        if any(map(os.path.isdir, host.folders())) or any(map(shutil.which, host.PROGRAMS))
    ]


def named_hosts(given: tuple[str, ...]) -> list[str]:
    """Takes lists with commas, `all`, and the name of a host's program, such as `claude`."""
    known = known_hosts()
    meanings = {word: [name] for name, host in known.items() for word in (*host.PROGRAMS, name)} | {"all": [*known]}
    names = []
    for word in ",".join(given).lower().replace("_", "-").split(","):
        if word.strip() not in meanings:
            raise BadInput(f"There is no tool {word!r}. Choose from {', '.join(known)}, or all.")
        names += meanings[word.strip()]
    return list(dict.fromkeys(names))


def place_for(home: Home, project: str | None) -> Place:
    variables = {}
    if os.environ.get("EVERWHEN_HOME") or os.environ.get("XDG_DATA_HOME"):
        variables["EVERWHEN_HOME"] = home.path
    if os.environ.get("EVERWHEN_CACHE") or os.environ.get("XDG_CACHE_HOME"):
        variables["EVERWHEN_CACHE"] = home.cache
    shared = project is not None
    return Place(project, _program("everwhen", shared), _program("everwhen-hook", shared), variables)


def _program(name: str, shared: bool) -> str:
    """A full path, since desktop hosts lack the shell's PATH; in shared files the bare name, if that works."""
    beside = [sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0]))]
    on_path = shutil.which(name)
    found = shutil.which(name, path=os.pathsep.join(beside)) or on_path
    if not found:
        raise SetupError(
            f"The program {name} is not beside this Python or on PATH. Install the everwhen package again."
        )
    return name if shared and on_path and os.path.samefile(found, on_path) else os.path.abspath(found)
