"""Which files may be anybody's. A cloned or unpacked project can hold one that claims to be the user's own memory."""

import os
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from ...extractors.sources.source import Source
from ..project import is_above_projects
from ..repository import find_repository
from ..reviewer import inside_agent
from .importer import Importer


class Strays:
    """`format_given` is true when the user said what the `named` paths hold."""

    def __init__(self, named: Sequence[Path] = (), format_given: bool = False) -> None:
        self._named = [path.resolve() for path in named]
        self._format_given = format_given
        self._working_folder = cache(_working_folder)
        self._places: dict[str, list[Path]] = {}

    def holds(self, source: Source, importer: Importer) -> bool:
        """True for what lies in a project's folder, unless a person chose it or an agent keeps its own files there."""
        path = source.path.resolve() if source.is_folder else source.path.parent.resolve() / source.path.name
        top = self._working_folder(path if source.is_folder else path.parent)
        if top is None or any(map(path.is_relative_to, self._places_of(importer))):
            return False
        # Naming a whole project says nothing about what it passes for.
        chosen = self._format_given or (source.named and path != top)
        return inside_agent() or not chosen

    def is_in_another_project(self, source: Source) -> bool:
        """True in a repository that was only found inside the project that is being imported."""
        path = source.path.resolve()
        own = self._working_folder(path if source.is_folder else path.parent)
        holders = [
            self._working_folder(named) for named in self._named if path.is_relative_to(named) and named.is_dir()
        ]
        return not source.named and None not in holders and own not in holders

    def leads_out(self, link: Path) -> bool:
        """A project's link could bring in any file of the user's."""
        top = self._working_folder(link.parent.resolve())
        return top is not None and not link.resolve().is_relative_to(top)

    def _places_of(self, importer: Importer) -> list[Path]:
        if importer.name not in self._places:
            self._places[importer.name] = [place.resolve() for place in (importer.places() if importer.places else ())]
        return self._places[importer.name]


def _working_folder(folder: Path) -> Path | None:
    """The top of the repository that holds it, or else the current folder if that does."""
    repository = find_repository(str(folder))
    tops = (*((repository.top,) if repository else ()), os.path.realpath(os.getcwd()))
    return next((Path(top) for top in tops if folder.is_relative_to(top) and not is_above_projects(top)), None)
