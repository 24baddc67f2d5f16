"""Facts at a point in time, and their history."""

import strawberry

from ....graph.queries import history
from ....graph.queries.facts import FactFilter, list_facts
from ....schema.errors import BadInput
from ....schema.kinds import FactKind, Tier
from ....schema.times import format_instant
from ..context import AsOf, Info, required
from ..records import Fact, FactPage, PageInfo, as_fact, as_fact_page, page_info
from ..scalars import DateTime


@strawberry.type(description="How belief in one fact differs between two instants.")
class Change:
    kind: history.ChangeKind = required("What happened.")
    at: DateTime = required("When the graph last changed it.")
    fact: Fact = required("Its last version afterwards or, if none is left, before.")
    before: list[Fact] = required("The versions believed at `since`.")
    after: list[Fact] = required("The versions believed at the end.")


@strawberry.type(description="Some changes, newest first.")
class ChangePage:
    nodes: list[Change] = required("This page.")
    page_info: PageInfo = required("How to go on.")


@strawberry.type
class Query:
    @strawberry.field(
        description="The facts that hold, by start. `object` matches an entity or a value. "
        "With `predicate` or `object`, "
        "negated facts are left out unless asked for. A fact must have all the `tags`."
    )
    async def facts(
        self,
        info: Info,
        project: str,
        subject: str | None = None,
        predicate: str | None = None,
        object: str | None = None,
        negated: bool | None = None,
        as_of: AsOf | None = None,
        first: int = 100,
        after: str | None = None,
        kinds: list[FactKind] | None = None,
        tags: list[str] | None = None,
        tiers: list[Tier] | None = None,
    ) -> FactPage:
        wanted = FactFilter(subject, predicate, object, negated, kinds or None, tags or None, tiers or None)
        view = await info.context.view(project, as_of)
        return as_fact_page(await info.context.in_thread(list_facts, view, wanted, first, after))

    @strawberry.field(
        description="One fact, to ask for its `evidence`, `statements`, `replaces` and `replacedBy`: "
        "the version that holds at `asOf` or, if none does, the last one."
    )
    async def why(self, info: Info, project: str, id: strawberry.ID, as_of: AsOf | None = None) -> Fact:
        view = await info.context.view(project, as_of)
        row = await info.context.in_thread(history.find_fact, view, id)
        if row is None:
            raise history.not_found(view, id)
        return as_fact(view, row)

    @strawberry.field(
        description="Every version of a fact (`id`), a slot (`subject` and `predicate`) or a subject that was "
        "recorded by "
        "`knownAt`, in the order of recording. A given `validAt` keeps the versions that cover it."
    )
    async def history(
        self,
        info: Info,
        project: str,
        id: strawberry.ID | None = None,
        subject: str | None = None,
        predicate: str | None = None,
        as_of: AsOf | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> FactPage:
        if (id is None) == (subject is None) or (predicate is not None and subject is None):
            raise BadInput("Give a fact's `id`, or else a `subject` with an optional `predicate`.")
        view = await info.context.view(project, as_of)
        return as_fact_page(await info.context.in_thread(history.history, view, id, subject, predicate, first, after))

    @strawberry.field(
        description="What was learned, ended, corrected or retracted after `since`, up to `until` or else `knownAt`. "
        "Both are recorded times. A given `validAt` keeps the changes that bear on it."
    )
    async def changes(
        self,
        info: Info,
        project: str,
        since: DateTime,
        until: DateTime | None = None,
        as_of: AsOf | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> ChangePage:
        as_of = as_of or AsOf()
        end = min((each for each in (until, as_of.known_at) if each is not None), default=None)
        if end is not None and end < since:
            zone = info.context.runtime.zone
            raise BadInput(f"The end {format_instant(end, zone)} is before the start {format_instant(since, zone)}.")
        view = await info.context.view(project, AsOf(valid_at=as_of.valid_at, known_at=end))
        page = await info.context.in_thread(history.changes, view, since, first, after)
        nodes = []
        for row in page.rows:
            before, later = ([as_fact(page.view, each) for each in row[side]] for side in ("before", "after"))
            nodes.append(Change(kind=row["kind"], at=row["at"], fact=(later or before)[-1], before=before, after=later))
        return ChangePage(nodes=nodes, page_info=page_info(page))
