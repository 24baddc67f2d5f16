"""Session summaries, and the timeline and file history that are made of them."""

from collections.abc import Sequence

import strawberry

from ....extractors.summaries.layers import document_abstract, document_overview
from ....extractors.summaries.session import Line
from ....graph.queries import history, observations
from ....graph.queries.view import View
from ....graph.upkeep import timeline
from ....graph.upkeep.episodes import Episode, episodes, full_text
from ....schema.ids import prefix_of
from ....schema.limits import check_count
from ..context import AsOf, Info, required
from ..extend import field_of
from ..records import Observation, PageInfo, Record, as_fact, as_observation, page_info
from ..scalars import DateTime
from .browse import Session

_MOST_ENTRIES = 200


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


@strawberry.type(description="A session, or several related ones that consolidation folded.")
class TimelineEntry:
    id: strawberry.ID = required("The session's id, or the fold's.")
    text: str = required("The session's abstract, or the fold's summary.")
    sessions: list[str] = required("The keys of the sessions that it stands for.")
    started_at: DateTime = required("The time of the first observation.")
    last_at: DateTime = required("The time of the last one.")


@strawberry.type(description="Some entries of the timeline, newest first.")
class TimelinePage:
    nodes: list[TimelineEntry] = required("This page. Folds can make it shorter than was asked for.")
    page_info: PageInfo = required("How to go on.")


@strawberry.type(description="One session's dealings with a file or, outside sessions, one commit's or document's.")
class FileVisit:
    session: str | None = required("The session's key.")
    at: DateTime = required("When it last touched or named the file.")
    changes: int = required("How often it changed the file; 0 if it only read or named it.")
    text: str = required("The commit that followed, or else the request that led to it.")
    observation_ids: list[strawberry.ID] = required("What touched or named the file, in order.")


async def _episode(root: Session, info: Info) -> Episode | None:
    return await info.context.load(episodes, root.view, (root.row["project"], root.key))


@field_of(Session, "What was asked, decided and changed, what failed and what is left. Null if it has only notes.")
async def summary(root: Session, info: Info) -> SessionSummary | None:
    def lines(found: Sequence[Line]) -> list[SummaryLine]:
        return [
            SummaryLine(
                view=root.view,
                text=line.text,
                at=DateTime(line.at),
                source_id=strawberry.ID(line.source),
                outdated=line.outdated,
            )
            for line in sorted(found, key=lambda each: each.at)
        ]

    if not (episode := await _episode(root, info)):
        return None
    digest = episode.digest
    parts = {name: lines(getattr(digest, name)) for name in ("asked", "decided", "changed", "failed", "left")}
    return SessionSummary(**parts, files=list(digest.files), topics=list(digest.topics))


@field_of(Session, "At most 100 tokens.", name="abstract")
async def abstract_of_session(root: Session, info: Info) -> str:
    return episode.abstract if (episode := await _episode(root, info)) else ""


@field_of(Session, "Its summary as text, in at most 2,000 tokens.", name="overview")
async def overview_of_session(root: Session, info: Info) -> str:
    return episode.overview if (episode := await _episode(root, info)) else ""


@field_of(Session, "All its observations, in order.", name="fullText")
async def full_text_of_session(root: Session, info: Info) -> str:
    return await info.context.in_thread(full_text, root.view, root.id)


@field_of(Observation, "Its most telling sentences, in at most 100 tokens.", name="abstract")
async def abstract_of_observation(root: Observation, info: Info) -> str:
    return await info.context.in_thread(document_abstract, root.text)


@field_of(Observation, "Its headings and each section's best sentences, in at most 2,000 tokens.", name="overview")
async def overview_of_observation(root: Observation, info: Info) -> str:
    return await info.context.in_thread(document_overview, root.text)


def _file_history(view: View, path: str, first: int, changes_only: bool) -> list[FileVisit]:
    found = [visit for visit in timeline.visits(view, path) if visit.changes or not changes_only]
    return [
        FileVisit(
            session=visit.session,
            at=DateTime(visit.turns[-1].at),
            changes=visit.changes,
            text=timeline.account_of(view, visit),
            observation_ids=[strawberry.ID(turn.id) for turn in visit.turns],
        )
        for visit in found[:first]
    ]


@strawberry.type
class Query:
    @strawberry.field(name="timeline", description="A project's sessions as abstracts. `folded: false` shows each one.")
    async def session_timeline(
        self,
        info: Info,
        project: str,
        folded: bool = True,
        as_of: AsOf | None = None,
        first: int = 20,
        after: str | None = None,
    ) -> TimelinePage:
        check_count("first", first, _MOST_ENTRIES)
        view = await info.context.view(project, as_of)
        found = await info.context.in_thread(timeline.timeline, view, first, after, folded)
        names = ("id", "text", "sessions", "started_at", "last_at")
        nodes = [TimelineEntry(**{name: row[name] for name in names}) for row in found.rows]
        return TimelinePage(nodes=nodes, page_info=page_info(found))

    @strawberry.field(description="Who touched a file and why, newest first. `path` may be only the end of the file's.")
    async def file_history(
        self,
        info: Info,
        project: str,
        path: str,
        changes_only: bool = False,
        as_of: AsOf | None = None,
        first: int = 20,
    ) -> list[FileVisit]:
        check_count("first", first, _MOST_ENTRIES)
        view = await info.context.view(project, as_of)
        return await info.context.in_thread(_file_history, view, path, first, changes_only)
