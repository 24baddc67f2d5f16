"""Looks for fixed errors whenever a command that passed reaches the graph, from a hook or from an import."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from ....extractors.loops.fixes import find_fixes
from ....graph.accept import Accepted
from ....graph.store.database import Row
from ....graph.work.queries.fixes import stretches
from ....schema.events import Event
from ....schema.ids import derived_id
from ...runtime import Runtime


def start(runtime: Runtime) -> Callable[[], None]:
    # A listener runs before its events count as delivered, so a crash cannot lose a link.
    listener = partial(_link_fixes, runtime)
    runtime.applier.listeners.append(listener)
    return lambda: runtime.applier.listeners.remove(listener)


def _link_fixes(runtime: Runtime, events: Sequence[Event], recorded_at: int) -> None:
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
