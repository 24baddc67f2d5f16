"""Erasing, and seeing first what would go."""

import strawberry

from ....graph.apply.forgetting.doomed import find_doomed
from ....graph.queries.observations import project_counts, project_names
from ....graph.records.facts.plan import fact_identity
from ....schema import limits
from ....schema.errors import NotFound
from ..context import Info, Receipt, Wait, required

_EXAMPLES = 10


@strawberry.type(description="What forgetting would erase.")
class ForgetPreview:
    observations: int = required("Observations that would go.")
    facts: int = required("Facts that would lose some or all of their statements.")
    sentences: int = required("Sentences that would be cut from observations that stay.")
    sessions: int = required("Sessions that would go.")
    examples: list[str] = required("The text of a few of the facts.")


@strawberry.type
class Query:
    @strawberry.field(description="What `forget` would erase; without `ids`, what `forgetProject` would.")
    async def forget_preview(self, info: Info, project: str, ids: list[strawberry.ID] | None = None) -> ForgetPreview:
        context = info.context
        view = await context.view(project)
        if ids is None:
            if view.project not in await context.in_thread(project_names, view.graph):
                raise NotFound(f"The project {project!r} was not found. `everwhen projects` lists them.")
            counts = (await context.in_thread(project_counts, view, [view.project]))[view.project]
            return ForgetPreview(
                sentences=0, examples=[], **{name: counts[name] for name in ("observations", "facts", "sessions")}
            )
        limits.check_at_most("The number of ids", len(ids), limits.INPUTS_PER_MUTATION)
        doomed = await context.in_thread(find_doomed, view.read, ids)
        for unknown in doomed.unknown:
            raise NotFound(f"The record {unknown!r} was not found in project {project!r}.")
        texts = {(each["slot"], fact_identity(each)): each["text"] for each in doomed.assertions.values()}
        return ForgetPreview(
            observations=len(doomed.observations),
            facts=len(texts),
            sentences=sum(len(set(spans)) for spans in doomed.cuts.values()),
            sessions=len(doomed.session_keys),
            examples=list(texts.values())[:_EXAMPLES],
        )


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Erase records of any kind, from history too, with what was derived from them.")
    async def forget(self, info: Info, project: str, ids: list[strawberry.ID], wait: Wait = True) -> Receipt:
        limits.check_at_most("The number of ids", len(ids), limits.INPUTS_PER_MUTATION)
        return await info.context.submit([info.context.event("forget", project, {"ids": ids})], wait, ids)

    @strawberry.mutation(description="Erase everything in a project.")
    async def forget_project(self, info: Info, project: str, wait: Wait = True) -> Receipt:
        return await info.context.submit([info.context.event("forget_project", project, {})], wait)
