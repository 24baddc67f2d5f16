"""The services that follow writes."""

import logging
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ....extractors.loops.fixes import find_fixes
from ....graph.accept import Accepted
from ....graph.context.keeper import BriefKeeper
from ....graph.outbox.spool import prepare_for_a_full_disk, spooled
from ....graph.outbox.trouble import LEAST_FREE_BYTES, free_bytes
from ....graph.settings import load
from ....graph.store.database import Row
from ....graph.work.queries.fixes import stretches
from ....schema.errors import EverwhenError
from ....schema.events import Event
from ....schema.ids import derived_id
from ....schema.settings import Context
from ...runtime import Runtime
from .service import Shift

_POLL_SECONDS = 1.0
_FAILURE_PAUSE_SECONDS = 10.0
_RESERVE_SECONDS = 60.0

log = logging.getLogger(__name__)


def drain_spool(runtime: Runtime, shift: Shift) -> None:
    """Takes into the outbox what hooks had to leave beside it."""

    def waiting() -> int:
        return len(spooled(runtime.home.outbox_path))

    def run() -> None:
        pause_seconds = 0.0
        while not shift.over.wait(pause_seconds):
            pause_seconds = _POLL_SECONDS
            try:
                if waiting():
                    runtime.outbox.append([])
                    runtime.wake()
            except (sqlite3.Error, OSError, EverwhenError) as error:
                log.warning("What hooks left beside the outbox cannot be taken in yet: %s", error)
                pause_seconds = _FAILURE_PAUSE_SECONDS

    shift.enlist(runtime.pending_counters, waiting)
    shift.spawn("spool", run)


def keep_reserve(runtime: Runtime, shift: Shift) -> None:
    """Sets room aside for hooks, and again after a full disk has used it up."""

    def run() -> None:
        pause_seconds = 0.0
        while not shift.over.wait(pause_seconds):
            pause_seconds = _RESERVE_SECONDS
            if free_bytes(runtime.home) >= LEAST_FREE_BYTES:
                with suppress(OSError):
                    prepare_for_a_full_disk(runtime.home.outbox_path)

    shift.spawn("reserve", run)


def keep_briefs(runtime: Runtime, shift: Shift) -> None:
    """Keeps the start briefs ready on disk."""
    keeper = BriefKeeper(runtime.backend, load(runtime.home, Context).brief_tokens)
    shift.callback(keeper.stop)
    shift.enlist(runtime.applier.listeners, keeper.on_applied)
    shift.enlist(runtime.writer.listeners, keeper.on_queued)
    shift.enlist(runtime.pending_counters, keeper.pending)
    keeper.start()


def link_fixes(runtime: Runtime, shift: Shift) -> None:
    """Looks for fixed errors whenever a command that passed reaches the graph, from a hook or from an import."""
    # A listener runs before its events count as delivered, so a crash cannot lose a link.
    shift.enlist(runtime.applier.listeners, lambda events, recorded_at: _submit_fixes(runtime, events))


def _submit_fixes(runtime: Runtime, events: Sequence[Event]) -> None:
    passes: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for event in events:
        body = event.body
        if event.kind == "observe" and body.get("failed") is False and "command" in body and "session" in body:
            passes[body["session"]].append((body.get("at", event.accepted_at), body["command"]))
    if not passes:
        return
    project, acceptor = events[0].project, runtime.acceptor()
    found = [
        acceptor.event("fix", project, body, derived_id("fix", body["failure"]), events[0].bulk)
        for observations in stretches(runtime.graph, project, passes)
        for body in _bodies(observations)
    ]
    runtime.writer.submit(Accepted([event.id for event in found], found), wait=False)


def _bodies(observations: Sequence[Row]) -> Iterator[Row]:
    # Subagents share their session's key, and run beside it.
    for author in {each["author"] for each in observations}:
        own = [each for each in observations if each["author"] == author]
        for fix in find_fixes(own):
            yield {
                "signature": fix.signature,
                "failure": own[fix.failure]["id"],
                "changes": [own[place]["id"] for place in fix.changes],
                "remark": None if fix.remark is None else own[fix.remark]["id"],
                "success": own[fix.success]["id"],
                "at": own[fix.success]["at"],
            }
