"""The gate before a server that others can read: only the events of projects that were shared pass it."""

import shlex
from collections.abc import Callable, Collection, Sequence

from ...schema.errors import Forbidden, NotFound, SetupError
from ...schema.events import Event
from ..context.journal import erase_texts
from ..outbox import held
from ..outbox.append import now
from ..queries.observations import project_names
from ..queries.view import PROBE_PREFIX, STAGING_PREFIX, shown_project
from ..store.backend import Backend
from .refill import store_address, switched_from

# The shared projects, by the names that the user knows. None if nobody else can read the server.
SharedProjects = Callable[[], Collection[str] | None]


class Sharing:
    """Every write passes `require`, except those of hooks and those queued earlier. All of them pass `stops`."""

    def __init__(self, backend: Backend, shared_projects: SharedProjects) -> None:
        self._backend = backend
        self._shared_projects = shared_projects
        self._sorted_by: object = object()
        earlier_store = switched_from(backend)
        # What was accepted before this was meant for another store.
        self._switched_at = now() if earlier_store else 0
        # In this store, a project of the same name holds other records, which may be other people's.
        if earlier_store:
            for event in held.projects_to_forget(backend.outbox):
                self._erase_here(event)
                held.hold_for_store(backend.outbox, event.id, earlier_store)
        held.release_for_store(backend.outbox, store_address(backend))

    def allows(self, project: str) -> bool:
        return _is_among(project, self._shared_projects())

    def require(self, events: Sequence[Event]) -> None:
        """Refuses a caller, who would otherwise take a held write for one that the next read finds."""
        shared = self._shared_projects()
        for project in sorted({project for event in events for project in _written_by(event)}):
            if not _is_among(project, shared):
                name = shown_project(project)
                raise Forbidden(
                    f"Nothing was stored: {name} is not shared with {self._backend.graph.address.uri}, which others "
                    f"may read. The user can share it with `everwhen resume --share --project {shlex.quote(name)}`."
                )

    def sort_queue(self) -> None:
        """Holds and releases, if what is shared has changed. Only the applier's thread calls this and `stops`."""
        outbox, shared = self._backend.outbox, self._shared_or_nothing()
        if shared != self._sorted_by:
            for project in held.waiting_projects(outbox):
                (held.release if self._passes(project, shared) else held.hold)(outbox, project)
            self._sorted_by = shared

    def stops(self, event: Event) -> bool:
        """Asked about the first event of a batch. If true, the queue has changed, and the batch must not go."""
        shared = self._shared_or_nothing()
        if shared != self._sorted_by:
            self.sort_queue()
            return True
        if self._passes(event.project, shared):
            return False
        if event.kind not in held.ERASING:
            held.hold(self._backend.outbox, event.project)
            return True
        was_meant_for_it = event.accepted_at >= self._switched_at
        if was_meant_for_it and event.project in project_names(self._backend.graph):
            return False
        # The server is not to learn even the project's name.
        if event.kind == "forget_secrets":  # It names no records, and must follow the held ones to mask them.
            held.hold_one(self._backend.outbox, event.id)
            return True
        unknown, outbox = self._erase_here(event), self._backend.outbox
        if not was_meant_for_it and unknown:
            held.hold_one(outbox, event.id)
        elif unknown:
            outbox.park(event.id, NotFound(f"The record {unknown[0]!r} was not found."))
        else:
            outbox.erase([event.id])
        return True

    def _shared_or_nothing(self) -> Collection[str] | None:
        try:
            return self._shared_projects()
        except SetupError:  # Hooks and commands report it.
            return ()

    def _passes(self, project: str, shared: Collection[str] | None) -> bool:
        if shared is not None and project.startswith(STAGING_PREFIX):
            project = held.staged_for(self._backend.outbox, project) or project
        return _is_among(project, shared)

    def _erase_here(self, event: Event) -> list[str]:
        """Returns the ids that it names and this machine does not have."""
        outbox = self._backend.outbox
        earlier = set(outbox.records_before(event.position, event.project))
        named = set(event.body.get("ids", earlier))
        if doomed := sorted(named & earlier):
            self._backend.fallback.erase([event.project], doomed)
            erase_texts(self._backend.home, event.project)
            outbox.erase(doomed)
            outbox.scrub()
        return sorted(named - earlier)


def _is_among(project: str, shared: Collection[str] | None) -> bool:
    """`doctor`'s probe holds nothing of the user's."""
    return shared is None or shown_project(project) in shared or project.startswith(PROBE_PREFIX)


def _written_by(event: Event) -> list[str]:
    if event.kind in held.ERASING:
        return []
    destination = event.body.get({"restore": "for", "move_project": "into"}.get(event.kind, ""))
    return [name for name in (event.project, destination) if name and not name.startswith(STAGING_PREFIX)]
