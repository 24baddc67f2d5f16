"""The off switch for capture, import and injection, and which projects are shared. Hooks import this: keep it light."""

from __future__ import annotations

import json
import time

from ..extractors.ignored import IgnoredPaths
from ..graph.home import Home, replace_private_file
from ..schema.errors import SetupError
from .capture_settings import capture_settings
from .shared_server import shared_server

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FILE_NAME = "switch.json"
# No project has an empty name.
EVERYWHERE = ""
NOT_SHARED = "project is not shared with the server"
OWN_RUN = "everwhen's own run of the agent"
# Where the daemon runs the user's agent as its language model. It goes by name, so that no other home takes it in.
OWN_RUNS_FOLDER = "everwhen-headless"


class Switch:
    """Pauses are kept as intervals, so that a later import leaves out what was said during one."""

    def __init__(self, home: Home) -> None:
        self.home = home
        self.settings = capture_settings(home)
        self.ignored = IgnoredPaths(self.settings["ignore"])
        state = _read(home.file(FILE_NAME))
        self._pauses: dict[str, list[list[Any]]] = state.get("pauses", {})
        self.opted_in: list[str] = state.get("opted_in", [])
        # The server that others may read, if this home writes to one. Each server has its own list of projects.
        self.server = shared_server(home)
        self._shared: dict[str, list[str]] = state.get("shared", {})

    def refusal(self, project: str, folder: str | None = None) -> str | None:
        """Why nothing may be captured, imported or injected here now, or None if it may."""
        if folder and is_own_run(folder):
            return OWN_RUN
        if self.is_paused(EVERYWHERE):
            return "paused everywhere"
        if self.is_paused(project):
            return "project is paused"
        if self.settings["opt_in"] and project not in self.opted_in:
            return "project has not opted in"
        if folder and folder in self.ignored:
            return "ignored path"
        return None if self.is_shared(project) else NOT_SHARED

    @property
    def shared(self) -> list[str]:
        return self._shared.get(self.server, [])

    def is_shared(self, project: str) -> bool:
        """Also true where there is nobody to share with."""
        return not self.server or project in self.shared

    def share(self, project: str) -> None:
        self._shared[self.server] = sorted({*self.shared, project})
        self._save()

    def unshare(self, scope: str) -> None:
        self._shared[self.server] = [project for project in self.shared if scope not in (project, EVERYWHERE)]
        self._save()

    def is_paused(self, scope: str) -> bool:
        return self._covers(scope, _now())

    def was_paused(self, project: str, at: int, span: int = 1) -> bool:
        """At any moment of the `span` that begins `at`."""
        return self._covers(EVERYWHERE, at, span) or self._covers(project, at, span)

    def paused_scopes(self) -> dict[str, int | None]:
        """When each current pause ends; None if it waits for `resume`."""
        return {scope: pauses[-1][1] for scope, pauses in self._pauses.items() if self.is_paused(scope)}

    def pause(self, scope: str, until: int | None = None) -> None:
        if self.is_paused(scope):
            self._pauses[scope][-1][1] = until
        else:
            self._pauses.setdefault(scope, []).append([_now(), until])
        self._save()

    def resume(self, scope: str) -> None:
        """Resuming a project also opts it in."""
        if self.is_paused(scope):
            self._pauses[scope][-1][1] = _now()
        if scope != EVERYWHERE and scope not in self.opted_in:
            self.opted_in.append(scope)
        self._save()

    def _covers(self, scope: str, at: int, span: int = 1) -> bool:
        return any(start < at + span and (end is None or at < end) for start, end in self._pauses.get(scope, ()))

    def _save(self) -> None:
        self.home.ensure()
        state = {"pauses": self._pauses, "opted_in": self.opted_in, "shared": self._shared}
        replace_private_file(self.home.file(FILE_NAME), json.dumps(state, indent=1) + "\n")


def is_own_run(folder: str) -> bool:
    return folder.replace("\\", "/").rstrip("/").rpartition("/")[2] == OWN_RUNS_FOLDER


def shared_with(home: Home, server: str) -> list[str]:
    """For the daemon, which goes by the server that it is connected to, whatever the settings say by now."""
    return list(_read(home.file(FILE_NAME)).get("shared", {}).get(server, ()))


def projects_named(home: Home) -> set[str]:
    """Those that were ever paused, or that are opted in or shared."""
    try:
        state = _read(home.file(FILE_NAME))
    except SetupError:  # Then nothing is captured anywhere.
        return set()
    shared = (project for projects in state.get("shared", {}).values() for project in projects)
    return {*state.get("pauses", ()), *state.get("opted_in", ()), *shared}


def _read(path: str) -> dict[str, Any]:
    try:
        with open(path, "rb") as file:
            return dict(json.load(file))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, TypeError) as error:
        raise SetupError(
            f"{path} cannot be read ({error}), so nothing is captured. Delete it to end all pauses."
        ) from None


def _now() -> int:
    return time.time_ns() // 1_000
