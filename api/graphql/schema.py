"""The schema, put together from the modules in `operations`."""

from typing import Any

import strawberry
from strawberry.extensions import (
    AddValidationRules,
    MaxAliasesLimiter,
    MaxTokensLimiter,
    ParserCache,
    QueryDepthLimiter,
    ValidationCache,
)
from strawberry.schema.config import StrawberryConfig

from ...schema import limits
from .operations import (
    browse,
    consolidation,
    context,
    entities,
    extraction,
    facts,
    goals,
    ledger,
    maintenance,
    projects,
    retention,
    search,
    status,
    summaries,
    tasks,
    writes,
)
from .scalars import SCALARS

# Each limiter makes a new class of rule, and the validation cache goes by those. So they are made once.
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
    tasks.Query,
    summaries.Query,
    status.Query,
    search.Query,
    retention.Query,
    projects.Query,
    maintenance.Query,
    ledger.Query,
    goals.Query,
    facts.Query,
    extraction.Query,
    entities.Query,
    context.Query,
    consolidation.Query,
    browse.Query,
):
    pass


@strawberry.type(description="Writes. Each is durable once it is acknowledged.")
class Mutation(
    writes.Mutation,
    tasks.Mutation,
    retention.Mutation,
    projects.Mutation,
    maintenance.Mutation,
    ledger.Mutation,
    goals.Mutation,
    facts.Mutation,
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
    extensions=[
        lambda: MaxTokensLimiter(limits.QUERY_TOKENS),
        lambda: AddValidationRules(_LIMITING_RULES),
        lambda: ParserCache(maxsize=256),
        lambda: ValidationCache(maxsize=256),
    ],
)
