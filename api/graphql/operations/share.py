"""What would go into the repository's shared folder."""

import strawberry

from ....extractors.sources.ledger_entries import Entry, write_ledger
from ....graph.folders import folder_of
from ....graph.queries.view import USER_PROJECT
from ....graph.share.choice import Withheld
from ....graph.share.plan import plan_share
from ....schema import limits
from ....schema.errors import BadInput
from ...branch import unlanded_branch
from ...repository import find_repository
from ..context import AsOf, Info, require_owner, required
from ..types.records import Fact, as_fact

strawberry.enum(Withheld, name="WithheldBecause", description="Why a fact is not among those that would be shared.")


@strawberry.type(description="An entry that would be written into a new file.")
class ShareAddition:
    id: strawberry.ID = required("The statement that it is written from. Accepted wherever a fact's id is.")
    path: str = required("From the top of the working tree.")
    text: str = required("What it states.")
    markdown: str = required("All that the file would hold.")
    origin: str = required("Where its words come from, such as a sentence of a prompt.")


@strawberry.type(description="An entry of the folder that was replaced, ended, retracted or forgotten in this memory.")
class ShareRemoval:
    path: str = required("From the top of the working tree.")
    text: str = required("What it states.")
    first_line: int = required("Where it begins, counted from 1.")
    last_line: int = required("Where it ends.")


@strawberry.type(description="A fact that would not go.")
class WithheldFact:
    fact: Fact = required("The fact.")
    because: Withheld = required("Why not.")
    explanation: str = required("The same in words.")


@strawberry.type(description="What `everwhen share` would change in a working tree.")
class SharePlan:
    folder: str = required("The top of the working tree.")
    additions: list[ShareAddition] = required("Oldest first.")
    removals: list[ShareRemoval] = required("By file.")
    withheld: list[WithheldFact] = required("Of the facts that were considered, the rest.")
    problems: list[str] = required("What could not be read in the shared folder.")


def _addition(entry: Entry, origin: str) -> ShareAddition:
    own_id, markdown = strawberry.ID(entry.id or ""), write_ledger([entry])
    return ShareAddition(id=own_id, path=entry.path, text=entry.text, markdown=markdown, origin=origin)


def _removal(entry: Entry) -> ShareRemoval:
    return ShareRemoval(path=entry.path, text=entry.statement, first_line=entry.lines[0], last_line=entry.lines[1])


@strawberry.type
class Query:
    @strawberry.field(
        description="What sharing would change; it writes nothing. `folder` is a working tree on the daemon's machine, "
        "by default the one in which the project was last worked on. `ids` adds only these facts, also where they "
        "would not go unasked."
    )
    async def share_plan(
        self, info: Info, project: str, folder: str | None = None, ids: list[strawberry.ID] | None = None
    ) -> SharePlan:
        context = info.context
        require_owner(context, "Reading a working tree")
        limits.check_at_most("The number of ids", len(ids or ()), limits.INPUTS_PER_MUTATION)
        if project == USER_PROJECT:
            raise BadInput(f"{USER_PROJECT} holds what is personal, and is never shared.")
        folder = folder or folder_of(context.runtime.home, project)
        if not folder or not (repository := find_repository(folder)):
            raise BadInput(f"The daemon finds no git repository at {folder or f'which {project} was worked on'}.")
        view = await context.view(project, AsOf(branch=unlanded_branch(repository.top)))
        secrets = context.runtime.known_secrets
        plan = await context.in_thread(plan_share, context.backend, view, repository.top, secrets, ids or ())
        return SharePlan(
            folder=repository.top,
            additions=[_addition(*each) for each in plan.additions],
            removals=list(map(_removal, plan.removals)),
            withheld=[
                WithheldFact(fact=as_fact(view, fact), because=why, explanation=why.value)
                for fact, why in plan.withheld
            ],
            problems=plan.problems,
        )
