"""Importing sources that change: what is new goes in, and what a source no longer holds is replaced."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from ...extractors.sources.contents import Contents
from ...schema.errors import GraphUnavailable, LimitExceeded
from ...schema.files import SOURCE_KEYS, source_prefix
from ...schema.ids import digest, observation_id
from ...schema.times import format_instant
from .sink import Sink, batched
from .summary import REPLACED

_STORED = """query($project: String!, $prefix: String!, $after: String) {
  keyedRecords(project: $project, keyPrefix: $prefix, first: 1000, after: $after) {
    nodes { id key source replaced } pageInfo { hasNextPage endCursor } } }"""
_REPLACE = """mutation($project: String!, $groups: [ReplacementInput!]!) {
  replaceRecords(project: $project, groups: $groups, wait: false, bulk: true) { state } }"""
_KEYS_PER_MUTATION = 50_000
_SOURCES_ASKED_SINGLY = 20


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

    def __init__(self, sink: Sink, project: str, collection: str, only: Sequence[str] = ()) -> None:
        """`only` promises that no other sources will be given, which spares listing the whole collection."""
        self._sink, self._project, self._only = sink, project, only
        self._prefix = f"{SOURCE_KEYS}{digest(collection)[:10]}:"
        # The id of each source's first observation and first fact.
        self.observation_ids: dict[str, str | None] = {}
        self._fact_ids: dict[str, str | None] = {}

    def stored_sources(self, wanted: Callable[[str], bool]) -> list[str]:
        return sorted(filter(wanted, self._stored.sources))

    def first_id(self, contents: Contents) -> str:
        """The id that its observation gets where the source has not held the same before."""
        draft = contents.observations[0]
        return observation_id(self._project, f"{self._base(contents.source, contents.identity_of(draft))}:0")

    def add(self, sources: Sequence[Contents]) -> None:
        """Sends the observations of the sources that have no records yet. It replaces nothing."""
        for each in sources:
            if stored := self._stored.current.get(self._prefix_of(each.source)):
                self.observation_ids[each.source] = self._stored.ids[min(stored)]
            else:
                self._observe(each)

    def revise(self, sources: Sequence[Contents]) -> None:
        # Key and id of each record, by source. The id is None for a record that was skipped.
        sent: dict[str, dict[str, str | None]] = defaultdict(dict)
        for each in sources:
            sent[each.source] |= self._observe(each)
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

    def _observe(self, contents: Contents) -> dict[str, str | None]:
        sent, source = {}, contents.source
        for draft in contents.observations:
            key = self._key(source, contents.identity_of(draft))
            sent[key] = self._sink.observe(replace(draft, key=key, source=source), self._project)
            self.observation_ids.setdefault(source, self._stored.ids.get(key, sent[key]))
        return sent

    def _base(self, source: str, identity: tuple[object, ...]) -> str:
        return f"{self._prefix_of(source)}{digest(*map(str, identity))}"

    def _key(self, source: str, identity: tuple[object, ...]) -> str:
        """Content that comes back after it was replaced is a new record, because the past never changes."""
        base, returns = self._base(source, identity), 0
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
            for batch in batched(groups, lambda group: len(group["keep"]), _KEYS_PER_MUTATION):
                self._sink.client.execute(_REPLACE, project=self._project, groups=batch)

    @cached_property
    def _stored(self) -> _Stored:
        stored, client = _Stored(), self._sink.client
        if self._sink.dry_run:
            return stored
        try:
            settled = not client.execute("{ status { pending } }")["status"]["pending"]
            few = 0 < len(self._only) <= _SOURCES_ASKED_SINGLY
            for record in chain.from_iterable(
                client.pages(_STORED, "keyedRecords", project=self._project, prefix=prefix)
                for prefix in (map(self._prefix_of, self._only) if few else [self._prefix])
            ):
                if record["replaced"]:
                    stored.replaced.add(record["key"])
                else:
                    stored.current[source_prefix(record["key"])].add(record["key"])
                    stored.ids[record["key"]] = record["id"]
                    stored.sources.add(record["source"] or "")
        except (GraphUnavailable, LimitExceeded):  # A busy server runs past its time limit.
            return stored
        stored.complete = settled
        return stored
