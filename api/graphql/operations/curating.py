"""Putting a fact right, and choosing between two. What is approved changes through the ledger."""

from dataclasses import replace
from enum import Enum
from typing import Annotated

import strawberry

from ....graph.accept import Accepted
from ....graph.queries import history
from ....graph.queries.conflicts import open_conflicts
from ....graph.work import requests
from ....schema.drafts import FactDraft
from ....schema.errors import BadInput, Conflict, NotFound
from ....schema.kinds import Trust
from ....schema.rows import FactRow
from ....schema.times import OPEN
from ....schema.work.ledger import approved_fact_id
from ..context import Context, Info, Receipt, Wait, require_reviewer
from ..scalars import DateTime


@strawberry.enum(description="Which of a conflict's facts is right.")
class Keep(Enum):
    EARLIER = strawberry.enum_value("EARLIER", description="The later one is retracted.")
    LATER = strawberry.enum_value(
        "LATER", description="The earlier one ends. If it was approved, the later one takes its place in the ledger."
    )
    BOTH = strawberry.enum_value("BOTH", description="Both stay, and are no longer listed.")


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Put right the version of a fact that `why` gives. What is left out stays as it is, and so do its "
        "pin, tags, evidence and links. The receipt's id names the corrected fact. An approved fact takes a "
        "reviewer's token, and is reworded in the ledger."
    )
    async def correct_fact(
        self,
        info: Info,
        project: str,
        id: strawberry.ID,
        text: Annotated[str | None, strawberry.argument(description="The whole sentence, as it should read.")] = None,
        valid_from: Annotated[
            DateTime | None,
            strawberry.argument(description="If the sentence now says something else, the old one holds until then."),
        ] = None,
        valid_to: Annotated[
            DateTime | None, strawberry.argument(description="Null takes its end away.")
        ] = strawberry.UNSET,
        reason: Annotated[str | None, strawberry.argument(description="An empty one takes it away.")] = None,
        wait: Wait = True,
    ) -> Receipt:
        context = info.context
        view = await context.view(project)
        old = await context.in_thread(history.find_fact, view, id)
        if old is None or old["project"] != view.project:
            raise history.not_found(view, id)
        if old["recorded_to"] <= view.known_at:
            raise Conflict(f"The fact {id} is no longer believed. Correct what replaced it, or remember it anew.")
        text = old["text"] if text is None else text.strip()
        since = old["valid_from"] if valid_from is None else valid_from
        until = old["valid_to"] if old["valid_to"] > since else OPEN
        if valid_to is not strawberry.UNSET:
            until = OPEN if valid_to is None else valid_to
        keeps_dates = (since, until) == (old["valid_from"], old["valid_to"])
        if keeps_dates and text == old["text"] and reason in (None, old.get("reason", "")):
            raise BadInput("That is what the fact says already, so there is nothing to correct.")
        if old["trust"] == Trust.APPROVED:
            require_reviewer(context, "Correcting an approved fact")
            if not keeps_dates:
                raise BadInput("An approved fact holds from its approval until it is ended, so its dates stay.")
            why = (old.get("reason") if reason is None else reason) or "Corrected in review"
            return await _approve_in_place_of(context, project, old, text, why, wait)
        draft = FactDraft(
            text, valid_from=since, valid_to=None if until == OPEN else until, reason=reason, supersedes=id
        )

        def accept() -> Accepted:
            accepted = context.runtime.acceptor(context.caller).facts(view.project, [draft])
            accepted.events[0].body["corrects"] = old["valid_from"]
            return accepted

        return await context.write(accept, wait)

    @strawberry.mutation(description="Say which fact is right. Against an approved one, it takes a reviewer's token.")
    async def resolve_conflict(
        self, info: Info, project: str, id: strawberry.ID, keep: Keep, wait: Wait = True
    ) -> Receipt:
        context = info.context
        found = await context.in_thread(open_conflicts, await context.view(project))
        conflict = next((each for each in found if each.id == id), None)
        if conflict is None:
            raise NotFound(f"No conflict {id!r} is open in project {project!r}. `everwhen conflicts` lists them.")
        earlier, later = conflict.earlier, conflict.later
        overruled = {Keep.EARLIER: [later], Keep.LATER: [earlier], Keep.BOTH: [earlier, later]}[keep]
        if any(each["trust"] == Trust.APPROVED for each in overruled):
            require_reviewer(context, "Deciding against an approved fact")
            if keep == Keep.LATER and later["trust"] != Trust.APPROVED:
                reason = later.get("reason", "Chosen in review")
                receipt = await _approve_in_place_of(context, project, earlier, later["text"], reason, wait)
                return replace(receipt, ids=[id])
        body = conflict.resolution(keep.name)
        return await context.submit([context.event("resolve_conflict", project, body)], wait, [id])


async def _approve_in_place_of(
    context: Context, project: str, old: FactRow, text: str, reason: str, wait: bool
) -> Receipt:
    proposal_id = requests.id_for_key("prop", context.project(project), None)
    proposal = requests.proposal_body(
        reason, text, None, None, replaces=old["id"], host=None, session=None, source=None
    )
    events = [
        context.event("propose", project, proposal, proposal_id),
        context.event("review", project, requests.review_body(proposal_id, True, None, None, None, None, None)),
    ]
    return await context.submit(events, wait, [approved_fact_id(proposal_id)])
