"""Letting a nested repository read the memory of those that contain it. Hooks import this: keep it light."""

from __future__ import annotations

from ..graph.home import Home
from ..graph.nesting import note_around
from ..schema.errors import SetupError
from .project import default_project, project_of_folder, roots_around
from .switch import Switch


def note_nesting(switch: Switch, project: str, folder: str) -> None:
    """A project that is switched off is not read along."""
    around = {project_of_folder(root, switch.home): root for root in roots_around(folder)}
    allowed = [name for name, root in around.items() if name != project and not switch.refusal(name, root)]
    note_around(switch.home, project, allowed)


def project_worked_in(folder: str, home: Home) -> str:
    """The default project, for a door that no hook may have gone before."""
    project = default_project(folder, home)
    if roots_around(folder):
        import contextlib

        with contextlib.suppress(SetupError, OSError):  # Whatever is asked for next reports a broken home.
            note_nesting(Switch(home), project, folder)
    return project
