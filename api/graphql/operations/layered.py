"""Answers under a token budget: sources in layers, and what bears on an entity or on files."""

import strawberry

from ....extractors.tokens import count_tokens
from ....schema import limits
from ....schema.errors import BadInput
from ...context import layering
from ...context.ask import Ask
from ...context.items import choose, text_of
from ...context.layered import layered
from ...context.prefetch import prefetch_offers
from ..context import AsOf, Info, required
from .context import Context

_MOST_TOKENS = 1_000_000
_MOST_FILES = 50

strawberry.enum(
    layering.Layer, description="How much of a source is shown. PASSAGES adds what matched to the abstract."
)
strawberry.enum(layering.TextFormat, description="How a text is laid out.")


@strawberry.type(description="A session, document, observation or fact in a layered answer.")
class LayeredSource:
    id: strawberry.ID = required("What `record` takes.")
    title: str = required("A document's title, or what sort of record it is.")
    layer: layering.Layer = required("How much of it is shown.")


@strawberry.type(description="The sources that answer a query, the best in most depth.")
class Layered:
    text: str = required("In the format that was asked for. Empty when nothing was found or nothing fits.")
    tokens: int = required("A count that errs on the high side; never above the budget.")
    sources: list[LayeredSource] = required("Those in `text`, best first.")
    degraded: bool = required("True when the answer came from the local fallback and may be incomplete.")


def _ask(info: Info, project: str, budget_tokens: int, as_of: AsOf | None) -> Ask:
    limits.check_count("budgetTokens", budget_tokens, _MOST_TOKENS)
    context, as_of = info.context, as_of or AsOf()
    return Ask(context.runtime, context.project(project), context.read_along(), as_of.valid_at, as_of.known_at)


@strawberry.type
class Query:
    @strawberry.field(
        name="layered",
        description="Search, start from the abstracts of the sessions and documents found, and expand the best to "
        "their matching passages, their overview and their full text, as far as the budget goes.",
    )
    async def search_in_layers(
        self,
        info: Info,
        project: str,
        query: str,
        budget_tokens: int = 2000,
        format: layering.TextFormat = layering.TextFormat.MARKDOWN,
        as_of: AsOf | None = None,
    ) -> Layered:
        ask = _ask(info, project, budget_tokens, as_of)
        found = await info.context.in_thread(layered, ask, query, budget_tokens, format)
        sources = [
            LayeredSource(id=strawberry.ID(each.source.id), title=each.source.title, layer=each.layer)
            for each in found.shown
        ]
        return Layered(text=found.text, tokens=count_tokens(found.text), sources=sources, degraded=found.degraded)

    @strawberry.field(description="Before work on an entity or some files: their facts, past changes and companions.")
    async def prefetch(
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
        items = choose(await info.context.in_thread(prefetch_offers, ask, entity, files or ()), budget_tokens)
        text, ids = text_of(items), [strawberry.ID(item.id) for item in items if item.id]
        return Context(text=text, tokens=count_tokens(text), ids=ids, degraded=False, marks=[], reasons=[])
