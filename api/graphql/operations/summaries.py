"""What is drawn from many sessions: the timeline, a file's history, the profile and its patterns."""

import strawberry

from ....extractors.summaries import patterns
from ....graph.queries.paging import page_of_all
from ....graph.queries.view import View
from ....graph.upkeep import habits, timeline
from ....schema.limits import check_count
from ..context import AsOf, Info, required
from ..scalars import DateTime, unless_open
from ..types.parts import NamedCount, Paged, named_counts, page_info
from ..types.records import Fact, as_fact

_MOST_ENTRIES = 200


@strawberry.type(description="A session, or several related ones that consolidation folded.")
class TimelineEntry:
    id: strawberry.ID = required("The session's id, or the fold's.")
    text: str = required("The session's abstract, or the fold's summary.")
    sessions: list[str] = required("The keys of the sessions that it stands for.")
    started_at: DateTime = required("The time of the first observation.")
    last_at: DateTime = required("The time of the last one.")


@strawberry.type(description="Some entries of the timeline, newest first. Folds can make a page shorter.")
class TimelinePage(Paged[TimelineEntry]): ...


@strawberry.type(description="One session's dealings with a file or, outside sessions, one commit's or document's.")
class FileVisit:
    session: str | None = required("The session's key.")
    at: DateTime = required("When it last touched or named the file.")
    changes: int = required("How often it changed the file; 0 if it only read or named it.")
    text: str = required("The commit that followed, or else the request that led to it.")
    observation_ids: list[strawberry.ID] = required("What touched or named the file, in order.")


@strawberry.type(description="Some visits to a file, newest first.")
class FileVisitPage(Paged[FileVisit]): ...


def _file_history(view: View, path: str, changes_only: bool, first: int, after: str | None) -> FileVisitPage:
    def visits(view: View) -> list[timeline.Visit]:
        return [visit for visit in timeline.visits(view, path) if visit.changes or not changes_only]

    return FileVisitPage.of(page_of_all(view, first, after, visits), _as_visit)


def _as_visit(view: View, visit: timeline.Visit) -> FileVisit:
    return FileVisit(
        session=visit.session,
        at=DateTime(visit.turns[-1].at),
        changes=visit.changes,
        text=timeline.account_of(view, visit),
        observation_ids=[strawberry.ID(turn.id) for turn in visit.turns],
    )


strawberry.enum(
    patterns.PatternKind,
    description="A run of commands, what mended a failing one, a failure, files that change together, or a lesson.",
)


@strawberry.type(description="Something that happened in several sessions.")
class Pattern:
    kind: patterns.PatternKind = required("What sort of thing recurs.")
    text: str = required("In a sentence.")
    sessions: int = required("In how many sessions.")
    observation_ids: list[strawberry.ID] = required("What shows it, in up to five of the latest.")


@strawberry.type(description="A project at a glance. Counts are of sessions, and each list has its top ten.")
class Profile:
    sessions: int = required("How many sessions it has.")
    first_at: DateTime | None = required("When the first began.")
    last_at: DateTime | None = required("When the last ended.")
    hosts: list[NamedCount] = required("The agents that worked on it.")
    technologies: list[NamedCount] = required("The tools, packages and services that are spoken of.")
    files: list[NamedCount] = required("The files that are changed.")
    commands: list[NamedCount] = required("The commands that are run.")
    conventions: list[Fact] = required("The strongest rules, preferences and decisions that hold.")
    patterns: list[Pattern] = required("What recurs.")


def _as_pattern(found: patterns.Pattern) -> Pattern:
    ids = dict.fromkeys(strawberry.ID(turn.id) for turns in found.examples for turn in turns)
    return Pattern(kind=found.kind, text=found.text, sessions=found.sessions, observation_ids=list(ids))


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
        return TimelinePage(nodes=nodes, page_info=page_info(found), count=found.total)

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
        return (await info.context.in_thread(_file_history, view, path, changes_only, first, None)).nodes

    @strawberry.field(description="`fileHistory`, a page at a time.")
    async def file_history_page(
        self,
        info: Info,
        project: str,
        path: str,
        changes_only: bool = False,
        as_of: AsOf | None = None,
        first: int = 20,
        after: str | None = None,
    ) -> FileVisitPage:
        check_count("first", first, _MOST_ENTRIES)
        view = await info.context.view(project, as_of)
        return await info.context.in_thread(_file_history, view, path, changes_only, first, after)

    @strawberry.field(description="What a project is made with, how it is worked on, and what holds in it.")
    async def profile(self, info: Info, project: str, as_of: AsOf | None = None) -> Profile:
        view = await info.context.view(project, as_of)
        found = await info.context.in_thread(habits.profile, info.context.backend.home, view)
        return Profile(
            sessions=found.sessions,
            first_at=unless_open(found.first_at),
            last_at=unless_open(found.last_at),
            conventions=[as_fact(view, row) for row in found.conventions],
            patterns=list(map(_as_pattern, found.patterns)),
            **{name: named_counts(getattr(found, name)) for name in ("hosts", "technologies", "files", "commands")},
        )

    @strawberry.field(name="patterns", description="What recurs in the latest 30,000 tool calls, the commonest first.")
    async def list_patterns(
        self,
        info: Info,
        project: str,
        kinds: list[patterns.PatternKind] | None = None,
        as_of: AsOf | None = None,
        first: int = 20,
    ) -> list[Pattern]:
        check_count("first", first)
        found = await info.context.in_thread(habits.patterns, await info.context.view(project, as_of))
        return [_as_pattern(each) for each in found if not kinds or each.kind in kinds][:first]
