"""Reads the recent git history of the repositories that hooks have reported, their new commits and shared files."""

import asyncio
import json
import logging
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ....graph.accept import Accepted
from ....graph.folders import histories_due
from ....graph.outbox.connection import QUEUED
from ....graph.queries.forgotten import forgotten_among
from ....graph.queries.view import PROBE_PREFIX, open_view
from ....schema.errors import EverwhenError
from ....schema.events import Event
from ....schema.times import SECOND
from ...client import Client
from ...clones import clone_at
from ...graphql.execution import execute
from ...importing.commits_read import CommitsRead
from ...importing.following import Following, unread_commits
from ...importing.shared_folder import TakingIn
from ...importing.sink import Sink
from ...repository import find_repository
from ...runtime import Runtime
from .service import Shift

_POLL_SECONDS = 0.5
_BUSY_POLL_SECONDS = 0.05

log = logging.getLogger(__name__)


class _Overtaken(Exception):
    """The daemon is stopping, or a project was forgotten during the reading."""


class _OwnClient(Client):
    """An import's writes, without a request that would keep the daemon awake. It serves one reading."""

    def __init__(self, runtime: Runtime) -> None:
        super().__init__(runtime.home)
        self.overtaken = False
        self._runtime = runtime

    def request(self, query: str, variables: dict[str, Any] | None = None) -> dict[str, Any]:
        if self.overtaken:
            raise _Overtaken
        return asyncio.run(execute(self._runtime, query, json.loads(json.dumps(variables))))


class _Follower:
    def __init__(self, runtime: Runtime, stopping: threading.Event) -> None:
        self._runtime = runtime
        self._client = _OwnClient(runtime)
        self._stopping, self._asked = stopping, threading.Event()
        self._saving = threading.Lock()
        self._served_in_outage: set[str] = set()
        self._published: set[tuple[str, str]] = set()

    def pending(self) -> int:
        if due := len(histories_due(self._runtime.home)):
            self._asked.set()
        return due

    def on_queued(self, events: Sequence[Event]) -> None:
        for event in events:
            if event.kind == "forget_project" and not event.project.startswith(PROBE_PREFIX):
                with self._saving:
                    self._client.overtaken = True
                    read = CommitsRead(self._runtime.home, event.project)
                    read.since = event.accepted_at // SECOND * SECOND
                    read.save()

    def stop(self) -> None:
        self._client.overtaken = True
        self._asked.set()

    def run(self) -> None:
        while not self._stopping.is_set():
            self._asked.clear()
            due = histories_due(self._runtime.home)
            for (project, root), notes in due.items():
                try:
                    self._serve(project, root, notes)
                except _Overtaken:
                    continue
                except (EverwhenError, OSError) as error:
                    log.warning("The git history of %s was not read: %s", root, error)
                    _remove(notes)
                except Exception:
                    log.exception("The git history of %s was not read.", root)
                    _remove(notes)
            self._asked.wait(_BUSY_POLL_SECONDS if due and self._runtime.graph_up else _POLL_SECONDS)

    def _serve(self, project: str, root: str, notes: Sequence[str]) -> None:
        """Notes stay, and count as pending, until all that was read is applied and nothing is unread."""
        runtime = self._runtime
        if runtime.graph_up:
            # What is stored decides what to replace and what is forgotten, so the queue goes first.
            if not runtime.outbox.count(QUEUED) and not self._follow(project, root, graph_up=True):
                _remove(notes)
                self._served_in_outage.difference_update(notes)
        elif not (runtime.starting or runtime.asleep) and not self._served_in_outage.issuperset(notes):
            # For the fallback. It is read again once the graph is back.
            self._served_in_outage.update(notes)
            if not self._follow(project, root, graph_up=False):
                _remove(notes)

    def _follow(self, project: str, root: str, graph_up: bool) -> bool:
        """False if there was nothing to read."""
        runtime = self._runtime
        client = self._client = _OwnClient(runtime)
        if self._stopping.is_set():
            raise _Overtaken
        sink, read, outages = Sink(client, project), CommitsRead(runtime.home, project), runtime.graph.outages
        if sink.switch.refusal(project, root) or not _is_settled_repository(root):
            return False
        if sink.switch.server:
            self._publish_names(project, root)
        if not (shas := unread_commits(Path(root), read)):
            if graph_up:
                self._take_in_shared(Path(root).resolve(), sink, read.since)
            return False
        Following(Path(root), shas, read, sink).send(partial(forgotten_among, runtime.backend), may_replace=graph_up)
        with self._saving:
            if graph_up and runtime.graph.outages == outages and not client.overtaken:
                read.save()
        return True

    def _publish_names(self, project: str, root: str) -> None:
        """So that a teammate who clones it from a later address finds the project."""
        runtime, repository = self._runtime, find_repository(root)
        clone = clone_at(runtime.home, repository.common) if repository else None
        names = (
            {(project, name) for name in clone.names if name != project}
            if clone and clone.project == project
            else set()
        )
        if not names <= self._published:
            self._published |= names
            body = {"names": sorted(name for _, name in names), "automatic": True}
            event = runtime.acceptor().event("known_as", project, body)
            runtime.writer.submit(Accepted([event.id], [event]), wait=True)

    def _take_in_shared(self, top: Path, sink: Sink, since: int | None) -> None:
        view = open_view(self._runtime.backend.graph, sink.project)
        for problem in sorted(TakingIn(top, view, sink, since).send()):
            log.warning("In %s: %s", top, problem)


def _is_settled_repository(root: str) -> bool:
    """The commits of a rebase that is under way may never be kept. Its end moves HEAD, which hooks report."""
    repository = find_repository(root)
    if repository is None or Path(repository.top) != Path(root).resolve():
        return False
    return not any(Path(repository.own, name).exists() for name in ("rebase-merge", "rebase-apply"))


def _remove(notes: Sequence[str]) -> None:
    for path in notes:
        Path(path).unlink(missing_ok=True)


def start(runtime: Runtime, shift: Shift) -> None:
    follower = _Follower(runtime, shift.over)
    shift.callback(follower.stop)
    shift.enlist(runtime.writer.listeners, follower.on_queued)
    shift.enlist(runtime.pending_counters, follower.pending)
    shift.spawn("history", follower.run)
