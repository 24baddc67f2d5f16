"""What became of a text once it reached the outbox. The last check is where it stopped."""

from collections.abc import Iterator
from shlex import quote

from ....graph.context.ask import Ask
from ....graph.context.compose import compose
from ....graph.outbox import inspection
from ....graph.outbox.connection import HELD, PARKED, QUEUED
from ....graph.queries.view import shown_project
from ....graph.recall.answer import answer
from ....graph.recall.question import Question
from ....graph.store.database import Row
from ....graph.store.self_test import records_containing
from ...runtime import Runtime
from .check import FAILED, OK, WARNING, Check

_MOST_EVENTS = 20
_MOST_HITS = 50
_USUAL_TOKENS, _AMPLE_TOKENS = 2_000, 1_000_000


def follow(runtime: Runtime, project: str, also: tuple[str, ...], text: str) -> list[Check]:
    """Empty if neither the outbox nor the graph has the text."""
    records = records_containing(runtime.graph, project, text) if runtime.graph.up else []
    entries = inspection.containing(runtime.outbox, text, _MOST_EVENTS)
    own = [record for record in records if record["project"] in (project, *also)]
    waiting = [entry for entry in entries if entry.state in (QUEUED, PARKED, HELD)]
    if waiting and not own:
        return [_waiting(runtime, waiting[0])]
    if not runtime.graph.up:
        return [Check("index", FAILED, f"cannot be looked into: {runtime.graph.problem}", "everwhen doctor")]
    if not records and not entries:
        return []
    return [Check("queue", OK, "applied"), *_in_the_graph(runtime, project, also, text, own or records)]


def _waiting(runtime: Runtime, entry: inspection.Entry) -> Check:
    if entry.state == PARKED:
        return Check("queue", FAILED, f"the graph refused it: {entry.error}", f"everwhen sync retry {entry.event.id}")
    if entry.state == HELD:
        return Check("queue", FAILED, "it is held until its project is shared with the server", "everwhen status")
    cause = "being applied" if runtime.graph.up else f"safe, and waiting: {runtime.graph.problem}"
    return Check("queue", FAILED, f"{entry.event.id} is still in the outbox, {cause}", "everwhen sync replay")


def _in_the_graph(
    runtime: Runtime, project: str, also: tuple[str, ...], text: str, records: list[Row]
) -> Iterator[Check]:
    if not records:
        yield Check("index", FAILED, "it was delivered, but the text index does not find it", "everwhen doctor --fix")
        return
    first = records[0]
    name = shown_project(first["project"])
    if not first["current"]:
        fix = f"everwhen show {first['id']} --project {quote(name)}"
        yield Check("index", FAILED, f"{first['id']} does not hold now: it has ended, expired or not begun", fix)
        return
    if first["lacks_vector"]:
        yield Check("index", WARNING, f"{first['id']} is found by its words, and has no vector yet", "everwhen doctor")
    else:
        yield Check("index", OK, f"indexed as {first['id']}")
    if first["project"] not in (project, *also):
        detail = f"it is in the project {name}, not in {shown_project(project)}"
        yield Check("project", FAILED, detail, f"everwhen recall {quote(text)} --project {quote(name)}")
        return
    yield Check("project", OK, f"in {name}")
    yield _budget(runtime, project, also, text, {record["id"] for record in records})


def _budget(runtime: Runtime, project: str, also: tuple[str, ...], text: str, ids: set[str]) -> Check:
    hits = answer(runtime.backend, Question(project, text, also, _MOST_HITS)).hits
    ranks = [rank for rank, hit in enumerate(hits, 1) if hit.id in ids or (hit.fact and hit.fact["id"] in ids)]
    recall = f"everwhen recall {quote(text)} --project {quote(shown_project(project))} --limit {_MOST_HITS * 4}"
    if not ranks:
        return Check("budget", FAILED, f"{_MOST_HITS} other records rank above it for these words", recall)
    hit, ask = hits[ranks[0] - 1], Ask(runtime.backend, project, also)
    ids = ids | ({hit.fact["id"]} if hit.fact else set())

    def is_shown(query: str | None, tokens: int) -> bool:
        return not ids.isdisjoint(compose(ask, query, None, tokens, None).ids)

    ranked = f"recall ranks it {ranks[0]}"
    if is_shown(text, _USUAL_TOKENS):
        brief = "is" if is_shown(None, _USUAL_TOKENS) else "is not"
        return Check("budget", OK, f"{ranked}, `context` shows it for these words, and it {brief} in the start brief")
    if is_shown(text, _AMPLE_TOKENS):
        return Check("budget", FAILED, f"{ranked}, but it does not fit in {_USUAL_TOKENS:,} tokens of context", recall)
    reason = "what it says was replaced" if hit.outdated else "it is not relevant enough, or repeats another item"
    return Check("budget", FAILED, f"{ranked}, but `context` leaves it out: {reason}", recall)
