"""Going through everything that stands, and acting on many facts at once."""

from enum import Enum
from typing import Annotated

import strawberry

from ....graph.curation import listing
from ....graph.curation.listing import Entry, Listing, Showing
from ....graph.queries.paging import Page, page_of_all, resume
from ....graph.queries.targets import owners_of
from ....graph.queries.view import shown_project
from ....graph.upkeep.lives import with_lives
from ....schema import limits
from ....schema.kinds import FactKind, Trust
from ..context import AsOf, Info, Receipt, Wait, described, require_reviewer, required
from ..scalars import DateTime
from ..types.parts import NamedCount, Paged, named_counts, page_info
from ..types.records import Fact, as_fact

strawberry.enum(
    Showing,
    description="The facts that are NEW since `newSince`, STALE because their code has changed, PINNED, KEPT, "
    "NOT_KEPT, or KEPT_OUT of what agents are told.",
)


@strawberry.input(description="A fact must pass all that is given.")
class MemoryFilter:
    kind: FactKind | None = described("What sort of thing it records.")
    source: str | None = described("One of `sources`.")
    trust: Trust | None = described("Whose word it rests on.")
    branch: str | None = described("One of `branches`.")
    subject: str | None = described("One of `subjects`.")
    only: Showing | None = described("A state that it is in.")
    words: str | None = described("Its sentence or reason has each of them, in any letter case.")
    ids: list[strawberry.ID] | None = described("Its id is one of them. Subjects are then found among these alone.")


@strawberry.type(description="A fact that stands, with its place in the list.")
class MemoryEntry:
    fact: Fact = required("The fact.")
    subject: str = required("What it is listed under: mostly a name that it shares with other facts.")
    source: str = required("The agent in whose session it was said, a document's path, git, or remember.")
    is_new: bool = required("It was learned after `newSince`, and nobody has kept it.")
    kept_out: bool = required("It is not told to agents unasked, because of `markTold`.")


@strawberry.enum(description="A filter that has a list of values.")
class MemoryFacet(Enum):
    KIND = "kind"
    SOURCE = "source"
    TRUST = "trust"
    BRANCH = "branch"
    SUBJECT = "subject"


@strawberry.type(description="Some of what stands: the new facts by subject, and then the others by subject.")
class MemoryPage(Paged[MemoryEntry]):
    whole: strawberry.Private[Listing]
    known_at: DateTime = required("Pass it as `newSince` next time.")

    @strawberry.field(description="A filter's values, each with how many facts it leaves beside the other filters.")
    async def choices(self, info: Info, of: MemoryFacet, first: int = 200) -> list[NamedCount]:
        limits.check_count("first", first)
        return named_counts((await info.context.in_thread(self.whole.choices, of.value))[:first])

    @strawberry.field(description="How many facts this value of `only` leaves beside the other filters.")
    async def count_of(self, info: Info, only: Showing) -> int:
        info.context.count_records(100)
        return await info.context.in_thread(self.whole.count, only)


@strawberry.enum(description="What to do with facts. Each has its opposite, which undoes it.")
class Curation(Enum):
    KEEP = strawberry.enum_value(
        "keep", description="Vouch for it: it weighs double, and the changes to its code so far do not make it stale."
    )
    UNKEEP = strawberry.enum_value("unkeep", description="Undoes KEEP.")
    PIN = strawberry.enum_value("pin", description="As `pin`.")
    UNPIN = strawberry.enum_value("unpin", description="As `unpin`.")
    RETRACT = strawberry.enum_value("retract_fact", description="As `retractFact`.")
    REINSTATE = strawberry.enum_value(
        "reinstate_fact", description="Undoes the last retraction. It holds again as it did, under the same id."
    )


def _entries(found: Listing, page: Page[Entry]) -> list[MemoryEntry]:
    rows = with_lives(found.view, [entry.version_id for entry in page.rows])
    return [
        MemoryEntry(
            fact=as_fact(found.view, rows[entry.version_id]),  # type: ignore[arg-type]
            subject=entry.subject,
            source=entry.source,
            is_new=entry.is_new,
            kept_out=entry.id in found.kept_out,
        )
        for entry in page.rows
        if entry.version_id in rows  # It may have just been forgotten.
    ]


@strawberry.type
class Query:
    @strawberry.field(description="The facts that hold, by subject, with those that are read along.")
    async def memory(
        self,
        info: Info,
        project: str,
        filter: MemoryFilter | None = None,
        new_since: Annotated[
            DateTime | None, strawberry.argument(description="What was learned after this comes first.")
        ] = None,
        as_of: AsOf | None = None,
        first: int = 50,
        after: str | None = None,
    ) -> MemoryPage:
        context, given = info.context, filter or MemoryFilter()
        limits.check_at_most("The length of the words", len(given.words or ""), limits.NAME_CHARS)
        limits.check_count("The number of ids", len(given.ids or ()))
        wanted = listing.MemoryFilter(**vars(given))
        view, _ = resume(await context.view(project, as_of), first, after, [0])
        found = Listing(view, wanted, new_since)
        page = await context.in_thread(page_of_all, view, first, after, lambda _: found.entries)
        context.count_records(len(found.entries) // 10)
        return MemoryPage(
            nodes=await context.in_thread(_entries, found, page),
            page_info=page_info(page),
            count=page.total,
            whole=found,
            known_at=DateTime(view.known_at),
        )


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Do one thing with many facts, also those that are read along. If one of them is missing, or is "
        "approved and would be retracted without a reviewer's token, nothing is done."
    )
    async def curate(
        self, info: Info, project: str, ids: list[strawberry.ID], action: Curation, wait: Wait = True
    ) -> Receipt:
        context = info.context
        limits.check_at_most("The number of ids", len(ids), limits.INPUTS_PER_MUTATION)
        projects = (context.project(project), *context.read_with(project))
        owners = await context.in_thread(owners_of, context.backend, projects, ids)
        if action in (Curation.RETRACT, Curation.REINSTATE) and Trust.APPROVED in (of.trust for of in owners.values()):
            require_reviewer(context, "Changing an approved fact")
        events = [
            context.event(str(action.value), shown_project(of.project), {"id": each}) for each, of in owners.items()
        ]
        return await context.submit(events, wait, ids)
