"""Keeping records in step with the files that they came from."""

import strawberry

from ....graph.queries.keyed import keyed_records
from ....graph.queries.stale import stale_facts, stale_versions
from ....schema import limits
from ....schema.errors import BadInput
from ..context import AsOf, Info, Receipt, Wait, required
from ..extend import field_of
from ..records import Fact, PageInfo, as_fact, page_info
from ..scalars import DateTime
from .writes import Bulk


@strawberry.type(description="An observation, or one statement of a fact, that was given a key.")
class KeyedRecord:
    id: strawberry.ID = required("The id on its receipt.")
    key: str = required("The caller's own id.")
    source: str | None = required("The file, commit or address that it was read from.")
    replaced: bool = required("True once `replaceRecords` has dropped it. Its key stays taken.")


@strawberry.type(description="Some keyed records, by key.")
class KeyedRecordPage:
    nodes: list[KeyedRecord] = required("This page.")
    page_info: PageInfo = required("How to go on.")


@strawberry.input(description="What one source holds now.")
class ReplacementInput:
    key_prefix: str = required("The start of every key of this source.")
    keep: list[str] = required("The keys that it still holds. Write new records first, and list them here.")
    at: DateTime = required("When it changed.")


@strawberry.type(description="A fact that holds, about a file that is gone.")
class StaleFact:
    fact: Fact = required("It may need ending or restating.")
    file: str = required("The file, as the fact names it.")
    removal: Fact = required("The file's deletion or renaming.")


@field_of(Fact, "True if it names a file that, by the imported git history, is deleted or renamed at `asOf`.")
async def stale(root: Fact, info: Info) -> bool:
    return bool(await info.context.load(stale_versions, root.view, root.row["version_id"]))


@strawberry.type
class Query:
    @strawberry.field(description="The observations and statements whose keys start with a prefix, replaced ones too.")
    async def keyed_records(
        self, info: Info, project: str, key_prefix: str, first: int = 100, after: str | None = None
    ) -> KeyedRecordPage:
        page = await info.context.in_thread(keyed_records, await info.context.view(project), key_prefix, first, after)
        return KeyedRecordPage(nodes=[KeyedRecord(**row) for row in page.rows], page_info=page_info(page))

    @strawberry.field(description="The facts about files that are deleted or renamed, latest removal first.")
    async def stale_facts(
        self, info: Info, project: str, as_of: AsOf | None = None, first: int = 100
    ) -> list[StaleFact]:
        view = await info.context.view(project, as_of)
        return [
            StaleFact(fact=as_fact(view, row["fact"]), file=row["file"], removal=as_fact(view, row["removal"]))
            for row in await info.context.in_thread(stale_facts, view, first)
        ]


@strawberry.type
class Mutation:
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
