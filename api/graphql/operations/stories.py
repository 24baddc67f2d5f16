"""The story of some code, or of a fact."""

from functools import partial
from typing import Annotated

import strawberry

from ....graph.links import chapters
from ....graph.links.fact_story import story_of_fact
from ....graph.links.story import story
from ....graph.queries import history
from ....graph.queries.view import View
from ....schema.errors import BadInput
from ....schema.kinds import Role
from ....schema.limits import ITEMS_PER_LIST, NAME_CHARS, check_at_most, check_count
from ....schema.names import mend
from ..context import AsOf, Info, required
from ..scalars import DateTime
from ..types.records import Exchange, Fact, Observation, as_exchange, as_fact, as_observation
from .links import COSTLY, checked_hash, checked_path


@strawberry.type(description="A sentence or two, as they were said.")
class StoryQuote:
    role: Role = required("Who said it.")
    text: str = required("Without Markdown, and cut if it is long.")
    observation_id: strawberry.ID = required("The turn, commit message or record that it is from.")


@strawberry.type(description="Something that went wrong.")
class StoryError:
    lines: list[str] = required("Those that say what went wrong.")
    failure: Observation = required("The command that failed, or the prompt into which the error was pasted.")
    fixed_at: DateTime | None = required("When the command passed again, if that is known.")


@strawberry.type(description="A conversation, commit, decision record or lone fact that shaped some code or a fact.")
class Chapter:
    view: strawberry.Private[View]
    found: strawberry.Private[chapters.Chapter]
    at: DateTime = required("When it first touched the subject.")
    why: str = required("What it did to the subject, in a few words.")
    exchange: Exchange | None = required("Null for a fact that stands alone.")
    quotes: list[StoryQuote] = required("What was asked and what came of it, or the reason that was given.")
    reverted_by: Exchange | None = required("The commit that took it back.")

    @strawberry.field(description="What it settled about the subject. One that was replaced since does not hold.")
    def facts(self, first: int = 3) -> list[Fact]:
        check_count("first", first)
        return [as_fact(self.view, row) for row in self.found.facts[:first]]

    @strawberry.field(description="Those that name the code, were fixed in it or prompted the fact, oldest first.")
    def errors(self) -> list[StoryError]:
        return [
            StoryError(
                lines=each.lines,
                failure=as_observation(self.view, each.failure),
                fixed_at=None if each.fixed_at is None else DateTime(each.fixed_at),
            )
            for each in self.found.troubles
        ]


def _as_chapter(view: View, found: chapters.Chapter) -> Chapter:
    return Chapter(
        view=view,
        found=found,
        at=DateTime(found.at),
        why=found.why,
        exchange=found.exchange and as_exchange(view, found.exchange),
        quotes=[
            StoryQuote(role=Role(role), text=text, observation_id=strawberry.ID(source))
            for role, text, source in found.quotes
        ],
        reverted_by=found.reverted_by and as_exchange(view, found.reverted_by),
    )


@strawberry.type
class Query:
    @strawberry.field(
        description="Why a file, folder or symbol is as it is, or how a fact came about and what became of it: "
        "the `first` most telling chapters, oldest first."
    )
    async def story(
        self,
        info: Info,
        project: str,
        path: str | None = None,
        symbol: Annotated[str | None, strawberry.argument(description="A function or type.")] = None,
        commits: Annotated[
            list[str] | None, strawberry.argument(description="The hashes that `git log -L` gives for some lines.")
        ] = None,
        undone: Annotated[bool, strawberry.argument(description="Only what was reverted or replaced.")] = False,
        as_of: AsOf | None = None,
        first: int = 8,
        fact: Annotated[
            strawberry.ID | None,
            strawberry.argument(description="In place of code. What it replaced and what replaced it are told too."),
        ] = None,
    ) -> list[Chapter]:
        symbol = mend(symbol or "").strip().removesuffix("()")
        if (path is None and not symbol) == (fact is None) or (fact and commits):
            raise BadInput("Give a path, a symbol, or both. Or give a fact, and no code.")
        check_at_most("The length of the symbol", len(symbol), NAME_CHARS)
        check_at_most("The number of commits", len(commits or ()), ITEMS_PER_LIST)
        name, hashes = None if path is None else checked_path(path), list(map(checked_hash, commits or ()))
        view = await info.context.view(project, as_of)
        info.context.count_records(10 * COSTLY)
        if fact is None:
            tell = partial(story, view, name, symbol or None, hashes)
        elif row := await info.context.in_thread(history.find_fact, view, fact):
            tell = partial(story_of_fact, view, row)
        else:
            raise history.not_found(view, fact)
        return [_as_chapter(view, each) for each in await info.context.in_thread(tell, undone, first)]
