"""The statements that a person left out of a share, so that a later `--yes` does not send them after all."""

from collections.abc import Iterable
from pathlib import Path

from ..home import Home, replace_private_file

_FILE = "share-declined"


def declined_ids(home: Home) -> set[str]:
    path = Path(home.file(_FILE))
    return set(path.read_text("ascii").split()) if path.is_file() else set()


def note_choices(home: Home, shared: Iterable[str], declined: Iterable[str]) -> None:
    ids = declined_ids(home).union(declined).difference(shared)
    replace_private_file(home.file(_FILE), "".join(f"{each}\n" for each in sorted(ids)))
