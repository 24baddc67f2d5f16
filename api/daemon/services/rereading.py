"""Has observations read again: once after an upgrade, and when a model that was missing has come."""

import logging

from ....graph.accept import Accepted
from ....graph.queries.excerpts import observation_ids
from ....graph.records.unread import mark_read, reextractions, unread_projects
from ....schema.errors import EverwhenError
from ...runtime import Runtime
from .service import Shift

_RETRY_SECONDS = 2

log = logging.getLogger(__name__)


def start(runtime: Runtime, shift: Shift) -> None:
    def run() -> None:
        while not shift.over.wait(_RETRY_SECONDS):
            try:
                if runtime.graph_up:
                    _queue_unread(runtime)
                    return
            except EverwhenError as error:
                log.debug("Nothing was queued for reading again: %s", error)

    shift.spawn("rereading", run)


def _queue_unread(runtime: Runtime) -> None:
    """The mark goes only once the events are in the outbox. Reading twice changes nothing."""
    for project, since in unread_projects(runtime.graph).items():
        extractor = runtime.backend.models.extractor()
        if extractor.judge() is None:
            return
        bodies = reextractions(observation_ids(runtime.graph, project, since))
        events = [runtime.acceptor().event("reextract", project, body, bulk=True) for body in bodies]
        runtime.writer.submit(Accepted([event.id for event in events], events), wait=False)
        mark_read(runtime.graph, project, since)
