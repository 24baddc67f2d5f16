"""Valid queries, kept parsed. Strawberry's caches bound how many they keep, but not how long those are."""

from collections.abc import Iterator

from graphql import DocumentNode
from strawberry.extensions import SchemaExtension

from ...schema import limits

_LONGEST_CHARS = limits.CACHED_QUERY_CHARS // 10
# The one used last comes last. Only the event loop touches it.
_valid: dict[str, DocumentNode] = {}


class QueryCache(SchemaExtension):
    _is_known = False

    def on_parse(self) -> Iterator[None]:
        query = self.execution_context.query or ""
        if query in _valid:
            self.execution_context.graphql_document = _valid[query] = _valid.pop(query)
            self._is_known = True
        yield

    def on_validate(self) -> Iterator[None]:
        context = self.execution_context
        if self._is_known:
            context.pre_execution_errors = []
        yield
        if not self._is_known and context.pre_execution_errors == [] and context.query and context.graphql_document:
            _keep(context.query, context.graphql_document)


def _keep(query: str, document: DocumentNode) -> None:
    if len(query) <= _LONGEST_CHARS:
        _valid[query] = document
        excess = sum(map(len, _valid)) - limits.CACHED_QUERY_CHARS
        while excess > 0:
            oldest = next(iter(_valid))
            excess -= len(oldest)
            del _valid[oldest]
