"""Importing sources that change: what is new goes in, and what a source no longer holds is replaced."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ...extractors.sources.contents import Contents
from ...schema import limits
from ...schema.errors import GraphUnavailable
from ...schema.files import SOURCE_KEYS, source_prefix
from ...schema.ids import digest
from ...schema.times import format_instant
from .sink import Sink
from .summary import REPLACED

_STORED = """query($project: String!, $prefix: String!, $after: String) {
  keyedRecords(project: $project, keyPrefix: $prefix, first: 1000, after: $after) {
    nodes { id key source replaced } pageInfo { hasNextPage endCursor } } }"""
_REPLACE = """mutation($project: String!, $groups: [ReplacementInput!]!) {
  replaceRecords(project: $project, groups: $groups, wait: false, bulk: true) { state } }"""
_KEYS_PER_MUTATION = 50_000


@dataclass
class _Stored:
    """The keys of a collection's records. `current` is by the prefix that those of one source share."""

    current: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    replaced: set[str] = field(default_factory=set)
    # An id no longer follows from its key once the project has been renamed.
    ids: dict[str, str] = field(default_factory=dict)
    sources: set[str] = field(default_factory=set)
    # False when the graph is down or behind, so that it may hold more.
    complete: bool = False


class Reviser:
    """Keeps one collection of sources, such as a repository's documents, in step with the graph.

    A record's key follows from its source and content, so an unchanged record is known and keeps its place.
    """

    def __init__(self, sink: Sink, project: str, collection: str) -> None:
        self._sink, self._project = sink, project
        self._prefix = f"{SOURCE_KEYS}{digest(collection)[:10]}:"
        # The id of each source's first observation and first fact.
        self.observation_ids: dict[str, str | None] = {}
        self._fact_ids: dict[str, str | None] = {}

    def stored_sources(self, wanted: Callable[[str], bool]) -> list[str]:
        return sorted(filter(wanted, self._stored.sources))

    def revise(self, sources: Sequence[Contents]) -> None:
        # Key and id of each record, by source. The id is None for a record that was skipped.
        sent: dict[str, dict[str, str | None]] = {each.source: {} for each in sources}
        for each in sources:
            for draft in each.observations:
                key = self._key(each.source, (draft.text, draft.tags))
                sent[each.source][key] = self._sink.observe(replace(draft, key=key, source=each.source), self._project)
                self.observation_ids.setdefault(each.source, self._stored.ids.get(key, sent[each.source][key]))
        # Oldest first, so that a fact is there before the one that supersedes it.
        claims = [(each.source, claim) for each in sources for claim in each.claims]
        for source, claim in sorted(claims, key=lambda pair: pair[1].draft.valid_from or 0):
            key = self._key(source, claim.identity)
            evidence = self.observation_ids.get(claim.evidence or source)
            supersedes = self._fact_ids.get(claim.replaces or "")
            fact = replace(claim.draft, key=key, source=source, evidence=evidence, supersedes=supersedes)
            sent[source][key] = self._sink.remember(fact, self._project)
            self._fact_ids.setdefault(source, self._stored.ids.get(key, sent[source][key]))
        self._replace([(each, sent[each.source]) for each in sources if None not in sent[each.source].values()])

    def _key(self, source: str, identity: tuple[object, ...]) -> str:
        """Content that comes back after it was replaced is a new record, because the past never changes."""
        base, returns = f"{self._prefix_of(source)}{digest(*map(str, identity))}", 0
        while f"{base}:{returns}" in self._stored.replaced:
            returns += 1
        return f"{base}:{returns}"

    def _prefix_of(self, source: str) -> str:
        return f"{self._prefix}{digest(source)}:"

    def _replace(self, revised: Sequence[tuple[Contents, dict[str, str | None]]]) -> None:
        if self._sink.dry_run or not revised or not self._sink.admits(self._project):
            return
        groups = []
        for contents, kept in revised:
            prefix = self._prefix_of(contents.source)
            outdated = self._stored.current.get(prefix, set()) - kept.keys()
            if outdated or not self._stored.complete:
                groups.append({"keyPrefix": prefix, "keep": list(kept), "at": format_instant(contents.changed_at)})
            if outdated:
                self._sink.count(REPLACED, self._project, len(outdated))
        if groups:
            self._sink.flush()
            for batch in _batches(groups):
                self._sink.client.execute(_REPLACE, project=self._project, groups=batch)

    @cached_property
    def _stored(self) -> _Stored:
        stored, client = _Stored(), self._sink.client
        if self._sink.dry_run:
            return stored
        try:
            settled = not client.execute("{ status { pending } }")["status"]["pending"]
            for record in client.pages(_STORED, "keyedRecords", project=self._project, prefix=self._prefix):
                if record["replaced"]:
                    stored.replaced.add(record["key"])
                else:
                    stored.current[source_prefix(record["key"])].add(record["key"])
                    stored.ids[record["key"]] = record["id"]
                    stored.sources.add(record["source"] or "")
        except GraphUnavailable:
            return stored
        stored.complete = settled
        return stored


def _batches(groups: Sequence[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    batches: list[list[dict[str, Any]]] = [[]]
    keys = 0
    for group in groups:
        if len(batches[-1]) == limits.INPUTS_PER_MUTATION or keys > _KEYS_PER_MUTATION:
            batches.append([])
            keys = 0
        batches[-1].append(group)
        keys += len(group["keep"])
    return batches
