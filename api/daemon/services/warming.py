"""The services that do slow first steps before anybody waits for them."""

import logging
import threading
import time
from typing import cast

from ....graph.context.stored import Stored
from ....graph.links.stale import rehearse_staleness
from ....graph.outbox.connection import QUEUED
from ....graph.queries.conflicts import with_later_words
from ....graph.queries.material import Reader
from ....graph.queries.view import open_view
from ....schema.errors import EverwhenError
from ....schema.rows import FactRow
from ...runtime import Runtime
from .service import Shift

_FIRST_ANSWER_SECONDS = 5
_ROUND_SECONDS = 1
# After this many events the store has grown enough for Neo4j to plan anew.
_EVENTS_BETWEEN = 1_000

log = logging.getLogger(__name__)


def warm_extractor(runtime: Runtime, shift: Shift) -> None:
    """Loads the extractor's models ahead of the first write, but not in the way of the first read."""
    problems: list[str] = []

    def warm() -> None:
        extractor = runtime.backend.models.extractor()
        problems.extend(filter(None, [extractor.lexicon_problem]))
        if runtime.server:
            _leave_the_cores_to_neo4j(runtime, shift.over)
        if not shift.over.is_set():
            extractor.judge()
            extractor.warm()

    def notices() -> list[str]:
        return [f"{problem} Until then only the built-in lexicon is used." for problem in problems]

    shift.enlist(runtime.notice_sources, notices)
    shift.spawn("load-extractor", warm)


def _leave_the_cores_to_neo4j(runtime: Runtime, stopping: threading.Event) -> None:
    """Until it has started and answered whoever woke it, or there is something to extract."""
    started_at = time.monotonic()
    while not stopping.wait(0.1) and not runtime.outbox.count(QUEUED):
        if runtime.starting:
            started_at = time.monotonic()
        elif time.monotonic() > started_at + _FIRST_ANSWER_SECONDS:
            return


def rehearse_context(runtime: Runtime, shift: Shift) -> None:
    """Has Neo4j plan the statements behind `context` before a hook needs them. Cold, that outlasts a hook."""

    def run() -> None:
        rehearsed_at = -_EVENTS_BETWEEN
        while not shift.over.wait(_ROUND_SECONDS):
            is_due = runtime.applier.applied >= rehearsed_at + _EVENTS_BETWEEN
            if is_due and runtime.graph_up and not runtime.graph.in_use and not runtime.backend.models.loading:
                rehearsed_at = runtime.applier.applied
                try:
                    _rehearse(runtime)
                except EverwhenError as error:
                    log.debug("Context was not rehearsed: %s", error)

    shift.spawn("rehearsal", run)


def _rehearse(runtime: Runtime) -> None:
    view = open_view(runtime.graph, "rehearsal")
    library = Stored(runtime.backend, view)
    library.search("rehearsal", ["rehearsal"], Reader("rehearsal"), by_meaning=True)
    library.sources(["rehearsal"], {"rehearsal": 1})
    library.naming(["rehearsal"])
    rehearse_staleness(view)
    with_later_words(view, [cast(FactRow, {"id": "rehearsal", "version_id": "rehearsal"})])
