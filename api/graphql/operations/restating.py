"""Whether a prompt is worth the agent's restating it as a fact."""

import asyncio
from contextlib import suppress

import strawberry

from ....extractors.redact import redact
from ....graph.context.restating import Wanted, restatement_wanted
from ....graph.outbox.append import now
from ....schema import limits
from ..context import Info, described, required
from ..scalars import DateTime

# A hook asks this together with `context`, whose answer must not be held up.
_PATIENCE_SECONDS = 0.6


@strawberry.input(description="What the user has just said to an agent.")
class PromptInput:
    text: str = required("Up to 10,000 characters.")
    session: str | None = described("Its session's key, so that a reply is read with what it answers.")
    at: DateTime | None = described("When it was said. Default: now.")


@strawberry.type(description="A prompt looks like a decision or a correction.")
class RestatementWanted:
    may_replace_id: strawberry.ID | None = required("A fact on the same subject, if one held before the prompt.")
    may_replace_text: str | None = required("That fact's sentence.")


@strawberry.type
class Query:
    @strawberry.field(
        description="Whether the agent should give what a prompt settles to `remember`, with `restates`. "
        "Null if not, without a prompt, and if the daemon is too busy to tell at once."
    )
    async def restatement_wanted(
        self, info: Info, project: str, prompt: PromptInput | None = None
    ) -> RestatementWanted | None:
        backend, stored, wanted = info.context.backend, info.context.project(project), None
        if prompt is None:
            return None
        limits.check_at_most("The length of the prompt", len(prompt.text), 10_000)

        def judge() -> Wanted | None:
            at = now() if prompt.at is None else prompt.at
            return restatement_wanted(backend, stored, redact(prompt.text), prompt.session, at)

        with suppress(TimeoutError):
            wanted = await asyncio.wait_for(info.context.in_thread(judge), _PATIENCE_SECONDS)
        if wanted is None:
            return None
        fact = wanted.may_replace
        return RestatementWanted(
            may_replace_id=strawberry.ID(fact["id"]) if fact else None, may_replace_text=fact["text"] if fact else None
        )
