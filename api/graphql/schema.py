"""The schema, put together from the modules in `operations`."""

from typing import Any

import strawberry
from strawberry.extensions import AddValidationRules, MaxAliasesLimiter, MaxTokensLimiter, QueryDepthLimiter
from strawberry.schema.config import StrawberryConfig

from ...schema import limits
from .answer_size import CountingExecutor
from .operations import (
    browse,
    consolidation,
    context,
    curating,
    entities,
    extraction,
    facts,
    goals,
    ledger,
    links,
    maintenance,
    memory,
    projects,
    restating,
    retention,
    search,
    secrets,
    share,
    status,
    stories,
    summaries,
    tasks,
    told,
    writes,
)
from .query_cache import QueryCache
from .scalars import SCALARS

# Each limiter makes a new class of rule, so they are made once.
_LIMITING_RULES = [
    *QueryDepthLimiter(limits.QUERY_DEPTH).validation_rules,
    *MaxAliasesLimiter(limits.QUERY_ALIASES).validation_rules,
]


class _Schema(strawberry.Schema):
    def process_errors(self, *args: Any, **kwargs: Any) -> None:
        """Strawberry would log each error with the text of its query, which is not redacted."""


@strawberry.type(description="Reads. Most take `asOf`, a point on both clocks.")
class Query(
    writes.Query,
    told.Query,
    tasks.Query,
    summaries.Query,
    status.Query,
    secrets.Query,
    share.Query,
    search.Query,
    retention.Query,
    restating.Query,
    projects.Query,
    memory.Query,
    maintenance.Query,
    ledger.Query,
    goals.Query,
    facts.Query,
    extraction.Query,
    entities.Query,
    links.Query,
    stories.Query,
    context.Query,
    consolidation.Query,
    browse.Query,
):
    pass


@strawberry.type(description="Writes. Each is durable once it is acknowledged.")
class Mutation(
    writes.Mutation,
    told.Mutation,
    tasks.Mutation,
    secrets.Mutation,
    retention.Mutation,
    projects.Mutation,
    memory.Mutation,
    maintenance.Mutation,
    ledger.Mutation,
    goals.Mutation,
    curating.Mutation,
    extraction.Mutation,
    entities.Mutation,
    consolidation.Mutation,
):
    pass


schema = _Schema(
    Query,
    Mutation,
    status.Subscription,
    config=StrawberryConfig(scalar_map=SCALARS),
    execution_context_class=CountingExecutor,
    extensions=[
        lambda: MaxTokensLimiter(limits.QUERY_TOKENS),
        lambda: AddValidationRules(_LIMITING_RULES),
        QueryCache,
    ],
)
