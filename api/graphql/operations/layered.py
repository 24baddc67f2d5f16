"""Answers under a token budget: the sources for a query, what bears on files, and one exchange."""

import strawberry

from ....extractors.tokens import count_tokens
from ....graph.context.ask import Ask
from ....graph.context.layered import Layer, TextFormat, layered
from ....graph.context.one_exchange import for_exchange
from ....graph.context.prefetch import prefetch
from ....graph.context.stored import Stored
from ....graph.context.telling import tell
from ....graph.queries.material import Reader
from ....schema import limits
from ....schema.errors import BadInput
from ..context import AsOf, Info, required
from ..extend import field_of
from ..records import Exchange
from .context import Context, as_context

_MOST_TOKENS = 1_000_000
_MOST_FILES = 50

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


def _ask(info: Info, project: str, budget_tokens: int, as_of: AsOf | None) -> Ask:
    limits.check_count("budgetTokens", budget_tokens, _MOST_TOKENS)
    context, as_of = info.context, as_of or AsOf()
    return Ask(context.backend, context.project(project), context.read_along(), as_of.valid_at, as_of.known_at)


@field_of(Exchange, "Its own sentences within a budget, fenced like `context`: those on the `query`, or else its end.")
async def excerpt(root: Exchange, info: Info, budget_tokens: int = 500, query: str | None = None) -> str:
    limits.check_count("budgetTokens", budget_tokens, _MOST_TOKENS)
    context = info.context

    def quote() -> str:
        selection = for_exchange(Stored(context.backend, root.view), root.id, query)
        return tell(selection, Reader(), context.runtime.zone, budget_tokens).text

    return await context.in_thread(quote)


@strawberry.type
class Query:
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
        ask = _ask(info, project, budget_tokens, as_of)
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
        ask = _ask(info, project, budget_tokens, as_of)
        return as_context(await info.context.in_thread(prefetch, ask, entity, files or (), budget_tokens))
