"""Moving a store to a newer format, or to another embedding model."""

import strawberry

from ....graph.store.migrations.runner import current_format, migrate
from ..context import Info, required
from .sync import require_owner


@strawberry.type(description="The store's format before and after. They are equal if there was nothing to do.")
class Migration:
    before: int = required("0 for an empty database.")
    after: int = required("The format that this release needs.")


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Bring a shared store to this release's format. Other machines queue meanwhile.")
    async def migrate(self, info: Info) -> Migration:
        context = info.context
        require_owner(context, "Migrating")
        before = current_format()
        # A private store is backed up first, which the daemon sees to by itself.
        if not context.backend.graph.address.managed:
            before = await context.in_thread(migrate, context.backend.graph)
        context.runtime.hurry()
        return Migration(before=before, after=current_format())

    @strawberry.mutation(
        description="Drop every vector and make them anew with this daemon's model, in the background. "
        "Search goes on meanwhile. Gives the number of passages."
    )
    async def reembed(self, info: Info) -> int:
        require_owner(info.context, "Embedding again")
        return await info.context.in_thread(info.context.runtime.applier.reembed)
