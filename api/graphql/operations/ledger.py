"""The reviewed ledger: agents propose, a person decides."""

import strawberry

from ....extractors.tokens import count_tokens
from ....graph.checks import picked
from ....graph.queries import history, paging
from ....graph.queries.view import View
from ....graph.settings import load
from ....graph.store.database import Row
from ....graph.work import requests
from ....graph.work.queries import ledger as queries
from ....schema.settings import Work
from ....schema.times import OPEN
from ....schema.work.ledger import DEFAULT_TOPIC, ProposalStatus, budget_warning
from ..context import AsOf, Info, Receipt, Wait, described, require_reviewer, required
from ..scalars import DateTime
from ..types.parts import Paged
from ..types.records import Fact, as_fact

_TOPIC = "architecture, invariants, performance, pitfalls, or a word of your own."

strawberry.enum(ProposalStatus, description="Whether a person has decided on a proposal, and how.")


@strawberry.type(description="An approved fact that holds.")
class LedgerEntry:
    id: strawberry.ID = required("Accepted wherever a fact's id is.")
    text: str = required("The wording that was approved.")
    reason: str | None = required("Why it should last.")
    topic: str = required(_TOPIC)
    approved_by: str = required("Who approved it.")
    approved_at: DateTime = required("When.")
    recorded_at: DateTime = required("When the graph learned of the approval.")
    fact: Fact = required("The fact that it states.")


@strawberry.type(description="The approved facts of a project and of `@user`, by topic.")
class Ledger:
    entries: list[LedgerEntry] = required("By topic, then oldest first.")
    tokens: int = required("The size of their text.")
    budget_tokens: int = required("What they should fit in.")
    warning: str | None = required("Set from 80% of the budget on.")
    known_at: DateTime = required("The recorded time at which it was read.")


@strawberry.type(description="A change to the ledger that someone asks for.")
class Proposal:
    id: strawberry.ID = required("Unique in the store.")
    text: str | None = required("The fact. Null if it asks to retire the one that it `replaces`.")
    topic: str = required(_TOPIC)
    reason: str | None = required("Why it should last.")
    status: ProposalStatus = required("What was decided.")
    proposed_by: str = required("The person or token that sent it.")
    host: str | None = required("The agent that it came through.")
    at: DateTime = required("When it was proposed.")
    reviewed_by: str | None = required("Who decided.")
    reviewed_at: DateTime | None = required("When.")
    note: str | None = required("The reviewer's remark.")
    fact_id: strawberry.ID | None = required("The ledger entry that its approval made.")
    view: strawberry.Private[View]
    target: strawberry.Private[str | None]

    @strawberry.field(description="The fact that it would replace or retire.")
    async def replaces(self, info: Info) -> Fact | None:
        row = await info.context.in_thread(history.find_fact, self.view, self.target) if self.target else None
        return as_fact(self.view, row) if row else None


@strawberry.type(description="Some proposals, oldest first.")
class ProposalPage(Paged[Proposal]): ...


@strawberry.input(description="A long-lived fact for the ledger. With `replaces` and no `text`, a retirement.")
class ProposalInput:
    reason: str = required("Why it should last, or why the old one should go.")
    text: str | None = described("The fact, so that it makes sense alone.")
    topic: str | None = described(f"{_TOPIC} Default: that of the entry it replaces, else {DEFAULT_TOPIC}.")
    replaces: strawberry.ID | None = described("The fact that ends when this is approved.")
    key: str | None = described("The caller's own id. Sending it again changes nothing.")
    at: DateTime | None = described("When it was proposed. Default: now.")
    host: str | None = described("The agent that it came through.")
    session: str | None = described("The session in which it came up.")
    source: str | None = described("The file that it was read from.")


def _as_entry(view: View, entry: Row) -> LedgerEntry:
    return LedgerEntry(
        approved_by=entry["by"],
        approved_at=entry["at"],
        fact=as_fact(view, entry["fact"]),
        **{name: entry[name] for name in ("id", "text", "reason", "topic", "recorded_at")},
    )


def _as_proposal(view: View, row: Row) -> Proposal:
    review = row["review"] or {}
    return Proposal(
        view=view,
        target=row.get("replaces"),
        status=ProposalStatus(row["status"]),
        proposed_by=row["by"],
        reviewed_by=review.get("by"),
        reviewed_at=review.get("at"),
        note=review.get("note"),
        fact_id=review.get("fact"),
        **picked(row, "id", "topic", "at", "text", "reason", "host"),
    )


@strawberry.type
class Query:
    @strawberry.field(description="The approved facts that hold.")
    async def ledger(self, info: Info, project: str, as_of: AsOf | None = None) -> Ledger:
        context = info.context
        view = await context.view(project, as_of)
        entries = await context.in_thread(queries.ledger_entries, view)
        tokens = sum(count_tokens(entry["text"]) for entry in entries)
        budget = load(context.runtime.home, Work).ledger_tokens
        return Ledger(
            entries=[_as_entry(view, entry) for entry in entries],
            tokens=tokens,
            budget_tokens=budget,
            warning=budget_warning(tokens, budget),
            known_at=DateTime(view.known_at),
        )

    @strawberry.field(description="Proposals of the given `statuses`; by default those that await review.")
    async def proposals(
        self,
        info: Info,
        project: str,
        statuses: list[ProposalStatus] | None = None,
        as_of: AsOf | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> ProposalPage:
        view, last = paging.resume(await info.context.view(project, as_of), first, after, [-OPEN, ""])
        wanted = statuses or [ProposalStatus.PENDING]
        rows = await info.context.in_thread(queries.list_proposals, view, wanted, last, first + 1)
        page = paging.page(
            view, rows, first, lambda row: [row["at"], row["id"]], lambda: queries.count_proposals(view, wanted)
        )
        return ProposalPage.of(page, _as_proposal)


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Ask for a change to the ledger. It takes effect when a person approves it.")
    async def propose(self, info: Info, project: str, proposal: ProposalInput, wait: Wait = True) -> Receipt:
        body = requests.proposal_body(**vars(proposal))
        new_id = requests.id_for_key("prop", info.context.project(project), proposal.key)
        return await info.context.submit_once(info.context.event("propose", project, body, new_id), wait)

    @strawberry.mutation(
        description="Approve or reject a proposal. It needs the review token. `text` and `topic` edit what is "
        "approved; `by` and `at` record a decision that someone else made, or made earlier."
    )
    async def review_proposal(
        self,
        info: Info,
        project: str,
        id: strawberry.ID,
        approve: bool,
        text: str | None = None,
        topic: str | None = None,
        note: str | None = None,
        by: str | None = None,
        at: DateTime | None = None,
        wait: Wait = True,
    ) -> Receipt:
        require_reviewer(info.context, "Reviewing")
        body = requests.review_body(id, approve, text, topic, note, by, at)
        return await info.context.submit([info.context.event("review", project, body)], wait, [id])
