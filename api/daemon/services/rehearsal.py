"""Has Neo4j plan the usual reads before anybody needs them. Cold, one of them takes longer than a hook waits."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from functools import partial
from typing import cast

from ....graph.context.stored import Stored
from ....graph.links.stale import rehearse_staleness
from ....graph.queries.conflicts import with_later_words
from ....graph.queries.entities import two_names_of_late
from ....graph.queries.material import Reader
from ....graph.queries.view import open_view
from ....schema.errors import EverwhenError
from ....schema.rows import FactRow
from ...client import FACT_FIELDS, RECALL_FIELDS
from ...graphql.execution import execute
from ...runtime import Runtime
from .service import Shift

_ROUND_SECONDS = 0.2
# After this many events the store has grown enough for Neo4j to plan anew.
_EVENTS_BETWEEN = 1_000
_NOTHING = "rehearsal"
_READS = (
    f"query($project: String!, $one: String!) {{ recall(project: $project, query: $one) {{ {RECALL_FIELDS} }} }}",
    f"""query($project: String!, $one: String!) {{
      facts(project: $project, subject: $one) {{ nodes {{ {FACT_FIELDS} }} }}
      entity(project: $project, name: $one) {{ facts {{ nodes {{ text }} }} }} }}""",
    """query($project: String!, $one: String!, $other: String!) {
      paths(project: $project, from: $one, to: $other, maxHops: 3, first: 1) { entities { name } } }""",
)

log = logging.getLogger(__name__)


def start(runtime: Runtime, shift: Shift) -> None:
    def is_free() -> bool:
        return runtime.graph_up and not runtime.graph.in_use and not runtime.backend.models.loading

    def run() -> None:
        rehearsed_at = -_EVENTS_BETWEEN
        steps: Iterator[Callable[[], object]] = iter(())
        while not shift.over.wait(_ROUND_SECONDS):
            if not is_free():
                continue
            try:
                if step := next(steps, None):
                    step()
                elif runtime.applier.applied >= rehearsed_at + _EVENTS_BETWEEN:
                    rehearsed_at, steps = runtime.applier.applied, _steps(runtime)
            except EverwhenError as error:
                log.debug("A read was not rehearsed: %s", error)

    shift.spawn("rehearsal", run)


def _steps(runtime: Runtime) -> Iterator[Callable[[], object]]:
    """What a hook needs comes first. Requests get their turn between the steps."""
    yield partial(_context, runtime)
    # A server of the user's own stays warm. Only real records lead a read through all of its statements.
    if runtime.server and (variables := two_names_of_late(runtime.graph)):
        for read in _READS:
            yield partial(_ask, runtime, read, variables)


def _ask(runtime: Runtime, read: str, variables: dict[str, str]) -> None:
    asyncio.run(execute(runtime, read, variables))


def _context(runtime: Runtime) -> None:
    view = open_view(runtime.graph, _NOTHING)
    library = Stored(runtime.backend, view)
    library.search(_NOTHING, [_NOTHING], Reader(_NOTHING), by_meaning=True)
    library.sources([_NOTHING], {_NOTHING: 1})
    library.naming([_NOTHING])
    rehearse_staleness(view)
    with_later_words(view, [cast(FactRow, {"id": _NOTHING, "version_id": _NOTHING})])
