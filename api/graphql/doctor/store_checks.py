"""The checks that only the daemon can make."""

import time
import uuid
from collections.abc import Callable

from ....graph.accept import Accepted
from ....graph.apply import refill
from ....graph.outbox import inspection
from ....graph.outbox.append import now
from ....graph.queries.view import PROBE_PREFIX, open_view
from ....graph.recall.question import Question
from ....graph.recall.search import recall
from ....graph.store import self_test
from ....schema.drafts import ObservationDraft
from ....schema.errors import EverwhenError, GraphUnavailable
from ....schema.kinds import Lane, Role
from ....schema.times import SECOND
from ...runtime import Runtime
from .check import FAILED, OK, WARNING, Check

_LONGEST_LAG_SECONDS = 300
_PROGRESS_SECONDS = 10


def run(runtime: Runtime, fix: bool) -> list[Check]:
    steps: dict[str, Callable[[Runtime], Check]] = {"graph": _graph}
    if runtime.graph.up:
        steps |= {"indexes": _mended_indexes if fix else _indexes, "embedding": _embedding, "write": _write_and_read}
    steps |= {"extraction": _extraction, "outbox": _outbox, "parked": _parked, "refill": _refill}
    return [_guarded(name, step, runtime) for name, step in steps.items()]


def _guarded(name: str, step: Callable[[Runtime], Check], runtime: Runtime) -> Check:
    try:
        return step(runtime)
    except EverwhenError as error:
        return Check(name, FAILED, str(error), "everwhen logs")


def _graph(runtime: Runtime) -> Check:
    address = runtime.graph.address
    if runtime.graph.up:
        return Check("graph", OK, f"{'the private' if address.managed else 'your'} Neo4j answers at {address.uri}")
    problem = runtime.status().problem or f"{runtime.graph.problem}."
    fix = "everwhen restart" if address.managed else "everwhen sync replay"
    if "everwhen migrate" in problem:
        fix = "everwhen migrate"
    elif "Upgrade everwhen" in problem:
        fix = "pip install --upgrade everwhen"
    return Check("graph", FAILED, problem, fix)


def _indexes(runtime: Runtime) -> Check:
    states = self_test.index_states(runtime.backend)
    if not (unready := {name: state for name, state in states.items() if state != "ONLINE"}):
        return Check("indexes", OK, f"all {len(states)} are online")
    detail = ", ".join(f"{name} is {state.lower()}" for name, state in unready.items())
    if set(unready.values()) == {"POPULATING"}:
        return Check("indexes", WARNING, detail)
    return Check("indexes", FAILED, detail, "everwhen doctor --fix")


def _mended_indexes(runtime: Runtime) -> Check:
    self_test.mend_indexes(runtime.backend)
    runtime.applier.recheck_vectors()
    return _indexes(runtime)


def _embedding(runtime: Runtime) -> Check:
    models = runtime.backend.models
    if not models.settings.enabled:
        return Check("embedding", WARNING, "switched off in the settings, so only words are matched")
    if (vector := models.passage_vectors(["doctor"]).get("doctor")) is None:
        problem = models.vector_problem or f"{models.name} is still being downloaded."
        return Check("embedding", FAILED, problem, "everwhen reembed" if "reembed" in problem else "everwhen fetch")
    if models.reranker_problem:
        return Check("embedding", FAILED, models.reranker_problem, "everwhen fetch && everwhen restart")
    waiting = f"; {missing:,} passages wait for a vector" if (missing := runtime.applier.missing_vectors) else ""
    return Check("embedding", OK, f"{models.name}, {len(vector)} dimensions{waiting}")


def _extraction(runtime: Runtime) -> Check:
    extractor = runtime.backend.models.extractor()
    grammar, judge = extractor.warm(), extractor.judge()
    if extractor.reduced:
        detail = "the spaCy model is missing, so fewer names are found" if judge else "MiniLM is missing: no facts"
        return Check("extraction", WARNING, detail, "everwhen fetch && everwhen restart")
    return Check("extraction", OK, "the judge and spaCy" if grammar else "without spaCy, as the settings ask")


def _write_and_read(runtime: Runtime) -> Check:
    """Through the outbox, the applier and each index, in a project of its own that is then forgotten."""
    word, acceptor = uuid.uuid4().hex[:12], runtime.acceptor()
    project = PROBE_PREFIX + word
    accepted = acceptor.observations(project, [ObservationDraft(f"probe {word}", Role.TOOL)])
    began = time.monotonic()
    lanes = [Lane.TEXT, *([Lane.VECTOR] if runtime.backend.models.embedder() else [])]
    try:
        if not runtime.writer.submit(accepted, wait=True).applied:
            raise GraphUnavailable(runtime.applier.stalled or f"{runtime.graph.problem}.")
        view = open_view(runtime.graph, project)
        asked = {lane: Question(view.project, f"probe {word}", lanes=[lane]) for lane in lanes}
        missed = [lane.lower() for lane, question in asked.items() if not recall(runtime.backend, view, question)]
        seconds = time.monotonic() - began
    finally:
        runtime.writer.submit(Accepted([], [acceptor.event("forget_project", project, {})]), wait=True)
    if missed:
        return Check("write", FAILED, f"{' and '.join(missed)} search missed a new record", "everwhen doctor --fix")
    return Check("write", OK, f"a record was written, found and erased again ({seconds * 1_000:,.0f} ms until found)")


def _outbox(runtime: Runtime) -> Check:
    counts, most_mb = inspection.counts(runtime.outbox), runtime.outage_settings.outbox_mb
    lag = (now() - counts.oldest_queued_at) // SECOND if counts.oldest_queued_at else 0
    detail = f"{counts.queued:,} queued, the oldest for {lag:,} s" if counts.queued else "nothing is queued"
    detail += f"; {counts.bytes / 1e6:,.1f} of {most_mb:,} MB in use"
    if runtime.applier.stalled:
        return Check("outbox", FAILED, runtime.applier.stalled, "everwhen logs")
    if counts.is_nearly_full(most_mb):
        return Check("outbox", FAILED, detail, "everwhen sync replay")
    if lag > _LONGEST_LAG_SECONDS:
        return Check("outbox", WARNING if _is_draining(runtime) else FAILED, detail, "everwhen sync replay")
    return Check("outbox", OK, detail)


def _is_draining(runtime: Runtime) -> bool:
    before, deadline = runtime.applier.applied, time.monotonic() + _PROGRESS_SECONDS
    while runtime.graph.up and runtime.applier.applied == before and time.monotonic() < deadline:
        time.sleep(0.1)
    return runtime.applier.applied > before or not inspection.counts(runtime.outbox).queued


def _parked(runtime: Runtime) -> Check:
    if (first := inspection.parked(runtime.outbox, 1)) and first[0].error is not None:
        detail = f"{inspection.counts(runtime.outbox).parked:,} refused by the graph. The first: {first[0].error}"
        return Check("parked", FAILED, detail, "everwhen sync retry --all (or: sync parked, sync drop ID)")
    return Check("parked", OK, "none")


def _refill(runtime: Runtime) -> Check:
    if gaps := refill.gaps(runtime.outbox):
        spans = " and ".join(gap.span(runtime.zone) for gap in gaps)
        detail = f"a restored graph lacks writes that this machine made {spans}; import transcripts and exports again"
        return Check("refill", FAILED, detail, "everwhen sync dismiss")
    return Check("refill", OK, "the graph has all that this outbox delivered")
