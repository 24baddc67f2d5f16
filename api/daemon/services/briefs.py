"""Keeps the start briefs ready on disk."""

from collections.abc import Callable

from ....graph.context.keeper import BriefKeeper
from ....graph.settings import load
from ....schema.settings.context import Context
from ...runtime import Runtime


def start(runtime: Runtime) -> Callable[[], None]:
    keeper = BriefKeeper(runtime.backend, load(runtime.home, Context).brief_tokens)
    runtime.applier.listeners.append(keeper.on_applied)
    runtime.writer.listeners.append(keeper.on_queued)
    runtime.pending_counters.append(keeper.pending)
    keeper.start()

    def stop() -> None:
        runtime.applier.listeners.remove(keeper.on_applied)
        runtime.writer.listeners.remove(keeper.on_queued)
        runtime.pending_counters.remove(keeper.pending)
        keeper.stop()

    return stop
