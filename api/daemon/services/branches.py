"""Watches the branches that something was said on, and records when they land or are given up."""

import json
import logging
import os
import threading
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from ....graph.accept import Accepted
from ....graph.folders import folder_of
from ....graph.home import replace_private_file
from ....graph.outbox.append import now
from ....schema.errors import EverwhenError, SetupError
from ....schema.events import Event
from ...branch import NOTES, main_lines
from ...repository import Repository, find_repository
from ...runtime import Runtime
from ...switch import FILE_NAME as SWITCH_FILE
from ...switch import Switch
from ..watched_branch import Look, Watched
from .service import Shift

_POLL_SECONDS = 2
_FILE_NAME = "branches.json"

log = logging.getLogger(__name__)


class _Watcher:
    def __init__(self, runtime: Runtime, stopping: threading.Event) -> None:
        self._runtime, self._home = runtime, runtime.home
        self._stopping, self._asked = stopping, threading.Event()
        self._watched = _load(self._home.file(_FILE_NAME))
        # The projects that were forgotten or renamed since the last round.
        self._moves: list[Event] = []
        # By repository, the state of its files when it was last looked at.
        self._seen: dict[str, list[object]] = {}
        self._is_busy = False

    def pending(self) -> int:
        # In this order, since a round takes the first two over into the third.
        due = len(self._notes()) + len(self._changed()) + len(self._moves) + self._is_busy
        if due:
            self._asked.set()
        return due

    def on_queued(self, events: Sequence[Event]) -> None:
        self._moves += [event for event in events if event.kind in ("forget_project", "move_project")]

    def stop(self) -> None:
        self._asked.set()

    def run(self) -> None:
        while not self._stopping.is_set():
            self._asked.clear()
            if self._moves or self._notes() or self._changed():
                self._is_busy = True
                try:
                    self._round()
                except (EverwhenError, OSError) as error:
                    log.warning("What became of branches was not recorded: %s", error)
                    self._stopping.wait(_POLL_SECONDS)
                self._is_busy = False
            self._asked.wait(_POLL_SECONDS)

    def _round(self) -> None:
        notes = self._notes()
        for noted in sorted(filter(None, map(_read_note, notes)), key=lambda each: each.noted_at):
            self._add(noted)
        while self._moves:
            self._follow(self._moves.pop(0))
        for common, state in self._changed().items():
            self._look_at(common)
            self._seen[common] = state
        self._watched = [each for each in self._watched if not each.is_done]
        if self._watched or os.path.exists(self._home.file(_FILE_NAME)):
            replace_private_file(self._home.file(_FILE_NAME), json.dumps([asdict(each) for each in self._watched]))
        for path in notes:
            path.unlink(missing_ok=True)

    def _add(self, noted: Watched) -> None:
        if known := next((each for each in self._watched if each.is_the_same(noted) and not each.is_done), None):
            known.take_over(noted)
        else:
            self._watched.append(noted)
        self._seen.pop(noted.common, None)

    def _follow(self, move: Event) -> None:
        for each in self._watched:
            if each.project == move.project and move.kind == "move_project":
                each.project = move.body["into"]
            elif each.project == move.project and each.noted_at < move.accepted_at:
                each.is_done = True

    def _look_at(self, common: str) -> None:
        try:
            switch = Switch(self._home)
        except SetupError:  # Nothing is captured either. Mending its file brings the next look.
            return
        here = [each for each in self._watched if each.common == common and not each.is_done]
        if not os.path.isdir(common):
            for each in here:
                self._find_again(each)
            return
        for watched in (each for each in here if not switch.refusal(each.project, each.top)):
            # On a copy, so that an outcome that could not be queued is found again.
            after = Watched(**asdict(watched))
            try:
                look = Look(common, now())
                outcome = look.at(after)
            except EverwhenError as error:
                log.warning("The branch %s of %s was not checked: %s", watched.branch, watched.top, error)
                continue
            if outcome:
                event = self._runtime.acceptor().event("branch_outcome", watched.project, dict(outcome))
                self._runtime.writer.submit(Accepted([event.id], [event]), wait=True)
            vars(watched).update(vars(after))
            for heir in look.heirs:
                if not any(each.is_the_same(heir) and not each.is_done for each in self._watched):
                    self._watched.append(heir)

    def _find_again(self, watched: Watched) -> None:
        """Its repository was moved. Until the project is worked in again, its branch stays as it is."""
        folder = folder_of(self._home, watched.project)
        if folder and (found := find_repository(folder)):
            watched.top, watched.own, watched.common = found.top, found.own, found.common
            self._seen.pop(found.common, None)

    def _notes(self) -> list[Path]:
        return [path for path in Path(self._home.file(NOTES)).glob("*") if "." not in path.name]

    def _changed(self) -> dict[str, list[object]]:
        """Git writes one of these files whenever a branch that matters moves or goes."""
        states: dict[str, list[object]] = {}
        for each in self._watched[:]:
            if each.common not in states:
                states[each.common] = [_stamp(self._home.file(SWITCH_FILE)), *_stamps(each.common, _shared_files(each))]
            own = [f"refs/heads/{each.branch}", f"refs/remotes/origin/{each.branch}"]
            where = None if os.path.isdir(each.common) else folder_of(self._home, each.project)
            states[each.common] += [*_stamps(each.common, own), *_stamps(each.own, ["HEAD", "logs/HEAD"]), where]
        return {common: state for common, state in states.items() if state != self._seen.get(common)}


def _shared_files(watched: Watched) -> list[str]:
    lines = main_lines(Repository(watched.common, watched.common))
    places = ("heads", "remotes/origin", "remotes/upstream")
    return ["packed-refs", "FETCH_HEAD", "refs/heads", *(f"refs/{place}/{name}" for place in places for name in lines)]


def _stamps(folder: str, names: Sequence[str]) -> list[object]:
    return [_stamp(os.path.join(folder, name)) for name in names]


def _stamp(path: str) -> tuple[int, int, int] | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns, found.st_size


def _read_note(path: Path) -> Watched | None:
    try:
        return Watched.of_note(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _load(path: str) -> list[Watched]:
    """Without it, a branch is watched again from the next thing that is said on it."""
    try:
        return [Watched(**each) for each in json.loads(Path(path).read_bytes())]
    except (OSError, ValueError, TypeError):
        return []


def start(runtime: Runtime, shift: Shift) -> None:
    watcher = _Watcher(runtime, shift.over)
    shift.callback(watcher.stop)
    shift.enlist(runtime.writer.listeners, watcher.on_queued)
    shift.enlist(runtime.pending_counters, watcher.pending)
    shift.spawn("branches", watcher.run)
