"""Adding observations and facts, and ending, replacing or erasing them."""

from typing import Annotated

import strawberry

from ....graph.accept import Accepted
from ....graph.apply.beforehand import forget_preview
from ....graph.checks import optional_name
from ....graph.outbox.append import now
from ....graph.queries.keyed import keyed_records
from ....graph.queries.targets import require_targets
from ....schema import limits
from ....schema.branches import BranchState
from ....schema.errors import BadInput
from ..context import Info, Receipt, Wait, required
from ..scalars import DateTime
from ..types.inputs import FactInput, ObservationInput
from ..types.parts import Paged

Bulk = Annotated[bool, strawberry.argument(description="Part of an import: live writes go first.")]

KeepExisting = Annotated[
    bool, strawberry.argument(description="A known key with other content is skipped, not refused.")
]


@strawberry.type(description="An observation, or one statement of a fact, that was given a key.")
class KeyedRecord:
    id: strawberry.ID = required("The id on its receipt.")
    key: str = required("The caller's own id.")
    source: str | None = required("The file, commit or address that it was read from.")
    replaced: bool = required("True once `replaceRecords` has dropped it. Its key stays taken.")


@strawberry.type(description="Some keyed records, by key.")
class KeyedRecordPage(Paged[KeyedRecord]): ...


@strawberry.input(description="What one source holds now.")
class ReplacementInput:
    key_prefix: str = required("The start of every key of this source.")
    keep: list[str] = required("The keys that it still holds. Write new records first, and list them here.")
    at: DateTime = required("When it changed.")


@strawberry.type(description="What forgetting would erase.")
class ForgetPreview:
    observations: int = required("Observations that would go.")
    facts: int = required("Facts that would lose some or all of their statements.")
    sentences: int = required("Sentences that would be cut from observations that stay.")
    sessions: int = required("Sessions that would go.")
    examples: list[str] = required("The text of up to 100 of the facts.")


@strawberry.type
class Query:
    @strawberry.field(description="The observations and statements whose keys start with a prefix, replaced ones too.")
    async def keyed_records(
        self, info: Info, project: str, key_prefix: str, first: int = 100, after: str | None = None
    ) -> KeyedRecordPage:
        page = await info.context.in_thread(keyed_records, await info.context.view(project), key_prefix, first, after)
        return KeyedRecordPage.of(page, lambda view, row: KeyedRecord(**row))

    @strawberry.field(description="Those of the keys under which an observation is queued, stored or forgotten.")
    async def known_keys(self, info: Info, project: str, keys: list[str]) -> list[str]:
        limits.check_at_most("The number of keys", len(keys), limits.INPUTS_PER_MUTATION)
        context = info.context
        return await context.in_thread(
            context.runtime.acceptor(context.caller).known_keys, context.project(project), keys
        )

    @strawberry.field(description="What `forget` would erase; without `ids`, what `forgetProject` would.")
    async def forget_preview(self, info: Info, project: str, ids: list[strawberry.ID] | None = None) -> ForgetPreview:
        limits.check_at_most("The number of ids", len(ids or ()), limits.INPUTS_PER_MUTATION)
        return ForgetPreview(**await info.context.in_thread(forget_preview, await info.context.view(project), ids))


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

    @strawberry.mutation(
        description="It was true, and stopped being true at `at` (default now). "
        "With `wait`, an end at a time when it does not hold is refused."
    )
    async def end_fact(
        self,
        info: Info,
        project: str,
        id: strawberry.ID,
        at: DateTime | None = None,
        wait: Wait = True,
        branch: Annotated[
            str | None, strawberry.argument(description="It has ended only on this branch, until that lands.")
        ] = None,
    ) -> Receipt:
        body = {"id": id, "at": at, "branch": optional_name("branch", branch), "awaited": wait or None}
        return await info.context.submit([info.context.event("end_fact", project, body)], wait, [id])

    @strawberry.mutation(
        description="Say what became of a branch, for all that was said on it up to `at` (default now). "
        "The daemon does this itself for the repositories on its machine."
    )
    async def settle_branch(
        self, info: Info, project: str, branch: str, state: BranchState, at: DateTime | None = None, wait: Wait = True
    ) -> Receipt:
        if state == BranchState.OPEN or not optional_name("branch", branch):
            raise BadInput("Name a branch, and give LANDED, ABANDONED or UNKNOWN as its state.")
        when = now() if at is None else at
        body = {"branch": branch, "state": str(state), "through": when, "at": when}
        return await info.context.submit([info.context.event("branch_outcome", project, body)], wait)

    @strawberry.mutation(description="It was never true. Earlier `knownAt` answers still show it.")
    async def retract_fact(self, info: Info, project: str, id: strawberry.ID, wait: Wait = True) -> Receipt:
        return await info.context.submit([info.context.event("retract_fact", project, {"id": id})], wait, [id])

    @strawberry.mutation(
        description="Drop what a changed source no longer holds. Its observations leave recall, and what was extracted "
        "from them ends at `at`. Its statements end at `at` too, or are retracted if they gave their own start. "
        "Approved facts and earlier `knownAt` answers stay."
    )
    async def replace_records(
        self, info: Info, project: str, groups: list[ReplacementInput], wait: Wait = True, bulk: Bulk = False
    ) -> Receipt:
        limits.check_at_most("The number of groups in one mutation", len(groups), limits.INPUTS_PER_MUTATION)
        if not all(group.key_prefix.strip() for group in groups):
            raise BadInput("A keyPrefix is empty, so it would cover every keyed record. Give that of one source.")
        events = [info.context.event("replace_records", project, vars(group), bulk=bulk) for group in groups]
        return await info.context.submit(events, wait)

    @strawberry.mutation(description="Erase records of any kind, from history too, with what was derived from them.")
    async def forget(self, info: Info, project: str, ids: list[strawberry.ID], wait: Wait = True) -> Receipt:
        limits.check_at_most("The number of ids", len(ids), limits.INPUTS_PER_MUTATION)
        return await info.context.submit([info.context.event("forget", project, {"ids": ids})], wait, ids)

    @strawberry.mutation(description="Erase everything in a project.")
    async def forget_project(self, info: Info, project: str, wait: Wait = True) -> Receipt:
        return await info.context.submit([info.context.event("forget_project", project, {})], wait)
