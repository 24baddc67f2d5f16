"""What stays and what goes: pins, feedback, retention, and the log of who changed or removed what."""

import contextlib

import strawberry

from ....graph.queries.view import USER_PROJECT, shown_project
from ....graph.upkeep.audit import audit_log
from ....graph.upkeep.lives import pinned_records
from ....graph.upkeep.retention import Expired, expired, rules_for
from ....graph.upkeep.signals import project_of
from ....schema.errors import BadInput, EverwhenError
from ..context import AsOf, Context, Info, Receipt, Wait, WriteState, described, required
from ..scalars import DateTime
from ..types.parts import NamedCount, Paged, Record, named_counts
from ..types.records import as_fact, as_observation

_EXAMPLES = 20


async def _signal(
    info: Info, kind: str, project: str, record_id: str, wait: bool, score: float | None = None
) -> Receipt:
    context = info.context
    if context.backend.graph.up and context.read_along() and project != USER_PROJECT:
        # Recall mixes in what is read along, such as `@user`, and its caller knows only the id.
        with contextlib.suppress(EverwhenError):
            view = await context.view(project)
            if (owner := await context.in_thread(project_of, view, record_id)) in view.projects[1:]:
                project = shown_project(owner)
    return await context.submit([context.event(kind, project, {"id": record_id, "score": score})], wait, [record_id])


@strawberry.input(description="Rules for one run, in place of the `[retention]` settings. 0 turns a rule off.")
class RetentionRules:
    ttl_days: float | None = described("Erase observations that are older than this.")
    tool_output_days: float | None = described("Erase tool calls that are older than this.")
    max_megabytes: float | None = described("Erase the oldest, tool output first, while there is more text than this.")


@strawberry.type(description="What retention erased or would erase.")
class RetentionReport:
    enabled: bool = required("False if no rule is set for the project.")
    state: WriteState | None = required("Null if nothing was written.")
    observations: int = required("How many go.")
    by_rule: list[NamedCount] = required("How many go under each rule.")
    spared: int = required("How many stay in spite of a rule: evidence for current facts, pins, imported documents.")
    megabytes: float = required("The text that goes, in millions of characters.")
    megabytes_left: float = required("The text that stays.")
    example_ids: list[strawberry.ID] = required("The first few that go.")


@strawberry.type(description="One change to what was stored. It holds no text of any record.")
class AuditEntry:
    id: strawberry.ID = required("The event's id or, for `replace_fact`, the new fact's.")
    action: str = required("Such as forget, retention, end_fact, retract_fact, replace_fact, pin or consolidate.")
    targets: list[strawberry.ID] = required("The ids of the records that it named.")
    recorded_by: str | None = required("The person, or the token.")
    machine: str | None = required("The machine that accepted it.")
    automatic: bool = required("True if the daemon did it when idle.")
    recorded_at: DateTime = required("When it was applied.")


@strawberry.type(description="Some of the audit log, newest first.")
class AuditPage(Paged[AuditEntry]): ...


async def _find(context: Context, project: str, given: RetentionRules | None) -> tuple[Expired, RetentionReport]:
    rules = rules_for(context.backend.home, project, vars(given or RetentionRules()))
    found = await context.in_thread(expired, await context.view(project), rules)
    return found, RetentionReport(
        enabled=rules.enabled,
        state=None,
        observations=len(found.ids),
        by_rule=named_counts(found.by_rule.items()),
        spared=found.spared,
        megabytes=found.chars / 1e6,
        megabytes_left=found.chars_left / 1e6,
        example_ids=[strawberry.ID(each) for each in found.ids[:_EXAMPLES]],
    )


@strawberry.type
class Query:
    @strawberry.field(description="The pinned facts that hold and the pinned observations, the last pinned first.")
    async def pinned(self, info: Info, project: str, as_of: AsOf | None = None) -> list[Record]:
        view = await info.context.view(project, as_of)
        rows = await info.context.in_thread(pinned_records, view)
        return [(as_fact if "version_id" in row else as_observation)(view, row) for row in rows]

    @strawberry.field(description="What `applyRetention` would erase now.")
    async def retention_preview(self, info: Info, project: str, rules: RetentionRules | None = None) -> RetentionReport:
        return (await _find(info.context, project, rules))[1]

    @strawberry.field(name="auditLog", description="Who changed or removed what. `id` keeps the entries that name it.")
    async def read_audit_log(
        self,
        info: Info,
        project: str,
        since: DateTime | None = None,
        actions: list[str] | None = None,
        id: strawberry.ID | None = None,
        first: int = 100,
        after: str | None = None,
    ) -> AuditPage:
        view = await info.context.view(project)
        found = await info.context.in_thread(audit_log, view, since, actions, id, first, after)
        return AuditPage.of(found, lambda view, row: AuditEntry(**row))


@strawberry.type
class Mutation:
    @strawberry.mutation(
        description="Say how useful an observation or fact was, from 0 (misleading) to 1. At 0.5 its weight stays."
    )
    async def feedback(self, info: Info, project: str, id: strawberry.ID, score: float, wait: Wait = True) -> Receipt:
        if not 0 <= score <= 1:
            raise BadInput(f"The score is {score}; it must be from 0 (misleading) to 1 (just what was needed).")
        return await _signal(info, "feedback", project, id, wait, score)

    @strawberry.mutation(description="Keep an observation or fact from decaying, and put it first in the brief.")
    async def pin(self, info: Info, project: str, id: strawberry.ID, wait: Wait = True) -> Receipt:
        return await _signal(info, "pin", project, id, wait)

    @strawberry.mutation(description="Take a pin away.")
    async def unpin(self, info: Info, project: str, id: strawberry.ID, wait: Wait = True) -> Receipt:
        return await _signal(info, "unpin", project, id, wait)

    @strawberry.mutation(description="Erase what the rules name, for good and from history too, as `forget` does.")
    async def apply_retention(
        self, info: Info, project: str, rules: RetentionRules | None = None, wait: Wait = True
    ) -> RetentionReport:
        context = info.context
        found, report = await _find(context, project, rules)
        if events := [context.event("retention", project, body, bulk=True) for body in found.bodies()]:
            report.state = (await context.submit(events, wait)).state
        return report
