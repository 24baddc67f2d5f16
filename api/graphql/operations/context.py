"""Text for a prompt."""

from typing import Annotated

import strawberry

from ....schema import limits
from ...context.ask import Ask
from ...context.compose import compose
from ..context import AsOf, Info, required

_ANY_AMOUNT = 2**31


@strawberry.type(description="Memories as text for a prompt, fenced as data, each with its date, source and id.")
class Context:
    text: str = required("Whole items, best first. Empty when nothing is relevant or nothing fits.")
    tokens: int = required("A count that errs on the high side; never above the budget.")
    ids: list[strawberry.ID] = required("The records that it shows.")
    degraded: bool = required("True when the answer came from the local fallback and may be incomplete.")


@strawberry.type
class Query:
    @strawberry.field(
        description="Text for a prompt. Without `query`, the brief for a new session. Empty when nothing is relevant."
    )
    async def context(
        self,
        info: Info,
        project: str,
        query: str | None = None,
        budget_tokens: int = 2000,
        as_of: AsOf | None = None,
        file: Annotated[
            str | None, strawberry.argument(description="In place of `query`: the facts about the file at this path.")
        ] = None,
        max_chars: Annotated[
            int | None, strawberry.argument(description="A second limit, in UTF-16 units, as hosts have.")
        ] = None,
    ) -> Context:
        context, as_of = info.context, as_of or AsOf()
        limits.check_count("budgetTokens", budget_tokens, _ANY_AMOUNT)
        limits.check_count("maxChars", max_chars or 0, _ANY_AMOUNT)
        ask = Ask(context.runtime, context.project(project), context.read_along(), as_of.valid_at, as_of.known_at)
        composed = await context.in_thread(compose, ask, query, file, budget_tokens, max_chars)
        return Context(**vars(composed))
