"""Loads the extractor's models ahead of the first write, but not in the way of the first read."""

import threading
import time

from ....graph.outbox.connection import QUEUED
from ...runtime import Runtime
from .service import Shift

_FIRST_ANSWER_SECONDS = 5


def start(runtime: Runtime, shift: Shift) -> None:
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
