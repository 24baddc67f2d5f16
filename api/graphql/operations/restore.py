"""Reading an export back. It can bring approved facts and set recorded times, so it takes the review token."""

from typing import Any

import strawberry
from strawberry.scalars import JSON

from ....graph.accept import Accepted, redacted
from ....graph.transfer.restoring import known_records, plan_restore, restore_body, staging_project
from ....schema import limits
from ....schema.errors import Forbidden
from ..context import Context, Info, Receipt, required


@strawberry.type(description="How an export will enter a project.")
class RestorePlan:
    as_is: bool = required("The project is empty, so recorded times are kept. Otherwise all is recorded on arrival.")
    new_ids: bool = required("Its ids are in use in another project of this store, so it gets new ones.")


def _require_reviewer(context: Context) -> None:
    if not context.caller.reviewer:
        raise Forbidden("Restoring an export takes the review token. Use `everwhen import`.")


@strawberry.type
class Query:
    @strawberry.field(
        description="The first step of importing the export with this checksum. `ids` are some of its ids."
    )
    async def restore_plan(self, info: Info, project: str, checksum: str, ids: list[strawberry.ID]) -> RestorePlan:
        context = info.context
        as_is, new_ids = await context.in_thread(
            plan_restore, context.backend.graph, context.project(project), checksum, ids
        )
        return RestorePlan(as_is=as_is, new_ids=new_ids)


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Queue some of an export's nodes and links, in the file's order. Set `last` on the final call."
    )
    async def restore(
        self, info: Info, project: str, checksum: str, as_is: bool, new_ids: bool, lines: list[JSON], last: bool = False
    ) -> Receipt:
        context = info.context
        _require_reviewer(context)
        limits.check_at_most("The number of lines", len(lines), limits.INPUTS_PER_MUTATION)
        target = context.project(project)
        into = target if as_is else staging_project(target, checksum)

        def accept() -> Accepted:
            given: Any = lines
            bodies = {"restore": restore_body(redacted(given), target, checksum, as_is, new_ids)}
            if last:
                bodies["finish_restore"] = {"staged": not as_is}
            if last and not as_is:
                bodies["move_project"] = {"into": target, "merge": True}
            events = [context.runtime.acceptor(context.caller).event(kind, into, {}, bulk=True) for kind in bodies]
            for event, body in zip(events, bodies.values(), strict=True):
                event.body = body
            known = [] if as_is else known_records(context.backend.graph, bodies["restore"]["nodes"])
            return Accepted([event.id for event in events], events, dict.fromkeys(known))

        return await context.write(accept, wait=False)
