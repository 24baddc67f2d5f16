"""Facts at a point in time, their history, and those that are in conflict or stale."""

from enum import Enum
from typing import Annotated

import strawberry

from ....graph.links import impact
from ....graph.links.stale import stale_facts
from ....graph.queries import conflicts, history
from ....graph.queries.conflicts import open_conflicts
from ....graph.queries.facts import FactFilter, list_facts
from ....graph.queries.paging import page_of_all
from ....graph.queries.view import View
from ....graph.store.database import Row
from ....schema.errors import BadInput
from ....schema.kinds import FactKind, Tier, Trust
from ....schema.limits import NAME_CHARS, check_at_most, check_count
from ....schema.times import format_instant
from ..context import AsOf, Info, required
from ..scalars import DateTime
from ..types.inputs import About, FromSource, SaidOn
from ..types.parts import Paged
from ..types.records import Fact, FactPage, as_fact


@strawberry.type(description="How belief in one fact differs between two instants.")
class Change:
    kind: history.ChangeKind = required("What happened.")
    at: DateTime = required("When the graph last changed it.")
    fact: Fact = required("Its last version afterwards or, if none is left, before.")
    before: list[Fact] = required("The versions believed at `since`.")
    after: list[Fact] = required("The versions believed at the end.")


@strawberry.type(description="Some changes, newest first.")
class ChangePage(Paged[Change]): ...


@strawberry.enum(description="Why neither fact was retired.")
class ConflictCause(Enum):
    RIVALS = strawberry.enum_value("RIVALS", description="Two of a kind, and nothing said that one replaces the other.")
    SCOPE = strawberry.enum_value("SCOPE", description="It was dropped in one place, and may be in use in others.")
    TRUST = strawberry.enum_value("TRUST", description="An agent contradicts the user, or anyone an approved fact.")


@strawberry.type(description="Two facts that hold and may contradict each other.")
class Conflict:
    id: strawberry.ID = required("The same for as long as both hold.")
    cause: ConflictCause = required("Why both were kept.")
    earlier: Fact = required("The one that started first.")
    later: Fact = required("The one that puts it in doubt.")


@strawberry.type(description="A fact that holds, about a file or a dependency that is gone.")
class StaleFact:
    fact: Fact = required("It may need ending or restating.")
    file: str = required("The file or the dependency.")
    removal: Fact = required("The deletion or renaming of a file, or the dropping of a dependency.")


@strawberry.type(description="Some conflicts, newest first.")
class ConflictPage(Paged[Conflict]): ...


def _as_conflict(view: View, found: conflicts.Conflict) -> Conflict:
    earlier, later = as_fact(view, found.earlier), as_fact(view, found.later)
    return Conflict(id=strawberry.ID(found.id), cause=ConflictCause(found.cause), earlier=earlier, later=later)


def _as_change(view: View, row: Row) -> Change:
    before, after = ([as_fact(view, each) for each in row[side]] for side in ("before", "after"))
    return Change(kind=row["kind"], at=row["at"], fact=(after or before)[-1], before=before, after=after)


@strawberry.type
class Query:
    @strawberry.field(
        description="The facts that hold, by start. `object` matches an entity or a value. "
        "With `predicate` or `object`, negated facts are left out unless asked for. A fact must have all the `tags`."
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
        about: About = None,
        branch: SaidOn = None,
        source: FromSource = None,
        trust: list[Trust] | None = None,
    ) -> FactPage:
        levels = [int(each) for each in trust] if trust else None
        wanted = FactFilter(
            subject,
            predicate,
            object,
            negated,
            kinds or None,
            tags or None,
            tiers or None,
            about,
            branch,
            source,
            levels,
        )
        view = await info.context.view(project, as_of)
        return FactPage.of(await info.context.in_thread(list_facts, view, wanted, first, after), as_fact)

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
        "recorded by `knownAt`, in the order of recording. A given `validAt` keeps the versions that cover it."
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
        page = await info.context.in_thread(history.history, view, id, subject, predicate, first, after)
        return FactPage.of(page, as_fact)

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
        view = await info.context.view(project, AsOf(valid_at=as_of.valid_at, known_at=end, branch=as_of.branch))
        return ChangePage.of(await info.context.in_thread(history.changes, view, since, first, after), _as_change)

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
        return [as_fact(view, row) for row in await info.context.in_thread(impact.latest_facts, view, about, first)]

    @strawberry.field(description="The conflicts that nobody has resolved, newest first.")
    async def conflicts(self, info: Info, project: str, as_of: AsOf | None = None, first: int = 100) -> list[Conflict]:
        check_count("first", first)
        view = await info.context.view(project, as_of)
        found = (await info.context.in_thread(open_conflicts, view))[:first]
        info.context.count_records(2 * len(found))
        return [_as_conflict(view, each) for each in found]

    @strawberry.field(description="`conflicts`, a page at a time.")
    async def conflict_page(
        self, info: Info, project: str, as_of: AsOf | None = None, first: int = 100, after: str | None = None
    ) -> ConflictPage:
        view = await info.context.view(project, as_of)
        page = await info.context.in_thread(page_of_all, view, first, after, open_conflicts)
        info.context.count_records(2 * len(page.rows))
        return ConflictPage.of(page, _as_conflict)

    @strawberry.field(description="The facts whose code has `movedOn`, the latest change first.")
    async def moved_on(self, info: Info, project: str, as_of: AsOf | None = None, first: int = 100) -> list[Fact]:
        check_count("first", first)
        view = await info.context.view(project, as_of)
        return [as_fact(view, row) for row, _ in (await info.context.in_thread(stale_facts, view))[:first]]

    @strawberry.field(description="Those of `movedOn` whose file or dependency is gone, with the fact that says so.")
    async def stale_facts(
        self, info: Info, project: str, as_of: AsOf | None = None, first: int = 100
    ) -> list[StaleFact]:
        check_count("first", first)
        view = await info.context.view(project, as_of)
        return [
            StaleFact(fact=as_fact(view, row), file=found.name, removal=as_fact(view, found.removal))
            for row, found in await info.context.in_thread(stale_facts, view)
            if found.removal
        ][:first]
