"""One run of a hook: the event, and where it happened. Keep this light."""

from __future__ import annotations

import os

from ...graph.home import Home
from ..branch import branch_of, is_off_main
from ..hosts.event import HookEvent
from ..project import default_project, root_of, session_folder
from ..repository import find_repository
from ..switch import Switch
from .notes import SessionNotes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class HookCall:
    def __init__(self, home: Home, hook: str, event: HookEvent) -> None:
        self.home = home
        self.event = event
        # The host whose hook ran, and the one that sent the event. They differ when Cursor runs Claude Code's hooks.
        self.hook = hook
        self.host = event.host or hook
        self.cwd = event.cwd or os.environ.get("CLAUDE_PROJECT_DIR") or os.getcwd()
        self.notes = SessionNotes(home, event.session)
        self.folder = session_folder(self.cwd, next(iter(self.notes.values("folder")), ""))
        self.root = root_of(self.folder)
        self.project = default_project(self.folder, home)
        repository = find_repository(self.folder)
        self.branch = branch_of(repository) if repository else None
        # The same, unless it is a main line.
        self.unlanded = self.branch if repository and self.branch and is_off_main(repository, self.branch) else None
        self.switch = Switch(home)
        # Whether text for the agent would reach it, and the user's setting allows it.
        self.may_inject = event.can_inject and self.switch.settings["inject"] != "off"
        # The fields of the observation that the event became, redacted, with its `key`. None if it became none.
        self.observation: dict[str, Any] | None = None
        # Why it could not be stored.
        self.unstored = ""
        # What this session has yet to hear of that keeps memories from being stored.
        self.troubles: list[str] = []

    def ask(self, query: str, /, spare_seconds: float = 0, **variables: Any) -> dict[str, Any]:
        """The `data` of a GraphQL answer, or {} if the daemon gives none in time. It is never started for this."""
        from ..control.ask import ask

        return ask(self.home, query, variables, spare_seconds)
