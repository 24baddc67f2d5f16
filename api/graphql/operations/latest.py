from typing import Annotated

import strawberry

from ....graph.queries import briefing, entities, impact
from ....graph.store.database import Row
from ....schema.kinds import FactKind
from ....schema.limits import NAME_CHARS, check_at_most, check_count
from ..context import AsOf, Info
from ..records import Fact, as_fact


@strawberry.type
class Query:
    @strawberry.field(description="The facts that hold, the one that started last first.")
    async def latest_facts(
        self,
        info: Info,
        project: str,
        about: Annotated[
            str | None,
            strawberry.argument(
                description="Only those that name this entity: as subject, as object or in their text."
            ),
        ] = None,
        as_of: AsOf | None = None,
        first: int = 20,
    ) -> list[Fact]:
        check_count("first", first)
        check_at_most("The length of `about`", len(about or ""), NAME_CHARS)
        info.context.count_records(first)
        view = await info.context.view(project, as_of)

        def read() -> list[Row]:
            if about is not None:
                return impact.facts_about(view, entities.resolve(view, [about])[0], first)
            rows = briefing.newest_facts(view, [kind.value for kind in FactKind], first)
            return sorted(rows, key=lambda row: row["ordinal"], reverse=True)[:first]

        return [as_fact(view, row) for row in await info.context.in_thread(read)]
