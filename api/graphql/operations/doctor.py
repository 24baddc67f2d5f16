"""Checking that everything works, and finding out what became of a text."""

import strawberry

from ....schema.errors import BadInput
from ..context import Info, required
from ..doctor import store_checks, trace
from ..doctor.check import Check
from .sync import require_owner


@strawberry.type(name="Check", description="One thing that was looked at.")
class CheckResult:
    name: str = required("Such as graph, indexes or parked; in a trace, the stage.")
    status: str = required("ok, warning or failed.")
    detail: str = required("What was found.")
    fix: str | None = required("The command that mends it.")


def _results(checks: list[Check]) -> list[CheckResult]:
    return [CheckResult(**vars(check)) for check in checks]


@strawberry.type
class Query:
    @strawberry.field(description="Follows a text through queue, index, project and budget, up to where it stopped.")
    async def trace(self, info: Info, project: str, text: str) -> list[CheckResult]:
        context = info.context
        require_owner(context, "Tracing")
        if not text.strip():
            raise BadInput("The text to trace is empty.")
        stored, also = context.project(project), context.read_along()
        return _results(await context.in_thread(trace.follow, context.runtime, stored, also, text))


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Checks the store, with a real write and read that are erased again. `fix` mends the indexes."
    )
    async def check_store(self, info: Info, fix: bool = False) -> list[CheckResult]:
        require_owner(info.context, "Checking the store")
        return _results(await info.context.in_thread(store_checks.run, info.context.runtime, fix))
