"""Errors remember their fixes."""

import strawberry

from ....extractors.loops.fixes import advice_for
from ....extractors.loops.signatures import error_lines, signature
from ....extractors.redact import redact
from ....graph.work.queries.fixes import list_fixes
from ....schema import limits
from ....schema.times import format_instant
from ..context import AsOf, Info, required
from ..records import Observation, as_observation
from ..scalars import DateTime


@strawberry.type(description="An error that went away, and what changed before its command passed.")
class Fix:
    id: strawberry.ID = required("Unique in the store.")
    error: list[str] = required("The lines by which the error is recognised.")
    advice: str = required("What changed, in a sentence or two, with its date.")
    failure: Observation = required("The command that failed.")
    changes: list[Observation] = required("The edits and commands after which the error was gone.")
    at: DateTime = required("When the command passed.")


@strawberry.type
class Query:
    @strawberry.field(
        description="Earlier fixes of the error in this output, closest first; without `error`, the newest. "
        "Folders, line numbers and times in it do not matter."
    )
    async def fixes(
        self, info: Info, project: str, error: str | None = None, as_of: AsOf | None = None, first: int = 10
    ) -> list[Fix]:
        limits.check_count("first", first)
        limits.check_at_most("The length of the error", len(error or ""), limits.OBSERVATION_BYTES)
        context = info.context
        view = await context.view(project, as_of)
        rows = await context.in_thread(
            lambda: list_fixes(view, None if error is None else signature(redact(error)), first)
        )
        return [
            Fix(
                id=row["id"],
                at=row["at"],
                error=error_lines(row["failure"]["text"]),
                advice=advice_for(format_instant(row["at"], context.runtime.zone)[:10], row),
                failure=as_observation(view, row["failure"]),
                changes=[as_observation(view, change) for change in row["changes"]],
            )
            for row in rows
        ]
