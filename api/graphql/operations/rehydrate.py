"""Picking up where the last session stopped."""

import strawberry

from ....extractors.tokens import count_tokens
from ....graph.context import rehydrate, work_lines
from ....graph.context.ask import Ask
from ....graph.context.items import Item, text_of
from ....schema import limits
from ..context import AsOf, Info, required
from ..scalars import DateTime

_ANY_AMOUNT = 2**31
_HEADINGS = {
    "ledger": work_lines.LEDGER,
    "goals": work_lines.GOALS,
    "steps": work_lines.STEPS,
    "checkpoints": work_lines.CHECKPOINTS,
    "claimed": work_lines.CLAIMED,
    "ready": work_lines.READY,
    "questions": work_lines.QUESTIONS,
    "left": work_lines.LEFT,
    "changes": work_lines.CHANGES,
    "commits": rehydrate.COMMITS,
}


@strawberry.input(description="A commit of the caller's working copy. The daemon does not read repositories.")
class CommitInput:
    id: str = required("Its hash.")
    subject: str = required("The first line of its message.")
    at: DateTime = required("When it was committed.")


@strawberry.type(description="One line of a rehydration.")
class RehydrationItem:
    id: strawberry.ID | None = required("The record that it is about, if there is one.")
    text: str = required("What it says.")
    notes: list[str] = required("Its date, status, priority and the like.")


@strawberry.type(description="Where work stands. The lists hold exactly what `text` shows, so both keep to the budget.")
class Rehydration:
    text: str = required("All of it for a prompt, fenced as data.")
    tokens: int = required("A count that errs on the high side; never above the budget.")
    next: RehydrationItem = required("The one suggested next step.")
    ledger: list[RehydrationItem] = required("The approved facts.")
    goals: list[RehydrationItem] = required("The unfinished goals.")
    steps: list[RehydrationItem] = required("The steps of the goal in hand, newest first.")
    checkpoints: list[RehydrationItem] = required("The last checkpoints.")
    claimed: list[RehydrationItem] = required("The tasks in progress.")
    ready: list[RehydrationItem] = required("The first ready tasks.")
    questions: list[RehydrationItem] = required("Those of the last checkpoint on request, and tasks of type question.")
    left: list[RehydrationItem] = required("What the last session's last turn left open.")
    changes: list[RehydrationItem] = required("What was learned, ended or corrected after `since`.")
    commits: list[RehydrationItem] = required("Those of the given commits that were made after `since`.")
    since: DateTime = required("The last checkpoint's time; without one, a week ago.")
    left_out: int = required("How many lines did not fit.")
    pending: int = required("Accepted writes that are not yet applied.")
    parked: int = required("Accepted writes that the graph refused.")
    degraded: bool = required("True when the answer came from the local fallback and may be incomplete.")


@strawberry.type
class Query:
    @strawberry.field(description="What is settled, what was tried, and what to do next. It answers in an outage too.")
    async def rehydrate(
        self,
        info: Info,
        project: str,
        budget_tokens: int = 3000,
        commits: list[CommitInput] | None = None,
        as_of: AsOf | None = None,
    ) -> Rehydration:
        context, as_of = info.context, as_of or AsOf()
        limits.check_count("budgetTokens", budget_tokens, _ANY_AMOUNT)
        limits.check_at_most("The number of commits", len(commits or ()), limits.ITEMS_PER_LIST)
        ask = Ask(context.backend, context.project(project), context.read_along(), as_of.valid_at, as_of.known_at)
        given = [rehydrate.Commit(each.id, each.subject, each.at) for each in commits or ()]
        status = await context.in_thread(context.runtime.status)
        found = await context.in_thread(rehydrate.rehydrate, ask, given, budget_tokens, status.pending, status.parked)
        text = text_of(found.items)
        return Rehydration(
            text=text,
            tokens=count_tokens(text),
            next=_shown(Item("", found.suggestion.text, id=found.suggestion.id)),
            since=DateTime(found.since),
            left_out=found.left_out,
            pending=status.pending,
            parked=status.parked,
            degraded=found.degraded,
            **{
                name: [_shown(item) for item in found.items if item.heading.startswith(heading)]
                for name, heading in _HEADINGS.items()
            },
        )


def _shown(item: Item) -> RehydrationItem:
    notes = [note for note in item.notes if note]
    return RehydrationItem(id=None if item.id is None else strawberry.ID(item.id), text=item.text, notes=notes)
