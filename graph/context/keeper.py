"""Keeps each project's brief on disk up to date, at a bounded cost to the writes that outdate it."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from ...schema.errors import GraphUnavailable
from ...schema.events import Event
from ...schema.files import SHARED
from ...schema.ids import digest
from ...schema.times import SECOND
from ..folders import folder_of
from ..nesting import ever_nested, projects_around
from ..outbox.append import now
from ..queries.briefing import changed_projects, project_exists
from ..queries.shared import overruled_in
from ..queries.view import USER_PROJECT
from ..store.backend import Backend
from .ask import Ask
from .brief import brief_offers, offline_brief_offers
from .items import Item, choose
from .kept_out import marks_on_disk
from .marks import MARKING, after_marking, marks_in, put_on_disk, with_queued
from .ready import HOST_CAP_CHARS
from .shelf import Shelf

# A burst of writes is followed by one rewrite, and a steady stream by one every few seconds.
_QUIET_SECONDS = 0.05
_LONGEST_DELAY_SECONDS = 3
# Other machines write to a shared graph without our hearing of it, and time alone changes what holds.
_LOOK_AROUND_SECONDS = 5
_LONGEST_LIFE = 3_600 * SECOND
# After these no copy of the old text may be left, and which items they reach cannot be told from the event.
_ERASING = ("forget", "forget_project", "forget_secrets", "move_project", "retention")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Written:
    known_at: int
    good_until: int
    put_down_at: int | None = None
    overruled: Sequence[str] | None = None


class BriefKeeper:
    def __init__(self, backend: Backend, budget_tokens: int) -> None:
        self._backend, self._budget_tokens = backend, budget_tokens
        self._shelf = Shelf(backend.home, budget_tokens)
        self._changed = threading.Condition()
        self._stopping = False
        # Projects whose brief is behind an applied write, or behind one that is queued in an outage.
        self._behind: set[str] = set()
        self._behind_offline: set[str] = set()
        self._in_hand = 0
        self._withdrawals = 0
        self._last_change = 0.0
        # Those of an earlier run are of unknown age.
        self._written = dict.fromkeys(self._shelf.projects(), _Written(0, 0))
        self._thread = threading.Thread(target=self._run, name="briefs", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify()
        self._thread.join(_LONGEST_DELAY_SECONDS)

    def pending(self) -> int:
        with self._changed:
            return len(self._behind) + self._in_hand

    def on_queued(self, events: Sequence[Event]) -> None:
        """The graph may not get to these for a long time, and what they retire must not be briefed meanwhile."""
        with self._changed:
            for event in events:
                if event.kind in _ERASING:
                    self._withdraw(event.project, _targets(event) or None)
                elif targets := _targets(event):
                    self._withdraw(event.project, targets)
                elif event.kind == MARKING:
                    home, self._withdrawals = self._backend.home, self._withdrawals + 1
                    marks = after_marking(self._backend, marks_on_disk(home, event.project), [event])
                    put_on_disk(home, event.project, marks)
            if not self._backend.graph.up:
                self._mark(self._behind_offline, events)

    def on_applied(self, events: Sequence[Event], recorded_at: int) -> None:
        with self._changed:
            for event in events:
                if event.kind in _ERASING:
                    self._withdraw(event.project, None)
            self._mark(self._behind, events)

    def _readers(self, project: str) -> set[str]:
        """The briefs that draw on a project. Those of other people on this daemon are not kept."""
        if project == self._shelf.own_user_project:
            return {project, *self._written}
        if project.startswith(USER_PROJECT + ":"):
            return set()
        nested = ever_nested(self._backend.home, project)
        return {project, *(each for each in self._written if nested and digest(each) in nested)}

    def _mark(self, behind: set[str], events: Sequence[Event]) -> None:
        named = {event.project for event in events} | {e.body["into"] for e in events if e.kind == "move_project"}
        for project in set().union(*map(self._readers, named)):
            behind.add(project)
            if project not in self._written:
                # The file is also the note that a brief is owed, should the daemon die before writing it.
                self._shelf.write(project, self._shelf.items(self._shelf.own_user_project))
                self._written[project] = _Written(0, 0)
        self._last_change = time.monotonic()
        self._changed.notify()

    def _withdraw(self, project: str, ids: set[str] | None) -> None:
        """None takes everything out."""
        self._withdrawals += 1
        for reader in self._readers(project) & self._written.keys():
            items = self._shelf.items(reader)
            if len(left := [item for item in items if ids is not None and item.id not in ids]) < len(items):
                self._shelf.write(reader, left)
                self._written[reader] = _Written(0, 0)

    def _run(self) -> None:
        next_look = up_since = 0.0
        while self._wait_for_work(next_look):
            try:
                if not self._backend.graph.up:
                    up_since = time.monotonic()
                    next_look = up_since + 1
                    self._catch_up_offline()
                elif self._behind:
                    for project in list(self._behind):
                        self._catch_up(project)
                elif time.monotonic() < up_since + _LOOK_AROUND_SECONDS:
                    # Whoever started the daemon is still waiting for an answer.
                    next_look = time.monotonic() + 1
                else:
                    next_look = time.monotonic() + (_QUIET_SECONDS if self._look_around() else _LOOK_AROUND_SECONDS)
            except GraphUnavailable:
                next_look = time.monotonic() + 1
            except Exception:
                next_look = time.monotonic() + _LOOK_AROUND_SECONDS
                log.exception("A brief could not be written")

    def _wait_for_work(self, next_look: float) -> bool:
        def has_work() -> bool:
            return self._stopping or bool(self._behind if self._backend.graph.up else self._behind_offline)

        with self._changed:
            self._changed.wait_for(has_work, max(next_look - time.monotonic(), 0))
        latest = time.monotonic() + _LONGEST_DELAY_SECONDS
        while not self._stopping and time.monotonic() < min(latest, self._last_change + _QUIET_SECONDS):
            time.sleep(_QUIET_SECONDS / 5)
        return not self._stopping

    def _catch_up(self, project: str) -> None:
        with self._changed:
            self._behind.remove(project)
            self._in_hand = 1
        done = True
        try:
            done = self._rewrite(project)
        except GraphUnavailable:
            done = False
            raise
        finally:
            with self._changed:
                self._in_hand = 0
                if not done:
                    self._behind.add(project)

    def _catch_up_offline(self) -> None:
        while self._behind_offline:
            project, withdrawals = self._behind_offline.pop(), self._withdrawals
            items = choose(offline_brief_offers(self._ask(project)), self._budget_tokens, HOST_CAP_CHARS)
            self._keep(project, items, _Written(0, 0), withdrawals)

    def _look_around(self) -> bool:
        """Rewrites one brief that has gone stale unnoticed, if there is one."""
        with self._changed:
            written = dict(self._written)
        stale = [project for project, state in written.items() if state.good_until <= now()]
        if written and not stale:
            stale = changed_projects(self._backend.graph, {p: state.known_at for p, state in written.items()})
            with self._changed:
                for project in set().union(*map(self._readers, stale)) & self._written.keys():
                    self._written[project] = _Written(0, 0)
        if stale:
            self._rewrite(stale[0])
        return bool(stale)

    def _rewrite(self, project: str) -> bool:
        ask, withdrawals = self._ask(project), self._withdrawals
        view = ask.view()
        offers = brief_offers(ask, view)
        items = choose(offers, self._budget_tokens, HOST_CAP_CHARS)
        good_until = min([now() + _LONGEST_LIFE, *(item.until for item in items if item.until and item.until > now())])
        exists = project_exists(view.graph, project)
        put_down_at = next((offer.since for offer in offers if offer.since), None)
        state = _Written(
            view.known_at, good_until, put_down_at, overruled_in(view, folder_of(ask.backend.home, project))
        )
        marks = with_queued(self._backend, project, marks_in(view))
        with self._changed:
            if is_kept := self._keep(project, items if exists else None, state, withdrawals):
                put_on_disk(self._backend.home, project, marks)
        return is_kept

    def _keep(self, project: str, items: Sequence[Item] | None, state: _Written, withdrawals: int) -> bool:
        """False if something was withdrawn while the items were being gathered."""
        with self._changed:
            if withdrawals != self._withdrawals:
                return False
            if items is None:
                self._shelf.remove(project)
                self._written.pop(project, None)
            else:
                self._shelf.write(project, items, state.put_down_at, state.overruled)
                self._written[project] = state
            return True

    def _ask(self, project: str) -> Ask:
        around = projects_around(self._backend.home, project)
        return Ask(self._backend, project, (*around, self._shelf.own_user_project))


def _targets(event: Event) -> set[str]:
    """The records that an event retires now."""
    body = event.body
    if body.get("unlanded") or (event.kind == "end_fact" and "branch" in body):  # They hold on elsewhere.
        return set()
    if event.kind == "remember" and "supersedes" in body and body.get("valid_from", 0) <= now():
        return set() if body.get("rule") == SHARED else {body["supersedes"]}
    if event.kind == "retract_fact" or (event.kind == "end_fact" and body.get("at", 0) <= now()):
        return {body["id"]}
    return set(body["ids"]) if event.kind in ("forget", "retention") else set()
