"""Text for a prompt."""

from typing import Annotated

import strawberry

from ....graph.context.ask import Ask
from ....graph.context.compose import Composed, compose
from ....graph.queries import material
from ....graph.settings import load
from ....schema import limits
from ....schema.settings.context import Context as ContextSettings
from ..context import AsOf, Info, described, required
from ..scalars import DateTime

_ANY_AMOUNT = 2**31


@strawberry.input(description="The agent that will read it, so that it is not told what it has in view.")
class Reader:
    session: str | None = described("Its session's key. That session's own turns are left out.")
    since: DateTime | None = described("When that session was last compacted. Earlier turns are not left out.")
    host: str | None = described("Such as claude-code. The instruction files that it loads by itself are left out.")
    told: list[str] | None = described("The `marks` of earlier answers, which are not repeated.")
    under_way: bool = described("Whether it has had a prompt before, so that this one must open a new subject.", False)


@strawberry.type(description="Memories as text for a prompt, fenced as data, each with its date, source and id.")
class Context:
    text: str = required("Facts, then excerpts, the latest first. Empty when nothing is relevant or nothing fits.")
    tokens: int = required("A count that errs on the high side; never above the budget.")
    ids: list[strawberry.ID] = required("The records that it shows.")
    degraded: bool = required("True when the answer came from the local fallback and may be incomplete.")
    marks: list[str] = required("What it shows, for `Reader.told`.")
    reasons: list[str] = required("Why just this was chosen, in sentences for people.")


def as_context(composed: Composed) -> Context:
    return Context(**vars(composed), tokens=composed.tokens)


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
            str | None, strawberry.argument(description="In place of `query`: what is tied to the file at this path.")
        ] = None,
        max_chars: Annotated[
            int | None, strawberry.argument(description="A second limit, in UTF-16 units, as hosts have.")
        ] = None,
        symbols: Annotated[list[str] | None, strawberry.argument(description="Names that `file` defines.")] = None,
        reader: Reader | None = None,
    ) -> Context:
        context, as_of, reader = info.context, as_of or AsOf(), reader or Reader()
        limits.check_count("budgetTokens", budget_tokens, _ANY_AMOUNT)
        limits.check_count("maxChars", max_chars or 0, _ANY_AMOUNT)
        limits.check_count("The number of symbols", len(symbols or ()))
        ask = Ask(context.backend, context.project(project), context.read_along(), as_of.valid_at, as_of.known_at)
        who = material.Reader(reader.session, reader.host, reader.since or 0, reader.told or (), reader.under_way)
        return as_context(
            await context.in_thread(compose, ask, query, file, budget_tokens, max_chars, who, symbols or ())
        )

    @strawberry.field(description="The brief for a new session, within the budget that the settings give it.")
    async def brief(self, info: Info, project: str, as_of: AsOf | None = None) -> Context:
        context, as_of = info.context, as_of or AsOf()
        ask = Ask(context.backend, context.project(project), context.read_along(), as_of.valid_at, as_of.known_at)
        budget_tokens = load(context.runtime.home, ContextSettings).brief_tokens
        return as_context(await context.in_thread(compose, ask, None, None, budget_tokens))
