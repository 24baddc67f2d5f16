"""Which hosts are meant or are on this machine, and where our own programs are."""

from __future__ import annotations

import os
import shutil
import sys
import sysconfig
from typing import TYPE_CHECKING

from ....graph.home import Home
from ....schema.errors import BadInput, SetupError
from ..table import ADAPTERS, adapter_of
from .plan import Place

if TYPE_CHECKING:
    from ..table import Adapter


def known_hosts() -> dict[str, Adapter]:
    return {name: adapter_of(name) for name in ADAPTERS}


def detected_hosts() -> list[str]:
    return [
        name
        for name, host in known_hosts().items()
        if any(map(os.path.exists, host.folders())) or any(map(shutil.which, host.PROGRAMS))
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
