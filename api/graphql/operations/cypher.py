import asyncio
from typing import Any

import strawberry
from strawberry.scalars import JSON

from ....graph.queries.cypher import run_cypher
from ....graph.queries.view import open_view
from ....schema.errors import BadInput, LimitExceeded
from ....schema.limits import CYPHER_SECONDS
from ..context import AsOf, Info, required


@strawberry.type(description="A table.")
class CypherResult:
    columns: list[str] = required("Their names.")
    rows: list[JSON] = required("Each row is an array in column order.")
    truncated: bool = required("True if there were more than 1,000 rows.")


@strawberry.type
class Query:
    @strawberry.field(
        description="Read-only Cypher over the whole graph, so not for a token that is limited to some projects. "
        "`$validAt` and `$knownAt` are bound, in microseconds."
    )
    async def cypher(
        self, info: Info, query: str, parameters: JSON | None = None, as_of: AsOf | None = None
    ) -> CypherResult:
        context, as_of = info.context, as_of or AsOf()
        context.require_every_project("Cypher")
        given: Any = {} if parameters is None else parameters
        if not isinstance(given, dict):
            raise BadInput("`parameters` must be a JSON object.")
        work = context.in_thread(
            lambda: run_cypher(open_view(context.backend.graph, "", (), as_of.valid_at, as_of.known_at), query, given)
        )
        try:
            # Neo4j's own time limit does not cover planning.
            return CypherResult(**vars(await asyncio.wait_for(work, CYPHER_SECONDS + 1)))
        except TimeoutError:
            raise LimitExceeded(f"The query ran past the limit of {CYPHER_SECONDS} s. Narrow it.") from None
