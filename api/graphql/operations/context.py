"""Text for a prompt, under a budget of tokens: briefs, answers in layers, and where work stands."""

from typing import Annotated

import strawberry

from ....extractors.tokens import count_tokens
from ....graph.context import rehydrate, work_lines
from ....graph.context.compose import Composed, compose, start_brief
from ....graph.context.items import Item, text_of
from ....graph.context.layered import Layer, TextFormat, layered
from ....graph.context.prefetch import prefetch
from ....graph.context.ready import LEDGER
from ....graph.queries import material
from ....graph.settings import load
from ....schema import limits
from ....schema.errors import BadInput
from ....schema.settings import Context as ContextSettings
from ..context import AsOf, Info, described, required
from ..scalars import DateTime
from ..types.parts import MOST_TOKENS

_ANY_AMOUNT = 2**31
_MOST_FILES = 50
_HEADINGS = {
    "ledger": LEDGER,
    "goals": work_lines.GOALS,
    "steps": work_lines.STEPS,
    "checkpoints": work_lines.CHECKPOINTS,
    "claimed": work_lines.CLAIMED,
    "ready": work_lines.READY,
    "questions": work_lines.QUESTIONS,
    "left": work_lines.LEFT,
    "changes": work_lines.CHANGES,
    "commits": rehydrate.COMMITS,
}


@strawberry.input(description="The agent that will read it, so that it is not told what it has in view.")
class Reader:
    session: str | None = described("Its session's key. That session's own turns are left out.")
    since: DateTime | None = described("When that session was last compacted. Earlier turns are not left out.")
    host: str | None = described("Such as claude-code. The instruction files that it loads by itself are left out.")
    told: list[str] | None = described("The `marks` of earlier answers, which are not repeated.")
    under_way: bool = described("Whether it has had a prompt before, so that this one must open a new subject.", False)


@strawberry.type(description="Memories as text for a prompt, fenced as data, each with its date, source and id.")
class Context:
    text: str = required("Facts, then excerpts, the latest first. Empty when nothing is relevant or nothing fits.")
    tokens: int = required("A count that errs on the high side; never above the budget.")
    ids: list[strawberry.ID] = required("The records that it shows.")
    degraded: bool = required("True when the answer came from the local fallback and may be incomplete.")
    marks: list[str] = required("What it shows, for `Reader.told`.")
    reasons: list[str] = required("Why just this was chosen, in sentences for people.")


def as_context(composed: Composed) -> Context:
    return Context(**vars(composed), tokens=composed.tokens)


strawberry.enum(
    Layer,
    description="How much of a source is shown: all of it (FULL), what matched with the turns that it needs (PASSAGES) "
    "or, of one in which nothing matched, several turns (OVERVIEW) or a single one (ABSTRACT).",
)

strawberry.enum(TextFormat, description="How a text is laid out.")


@strawberry.type(description="An exchange, document, note or fact in a layered answer.")
class LayeredSource:
    id: strawberry.ID = required("What `record` takes.")
    title: str = required("A document's title, or what sort of record it is.")
    layer: Layer = required("How much of it is shown.")


@strawberry.type(description="The sources that answer a query, the best in most depth.")
class Layered:
    text: str = required("In the format that was asked for. Empty when nothing was found or nothing fits.")
    tokens: int = required("A count that errs on the high side; never above the budget.")
    sources: list[LayeredSource] = required("Those in `text`: facts, then the rest, best first.")
    degraded: bool = required("True when the answer came from the local fallback and may be incomplete.")


@strawberry.input(description="A commit of the caller's working copy. The daemon does not read repositories.")
class CommitInput:
    id: str = required("Its hash.")
    subject: str = required("The first line of its message.")
    at: DateTime = required("When it was committed.")


@strawberry.type(description="One line of a rehydration.")
class RehydrationItem:
    id: strawberry.ID | None = required("The record that it is about, if there is one.")
    text: str = required("What it says.")
    notes: list[str] = required("Its date, status, priority and the like.")


@strawberry.type(description="Where work stands. The lists hold exactly what `text` shows, so both keep to the budget.")
class Rehydration:
    text: str = required("All of it for a prompt, fenced as data.")
    tokens: int = required("A count that errs on the high side; never above the budget.")
    next: RehydrationItem = required("The one suggested next step.")
    ledger: list[RehydrationItem] = required("The approved facts.")
    goals: list[RehydrationItem] = required("The unfinished goals.")
    steps: list[RehydrationItem] = required("The steps of the goal in hand, newest first.")
    checkpoints: list[RehydrationItem] = required("The last checkpoints.")
    claimed: list[RehydrationItem] = required("The tasks in progress.")
    ready: list[RehydrationItem] = required("The first ready tasks.")
    questions: list[RehydrationItem] = required("Those of the last checkpoint on request, and tasks of type question.")
    left: list[RehydrationItem] = required("What the last session's last turn left open.")
    changes: list[RehydrationItem] = required("What was learned, ended or corrected after `since`.")
    commits: list[RehydrationItem] = required("Those of the given commits that were made after `since`.")
    since: DateTime = required("The last checkpoint's time; without one, a week ago.")
    left_out: int = required("How many lines did not fit.")
    pending: int = required("Accepted writes that are not yet applied.")
    parked: int = required("Accepted writes that the graph refused.")
    degraded: bool = required("True when the answer came from the local fallback and may be incomplete.")


def _shown(item: Item) -> RehydrationItem:
    notes = [note for note in item.notes if note]
    return RehydrationItem(id=None if item.id is None else strawberry.ID(item.id), text=item.text, notes=notes)


@strawberry.type
class Query:
    @strawberry.field(
        description="Text for a prompt. Without `query`, the brief for a new session. Empty when nothing is relevant."
    )
    async def context(
        self,
        info: Info,
        project: str,
        query: str | None = None,
        budget_tokens: int = 2000,
        as_of: AsOf | None = None,
        file: Annotated[
            str | None, strawberry.argument(description="In place of `query`: what is tied to the file at this path.")
        ] = None,
        max_chars: Annotated[
            int | None, strawberry.argument(description="A second limit, in UTF-16 units, as hosts have.")
        ] = None,
        symbols: Annotated[list[str] | None, strawberry.argument(description="Names that `file` defines.")] = None,
        reader: Reader | None = None,
    ) -> Context:
        context, reader = info.context, reader or Reader()
        limits.check_count("budgetTokens", budget_tokens, _ANY_AMOUNT)
        limits.check_count("maxChars", max_chars or 0, _ANY_AMOUNT)
        limits.check_count("The number of symbols", len(symbols or ()))
        ask = context.ask(project, as_of)
        who = material.Reader(reader.session, reader.host, reader.since or 0, reader.told or (), reader.under_way)
        return as_context(
            await context.in_thread(compose, ask, query, file, budget_tokens, max_chars, who, symbols or ())
        )

    @strawberry.field(description="The brief for a new session, within the budget that the settings give it.")
    async def brief(self, info: Info, project: str, as_of: AsOf | None = None) -> Context:
        context = info.context
        ask = context.ask(project, as_of)
        budget_tokens = load(context.runtime.home, ContextSettings).brief_tokens
        return as_context(await context.in_thread(compose, ask, None, None, budget_tokens))

    @strawberry.field(
        description="The text that the start hook would hand to a new session now: the brief that is kept on disk, "
        "or else a new one. A host with a low limit on context gets fewer of its items."
    )
    async def session_brief(self, info: Info, project: str) -> str:
        return await info.context.in_thread(start_brief, info.context.ask(project), project)

    @strawberry.field(
        name="layered",
        description="Search, and quote the best exchanges, documents and facts as far as the budget goes. "
        "Unlike `context`, it gives the best matches even if they are poor.",
    )
    async def search_in_layers(
        self,
        info: Info,
        project: str,
        query: str,
        budget_tokens: int = 2000,
        format: TextFormat = TextFormat.MARKDOWN,
        as_of: AsOf | None = None,
    ) -> Layered:
        limits.check_count("budgetTokens", budget_tokens, MOST_TOKENS)
        ask = info.context.ask(project, as_of)
        found = await info.context.in_thread(layered, ask, query, budget_tokens, format)
        sources = [LayeredSource(id=strawberry.ID(each.id), title=each.title, layer=each.layer) for each in found.shown]
        return Layered(text=found.text, tokens=count_tokens(found.text), sources=sources, degraded=found.degraded)

    @strawberry.field(
        description="Before work on an entity or some files: their facts, decisions and reverts.", name="prefetch"
    )
    async def before_work(
        self,
        info: Info,
        project: str,
        entity: str | None = None,
        files: list[str] | None = None,
        budget_tokens: int = 2000,
        as_of: AsOf | None = None,
    ) -> Context:
        if entity is None and not files:
            raise BadInput("Give an `entity`, some `files`, or both.")
        limits.check_at_most("The number of files", len(files or ()), _MOST_FILES)
        limits.check_count("budgetTokens", budget_tokens, MOST_TOKENS)
        ask = info.context.ask(project, as_of)
        return as_context(await info.context.in_thread(prefetch, ask, entity, files or (), budget_tokens))

    @strawberry.field(description="What is settled, what was tried, and what to do next. It answers in an outage too.")
    async def rehydrate(
        self,
        info: Info,
        project: str,
        budget_tokens: int = 3000,
        commits: list[CommitInput] | None = None,
        as_of: AsOf | None = None,
    ) -> Rehydration:
        context = info.context
        limits.check_count("budgetTokens", budget_tokens, _ANY_AMOUNT)
        limits.check_at_most("The number of commits", len(commits or ()), limits.ITEMS_PER_LIST)
        ask = context.ask(project, as_of)
        given = [rehydrate.Commit(each.id, each.subject, each.at) for each in commits or ()]
        status = await context.in_thread(context.runtime.status)
        found = await context.in_thread(rehydrate.rehydrate, ask, given, budget_tokens, status.pending, status.parked)
        text = text_of(found.items)
        return Rehydration(
            text=text,
            tokens=count_tokens(text),
            next=_shown(Item("", found.suggestion.text, id=found.suggestion.id)),
            since=DateTime(found.since),
            left_out=found.left_out,
            pending=status.pending,
            parked=status.parked,
            degraded=found.degraded,
            **{
                name: [_shown(item) for item in found.items if item.heading.startswith(heading)]
                for name, heading in _HEADINGS.items()
            },
        )
