"""What install did to each file, kept in the home so that uninstall can undo it. It holds no copies of files."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any

from ....graph.home import Home, replace_private_file
from .document import Splice

FILE = "installed.json"


@dataclass
class Record:
    """One file that we changed."""

    # The text as we left it. While it is the same, `splices` restore the earlier text exactly.
    digest: str = ""
    splices: list[Splice] = field(default_factory=list)
    existed: bool = True
    # Pairs of a key path and a value: what we wrote, and what stood there before.
    written: list[list[Any]] = field(default_factory=list)
    displaced: list[list[Any]] = field(default_factory=list)
    # Key paths of the containers that we made.
    made: list[list[str | int]] = field(default_factory=list)


@dataclass
class Installation:
    host: str
    project: str | None
    parts: list[str]
    programs: list[str]


@dataclass
class Ledger:
    installations: list[Installation] = field(default_factory=list)
    files: dict[str, Record] = field(default_factory=dict)
    # The folders that we made.
    folders: list[str] = field(default_factory=list)


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()


def read_ledger(home: Home) -> Ledger:
    """Without one, our entries are still recognised by what they run."""
    try:
        with open(home.file(FILE), "rb") as file:
            stored = json.load(file)
        return Ledger(
            [Installation(**installation) for installation in stored["installations"]],
            {path: Record(**record) for path, record in stored["files"].items()},
            stored["folders"],
        )
    except (OSError, ValueError, KeyError, TypeError):
        return Ledger()


def write_ledger(home: Home, ledger: Ledger) -> None:
    replace_private_file(home.file(FILE), json.dumps(asdict(ledger), indent=1) + "\n")
