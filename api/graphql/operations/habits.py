"""A project's profile, and the patterns that recur in its sessions."""

from collections.abc import Iterable

import strawberry

from ....extractors.summaries import patterns
from ....graph.upkeep import habits
from ....schema.limits import check_count
from ..context import AsOf, Info, required
from ..records import Fact, as_fact
from ..scalars import DateTime, unless_open

strawberry.enum(
    patterns.PatternKind,
    description="A run of commands, what mended a failing one, a failure, files that change together, or a lesson.",
)


@strawberry.type(description="How many there are of something.")
class NamedCount:
    name: str = required("What was counted.")
    count: int = required("How many.")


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


def named_counts(counts: Iterable[tuple[str, int]]) -> list[NamedCount]:
    return [NamedCount(name=name, count=count) for name, count in counts]


def _as_pattern(found: patterns.Pattern) -> Pattern:
    ids = dict.fromkeys(strawberry.ID(turn.id) for turns in found.examples for turn in turns)
    return Pattern(kind=found.kind, text=found.text, sessions=found.sessions, observation_ids=list(ids))


@strawberry.type
class Query:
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
