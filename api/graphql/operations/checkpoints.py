"""Checkpoints: where work stood, for whoever takes it up."""

import uuid

import strawberry

from ....graph.accept import redacted_name
from ....graph.queries import paging
from ....graph.work.checks import (
    checked_name,
    checked_names,
    checked_past,
    checked_text,
    given,
    optional_name,
    optional_text,
)
from ....graph.work.queries.goals import list_checkpoints
from ....schema.ids import derived_id
from ....schema.times import OPEN
from ....schema.work.loop import Cause
from ..context import AsOf, Info, Receipt, Wait, described, required
from ..records import PageInfo, page_info
from ..scalars import DateTime
from ..work.goal_types import Checkpoint, as_checkpoint
from ..work.once import submit_once


@strawberry.type(description="Some checkpoints, newest first.")
class CheckpointPage:
    nodes: list[Checkpoint] = required("This page.")
    page_info: PageInfo = required("How to go on.")


@strawberry.input(description="Where work stands.")
class CheckpointInput:
    summary: str = required("What was done and tried.")
    next: str | None = described("What to do next.")
    questions: list[str] | None = described("What is still open. They replace those of earlier checkpoints.")
    files: list[str] | None = described("The files that are being changed.")
    key: str | None = described("The caller's own id. Sending it again changes nothing.")
    at: DateTime | None = described("When it was written. Default: now.")
    session: str | None = described("The session's key.")
    host: str | None = described("The agent that it came through.")
    branch: str | None = described("The git branch.")
    source: str | None = described("The file that it was read from.")


@strawberry.type
class Query:
    @strawberry.field(description="Checkpoints; with `goal`, those of its iterations.")
    async def checkpoints(
        self,
        info: Info,
        project: str,
        goal: strawberry.ID | None = None,
        as_of: AsOf | None = None,
        first: int = 20,
        after: str | None = None,
    ) -> CheckpointPage:
        view, last = paging.resume(await info.context.view(project, as_of), first, after, [OPEN, ""])
        rows = await info.context.in_thread(list_checkpoints, view, last, first + 1, goal)
        page = paging.page(view, rows, first, lambda row: [row["at"], row["id"]])
        return CheckpointPage(nodes=[as_checkpoint(row) for row in page.rows], page_info=page_info(page))


@strawberry.type
class Mutation:
    @strawberry.mutation(description="Write a checkpoint.")
    async def checkpoint(self, info: Info, project: str, checkpoint: CheckpointInput, wait: Wait = True) -> Receipt:
        body = given(
            cause=Cause.REQUEST,
            summary=checked_text("summary", checkpoint.summary),
            next=optional_text("next step", checkpoint.next),
            at=checked_past(checkpoint.at),
            **{name: checked_names(name, getattr(checkpoint, name)) for name in ("questions", "files")},
            **{
                name: optional_name(name, getattr(checkpoint, name)) for name in ("session", "host", "branch", "source")
            },
        )
        key = redacted_name(checked_name("key", checkpoint.key)) if checkpoint.key else uuid.uuid4().hex
        new_id = derived_id("chk", info.context.project(project), key)
        return await submit_once(info.context, info.context.event("checkpoint", project, body, new_id), wait)
