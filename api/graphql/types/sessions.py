"""A session, and the summary that is drawn from it when asked for."""

from collections.abc import Sequence

import strawberry

from ....extractors.summaries.session import Line
from ....graph.checks import picked
from ....graph.queries import history, observations
from ....graph.queries.exchanges import session_exchanges
from ....graph.queries.view import View, shown_project
from ....graph.store.database import Row
from ....graph.upkeep.episodes import Episode, episodes, full_text
from ....schema.ids import prefix_of
from ..context import Info, required
from ..scalars import DateTime
from .parts import Record, linked
from .records import Exchange, as_exchange, as_fact, as_observation


@strawberry.type(description="One of a session's own sentences, or a commit's subject, or a command that failed.")
class SummaryLine:
    view: strawberry.Private[View]
    text: str = required("Shortened if it is long.")
    at: DateTime = required("When it was said.")
    source_id: strawberry.ID = required("The observation that it quotes or, for a decision, the fact.")
    outdated: bool = required("True for a decision that no longer holds.")

    @strawberry.field(description="The record with `sourceId`.")
    async def source(self, info: Info) -> Record | None:
        if prefix_of(self.source_id) == "fact":
            fact = await info.context.in_thread(history.find_fact, self.view, self.source_id)
            return as_fact(self.view, fact) if fact else None
        row = await info.context.load(observations.observations_by_id, self.view, str(self.source_id))
        return as_observation(self.view, row) if row else None


@strawberry.type(description="What happened in a session, up to `asOf`. Each list is in order of time.")
class SessionSummary:
    asked: list[SummaryLine] = required("The user's requests.")
    decided: list[SummaryLine] = required("The decisions, rules, preferences and lessons first stated in it.")
    changed: list[SummaryLine] = required("Commits, and what the agent reported as done.")
    failed: list[SummaryLine] = required("Commands that failed, and causes that were named.")
    left: list[SummaryLine] = required("What was open at the end.")
    files: list[str] = required("The files that it changed, the most often changed first.")
    topics: list[str] = required("Its commonest telling words.")


@strawberry.type(description="One conversation with an agent.")
class Session(Record):
    key: str = required("The name that its observations give as `session`.")
    host: str | None = required("The agent.")
    started_at: DateTime = required("The time of its first observation.")
    last_at: DateTime = required("The time of its last observation.")

    @strawberry.field(description="How many observations it has.")
    async def observation_count(self, info: Info) -> int:
        details = await info.context.load(observations.session_details, self.view, self.id)
        return details["count"] if details else 0

    @strawberry.field(description="The start of its first prompt.")
    async def opening(self, info: Info) -> str | None:
        details = await info.context.load(observations.session_details, self.view, self.id)
        return details["opening"] if details else None

    @strawberry.field(description="Its exchanges, in order.")
    async def exchanges(self, info: Info, first: int = 100) -> list[Exchange]:
        return await linked(info, self, as_exchange, session_exchanges, first)

    @strawberry.field(
        description="What was asked, decided and changed, what failed and what is left. Null if it has only notes."
    )
    async def summary(self, info: Info) -> SessionSummary | None:
        if not (episode := await self._episode(info)):
            return None
        digest, names = episode.digest, ("asked", "decided", "changed", "failed", "left")
        parts = {name: _as_lines(self.view, getattr(digest, name)) for name in names}
        return SessionSummary(**parts, files=list(digest.files), topics=list(digest.topics))

    @strawberry.field(description="At most 100 tokens.")
    async def abstract(self, info: Info) -> str:
        return episode.abstract if (episode := await self._episode(info)) else ""

    @strawberry.field(description="Its summary as text, in at most 2,000 tokens.")
    async def overview(self, info: Info) -> str:
        return episode.overview if (episode := await self._episode(info)) else ""

    @strawberry.field(description="All its observations, in order.")
    async def full_text(self, info: Info) -> str:
        return await info.context.in_thread(full_text, self.view, self.id)

    async def _episode(self, info: Info) -> Episode | None:
        return await info.context.load(episodes, self.view, (self.row["project"], self.key))


def as_session(view: View, row: Row) -> Session:
    fields = picked(row, "id", "key", "host", "started_at", "last_at")
    return Session(view=view, row=row, project=shown_project(row["project"]), **fields)


def _as_lines(view: View, lines: Sequence[Line]) -> list[SummaryLine]:
    return [
        SummaryLine(
            view=view,
            text=line.text,
            at=DateTime(line.at),
            source_id=strawberry.ID(line.source),
            outdated=line.outdated,
        )
        for line in sorted(lines, key=lambda line: line.at)
    ]
