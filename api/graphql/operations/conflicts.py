"""Facts that both hold although one may have been meant to replace the other."""

from enum import Enum

import strawberry

from ....graph.queries.conflicts import open_conflicts
from ....schema.errors import NotFound
from ....schema.limits import check_count
from ..context import AsOf, Info, Receipt, Wait, required
from ..records import Fact, as_fact


@strawberry.enum(description="Why neither fact was retired.")
class ConflictCause(Enum):
    RIVALS = strawberry.enum_value("RIVALS", description="Two of a kind, and nothing said that one replaces the other.")
    SCOPE = strawberry.enum_value("SCOPE", description="It was dropped in one place, and may be in use in others.")
    TRUST = strawberry.enum_value("TRUST", description="An agent contradicts the user, or anyone an approved fact.")


@strawberry.enum(description="Which of a conflict's facts is right.")
class Keep(Enum):
    EARLIER = strawberry.enum_value("EARLIER", description="The later one is retracted.")
    LATER = strawberry.enum_value("LATER", description="The earlier one ends where the later one starts.")
    BOTH = strawberry.enum_value("BOTH", description="Both stay, and are no longer listed.")


@strawberry.type(description="Two facts that hold and may contradict each other.")
class Conflict:
    id: strawberry.ID = required("The same for as long as both hold.")
    cause: ConflictCause = required("Why both were kept.")
    earlier: Fact = required("The one that started first.")
    later: Fact = required("The one that puts it in doubt.")


@strawberry.type
class Query:
    @strawberry.field(description="The conflicts that nobody has resolved, newest first.")
    async def conflicts(self, info: Info, project: str, as_of: AsOf | None = None, first: int = 100) -> list[Conflict]:
        check_count("first", first)
        view = await info.context.view(project, as_of)
        found = (await info.context.in_thread(open_conflicts, view))[:first]
        info.context.count_records(2 * len(found))
        return [
            Conflict(
                id=strawberry.ID(each.id),
                cause=ConflictCause(each.cause),
                earlier=as_fact(view, each.earlier),
                later=as_fact(view, each.later),
            )
            for each in found
        ]


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Say which fact is right. Ending an approved one takes a reviewer's token.")
    async def resolve_conflict(
        self, info: Info, project: str, id: strawberry.ID, keep: Keep, wait: Wait = True
    ) -> Receipt:
        context = info.context
        found = await context.in_thread(open_conflicts, await context.view(project))
        conflict = next((each for each in found if each.id == id), None)
        if conflict is None:
            raise NotFound(f"No conflict {id!r} is open in project {project!r}. `everwhen conflicts` lists them.")
        body = {
            "conflict": id,
            "keep": keep.value,
            "earlier": conflict.earlier["id"],
            "later": conflict.later["id"],
            "later_lead": conflict.later["lead"],
            "at": conflict.later["valid_from"],
        }
        return await context.submit([context.event("resolve_conflict", project, body)], wait, [id])
