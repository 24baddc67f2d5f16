"""What a format tells `everwhen import`. `catalogue.py` lists them all."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from ...extractors.sources.source import Source
from .sink import Sink


@dataclass(frozen=True)
class Importer:
    """Give `read`, or `read_all` if files refer to one another. Raising `BadInput` fails only what was being read."""

    # The value of `--format`.
    name: str
    description: str
    # Asked about each file and each folder.
    detect: Callable[[Source], bool]
    read: Callable[[Source, Sink], None] | None = None
    read_all: Callable[[Sequence[Source], Sink], None] | None = None
    # The highest that detects a source gets it: 80 for a sure sign in the content, 10 for a mere suffix.
    priority: int = 50
    # Whether a folder that it takes is left alone by the others.
    takes_whole_folder: bool = True
    # Whether its records pass for the user's own, or choose their project. Such a source is not read as a stray.
    speaks_for_user: bool = False
    # Where this machine keeps such files. They are offered when `import` is given no path.
    places: Callable[[], Iterable[Path]] | None = None
    # When a source was last active, in microseconds. The newest is read first; without this, in order of path.
    recency: Callable[[Source], int] | None = None
    # More options for the command. Their values are in `Sink.options`.
    options: Sequence[click.Option] = ()
