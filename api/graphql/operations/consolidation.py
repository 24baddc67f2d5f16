"""Consolidating a project, and taking that back."""

import strawberry

from ....graph.checks import picked
from ....graph.upkeep.consolidation.duplicates import Duplicates
from ....graph.upkeep.consolidation.plan import Plan, past_runs, plan_consolidation
from ....schema.errors import NotFound
from ....schema.limits import ROWS_PER_PAGE, check_count
from ..context import Context, Info, Receipt, Wait, WriteState, required
from ..scalars import DateTime

_EXAMPLES = 10
_COUNTS = ("observations", "facts", "summaries", "procedures")


@strawberry.interface(description="How much a consolidation does.")
class ConsolidationCounts:
    observations: int = required("Observations that now share an earlier one's place in recall.")
    facts: int = required("Facts that became further evidence for an earlier one.")
    summaries: int = required("Summaries made, such as folds of related old sessions.")
    procedures: int = required("Procedural facts made from commands that recur.")


@strawberry.type(description="A consolidation that changed something.")
class Consolidation(ConsolidationCounts):
    id: strawberry.ID = required("What `undoConsolidation` takes.")
    automatic: bool = required("True if the daemon ran it when idle.")
    recorded_at: DateTime = required("When it ran.")
    undone_at: DateTime | None = required("When it was taken back.")


@strawberry.type(description="Records that say the same.")
class DuplicateGroup:
    original_id: strawberry.ID = required("The one that was recorded first.")
    copies: int = required("How many are merged into it.")
    text: str = required("The start of what they say.")


@strawberry.type(description="What a consolidation did or, in a dry run, would do.")
class ConsolidationReport(ConsolidationCounts):
    id: strawberry.ID | None = required("What `undoConsolidation` takes. Null for a dry run, or if nothing changed.")
    state: WriteState | None = required("Null if nothing was written.")
    duplicates: list[DuplicateGroup] = required("The largest groups of facts, and of observations.")
    summary_texts: list[str] = required("The first few summaries.")
    procedure_texts: list[str] = required("The procedures.")


def _largest(groups: list[Duplicates]) -> list[DuplicateGroup]:
    return [
        DuplicateGroup(original_id=strawberry.ID(each.original), copies=len(each.copies), text=each.text)
        for each in sorted(groups, key=lambda each: -len(each.copies))[:_EXAMPLES]
    ]


def _report(plan: Plan) -> ConsolidationReport:
    return ConsolidationReport(
        id=None,
        state=None,
        observations=sum(len(each.copies) for each in plan.observations),
        facts=sum(len(each.copies) for each in plan.facts),
        summaries=len(plan.summaries),
        procedures=len(plan.procedures),
        duplicates=_largest(list(plan.facts)) + _largest(list(plan.observations)),
        summary_texts=[row["summary"]["text"] for row in plan.summaries[:_EXAMPLES]],
        procedure_texts=[row["text"] for row in plan.procedures],
    )


async def _plan(context: Context, project: str) -> Plan:
    return await context.in_thread(plan_consolidation, context.backend.home, await context.view(project), redo=True)


@strawberry.type
class Query:
    @strawberry.field(description="What `consolidate` would do now.")
    async def consolidation_preview(self, info: Info, project: str) -> ConsolidationReport:
        return _report(await _plan(info.context, project))

    @strawberry.field(description="The consolidations that changed something, newest first.")
    async def consolidations(self, info: Info, project: str, first: int = 20) -> list[Consolidation]:
        check_count("first", first)
        rows = await info.context.in_thread(past_runs, await info.context.view(project), first)
        return [Consolidation(**picked(row, "id", "automatic", "recorded_at", "undone_at", *_COUNTS)) for row in rows]


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Merge true duplicates, fold related old sessions, and keep recurring commands as procedures. "
        "Nothing is erased, and a second run changes nothing. Planning needs the graph."
    )
    async def consolidate(self, info: Info, project: str, wait: Wait = True) -> ConsolidationReport:
        context = info.context
        plan = await _plan(context, project)
        report = _report(plan)
        events = await context.in_thread(
            lambda: [context.event("consolidate", project, body, bulk=True) for body in plan.bodies()]
        )
        if events:
            report.id, report.state = strawberry.ID(plan.run), (await context.submit(events, wait)).state
        if report.state == WriteState.APPLIED:
            # The graph passes over whatever changed while the plan was being made.
            runs = await context.in_thread(past_runs, await context.view(project), ROWS_PER_PAGE)
            done = next((row for row in runs if row["id"] == plan.run), {})
            for name in ("id", *_COUNTS):
                setattr(report, name, done.get(name, None if name == "id" else 0))
        return report

    @strawberry.mutation(description="Take back a consolidation, by default the last. No idle run repeats it.")
    async def undo_consolidation(
        self, info: Info, project: str, id: strawberry.ID | None = None, wait: Wait = True
    ) -> Receipt:
        context = info.context
        if id is None:
            runs = await context.in_thread(past_runs, await context.view(project), ROWS_PER_PAGE)
            id = next((row["id"] for row in runs if row["undone_at"] is None), None)
            if id is None:
                raise NotFound(f"The project {project!r} has no consolidation to undo.")
        return await context.submit([context.event("undo_consolidation", project, {"id": id})], wait, [id])
