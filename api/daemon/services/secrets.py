"""Looks for the secrets that earlier rules let through, so that `status` tells of them and no answer repeats one."""

import json
import logging
import threading
from collections.abc import Sequence

from ....extractors.known_secrets import KnownSecrets
from ....graph.apply.refill import SECRETS_SOUGHT
from ....graph.outbox.connection import QUEUED
from ....graph.queries.observations import project_names
from ....graph.transfer.leaks import drawn_from_private, leaks_among, record_keys, secrets_of
from ....graph.upkeep.rota import Rota
from ....schema.errors import GraphUnavailable
from ....schema.events import Event
from ....schema.version import VERSION
from ...runtime import Runtime
from .service import Shift

_ROUND_SECONDS = 0.2

log = logging.getLogger(__name__)


class _Seeker:
    """A release reads each project once. The outbox keeps which those were, and the ids of what was found."""

    def __init__(self, runtime: Runtime, stopping: threading.Event) -> None:
        self._runtime, self._stopping = runtime, stopping
        self._count = 0
        self._is_due, self._is_busy = True, False
        # What an earlier release left in the queue is not in the graph yet.
        self._has_backlog = bool(runtime.outbox.count(QUEUED))

    def notices(self) -> list[str]:
        advice = "Answers mask them. `everwhen secrets --all-projects` shows them, and with --erase removes them."
        return (
            [f"Secrets are stored in {self._count:,} record{'s' * (self._count > 1)}. {advice}"] if self._count else []
        )

    def pending(self) -> int:
        """Once there are some, a search that is owed may find more of them, or that they are gone."""
        return int(
            bool(self._count) and self._runtime.graph_up and (self._has_backlog or self._is_due or self._is_busy)
        )

    def on_applied(self, events: Sequence[Event], recorded_at: int) -> None:
        if self._count and events[0].kind.startswith(("forget", "retention")):
            self._is_due = True

    def run(self) -> None:
        runtime = self._runtime
        while not self._stopping.wait(_ROUND_SECONDS):
            if self._has_backlog and not runtime.outbox.count(QUEUED):
                self._is_due, self._has_backlog = True, False
            if self._is_due and runtime.graph_up:
                self._is_busy, self._is_due = True, False
                try:
                    self._seek()
                except GraphUnavailable:
                    self._is_due = True
                except Exception:
                    log.exception("The search for stored secrets failed")
                self._is_busy = False

    def _seek(self) -> None:
        runtime, graph = self._runtime, self._runtime.graph
        rules = [VERSION, graph.address.managed or graph.address.uri]
        state = json.loads(runtime.outbox.meta(SECRETS_SOUGHT) or "{}")
        searched, keys = (state["projects"], state["found"]) if state.get("rules") == rules else ([], [])
        # On a shared server, each home looks after the projects that it writes to.
        projects = project_names(graph) if graph.address.managed else list(Rota(runtime.outbox).duties())
        for name in set(projects) - set(searched):
            keys.extend(record_keys(graph, name))
        leaks = list(leaks_among(graph, dict.fromkeys((label, key) for label, key in keys)))
        runtime.known_secrets = KnownSecrets(secrets_of(leaks) | drawn_from_private(graph, leaks))
        self._count = sum(leak.label not in ("Fact", "TaskChange") for leak in leaks)
        found = [[leak.label, leak.key] for leak in leaks]
        state = {"rules": rules, "projects": searched if self._has_backlog else projects, "found": found}
        runtime.outbox.set_meta(SECRETS_SOUGHT, json.dumps(state))


def start(runtime: Runtime, shift: Shift) -> None:
    seeker = _Seeker(runtime, shift.over)
    shift.enlist(runtime.notice_sources, seeker.notices)
    shift.enlist(runtime.applier.listeners, seeker.on_applied)
    shift.enlist(runtime.pending_counters, seeker.pending)
    shift.spawn("secrets", seeker.run)
