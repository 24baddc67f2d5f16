"""Adding observations and facts, and ending or retracting facts."""

from typing import Annotated

import strawberry

from ....graph.accept import Accepted
from ....graph.queries.targets import require_targets
from ..context import Info, Receipt, Wait
from ..inputs import FactInput, ObservationInput
from ..scalars import DateTime

Bulk = Annotated[bool, strawberry.argument(description="Part of an import: live writes go first.")]
KeepExisting = Annotated[
    bool, strawberry.argument(description="A known key with other content is skipped, not refused.")
]


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Record what was said or done. Entities and facts are extracted from it.")
    async def observe(
        self,
        info: Info,
        project: str,
        observations: list[ObservationInput],
        wait: Wait = False,
        bulk: Bulk = False,
        keep_existing: KeepExisting = False,
    ) -> Receipt:
        context = info.context
        acceptor, stored = context.runtime.acceptor(context.caller), context.project(project)
        return await context.write(
            lambda: acceptor.observations(stored, [each.draft() for each in observations], bulk, keep_existing), wait
        )

    @strawberry.mutation(description="State facts. Each input makes one assertion.")
    async def remember(
        self,
        info: Info,
        project: str,
        facts: list[FactInput],
        wait: Wait = True,
        bulk: Bulk = False,
        keep_existing: KeepExisting = False,
    ) -> Receipt:
        context = info.context
        stored = context.project(project)

        def accept() -> Accepted:
            acceptor = context.runtime.acceptor(context.caller)
            accepted = acceptor.facts(stored, [each.draft() for each in facts], bulk, keep_existing)
            if wait and len(accepted.events) > 1:
                require_targets(context.backend, stored, accepted.events)
            return accepted

        return await context.write(accept, wait)

    @strawberry.mutation(description="It was true, and stopped being true at `at` (default now).")
    async def end_fact(
        self, info: Info, project: str, id: strawberry.ID, at: DateTime | None = None, wait: Wait = True
    ) -> Receipt:
        return await info.context.submit([info.context.event("end_fact", project, {"id": id, "at": at})], wait, [id])

    @strawberry.mutation(description="It was never true. Earlier `knownAt` answers still show it.")
    async def retract_fact(self, info: Info, project: str, id: strawberry.ID, wait: Wait = True) -> Receipt:
        return await info.context.submit([info.context.event("retract_fact", project, {"id": id})], wait, [id])
