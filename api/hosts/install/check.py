"""Whether each installation still works, for `everwhen doctor`."""

import os
import shutil
from dataclasses import dataclass

from ....graph.home import Home
from .catalogue import detected_hosts, known_hosts, place_for
from .document import Document, dotted
from .files import read_text
from .formats.base import Unreadable
from .ledger import Installation, read_ledger
from .plan import Allowance, Config, OwnFile
from .revise import is_present


@dataclass(frozen=True)
class HostCheck:
    """A host that is on the machine but was never set up is healthy, and not `installed`."""

    host: str
    installed: bool
    healthy: bool
    detail: str
    fix: str | None = None


def check_hosts(home: Home) -> list[HostCheck]:
    ledger = read_ledger(home)
    live = [
        found
        for found in ledger.installations
        if found.host in known_hosts() and (found.project is None or os.path.isdir(found.project))
    ]
    idle = [name for name in detected_hosts() if all(found.host != name for found in live)]
    return [_check(home, found) for found in live] + [
        HostCheck(name, False, True, "found, but not set up", f"everwhen install --tool {name}") for name in idle
    ]


def _check(home: Home, installation: Installation) -> HostCheck:
    setup = known_hosts()[installation.host].setup(place_for(home, installation.project))
    problems = [f"{program} is gone" for program in installation.programs if not shutil.which(program)]
    for file in setup.files:
        try:
            problems += _problems(file, installation.parts)
        except Unreadable as error:
            problems.append(f"{file.path}: {error}")
    where = f" in {installation.project}" if installation.project else ""
    if not problems:
        return HostCheck(installation.host, True, True, ", ".join(installation.parts) + where)
    fix = f"everwhen install --tool {installation.host}" + (f" --scope project (run{where})" if where else "")
    return HostCheck(installation.host, True, False, "; ".join(problems), fix)


def _problems(file: Config | OwnFile, parts: list[str]) -> list[str]:
    if isinstance(file, OwnFile):
        return [f"{file.path} is missing"] if file.part in parts and not os.path.exists(file.path) else []
    # Without a rule of ours the host only asks first, which the user may prefer.
    wanted = [edit for edit in file.edits if edit.part in parts and not isinstance(edit, Allowance)]
    if not wanted and not file.off_switches:
        return []
    document = Document(read_text(file.path) or "", file.format)
    missing = [dotted(edit.path) for edit in wanted if not is_present(document, edit)]
    problems = [f"{file.path} lacks {', '.join(missing)}"] if missing else []
    return problems + [
        f"{file.path} switches us off with {dotted(path)}"
        for part, path, value in file.off_switches
        if part in parts and document.get(path) == value
    ]
