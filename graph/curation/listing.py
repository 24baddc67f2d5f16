"""Everything that stands, as a person goes through it: by subject, with what is new first."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from ...schema.claims import ordinal
from ...schema.drafts import PROJECT_SUBJECT
from ...schema.files import SHARED, SHARED_FOLDER
from ...schema.kinds import Role, Trust
from ...schema.model_findings import MODEL_RULES
from ...schema.times import OPEN
from ...schema.weight import SignalKind
from ..context.kept_out import out_of_brief
from ..context.marks import marks_in
from ..links.stale import stale_facts
from ..queries.view import View
from ..upkeep.lives import kept_records, last_signals
from .subjects import GIT_HISTORY, THE_PROJECT, Clues, in_order, subjects_of

_STANDING = """
UNWIND $projects AS project MATCH (f:Fact) WHERE f.project = project AND f.ordinal < $end AND {visible}
  AND ($ids IS NULL OR f.id IN $ids)
RETURN collect([f.id, f.version_id, f.kind, f.trust, f.said_at,
  coalesce(f.unlanded_on, [b IN [f.branch] WHERE b <> '']),
  COLLECT { MATCH (f)-[link:STATED_BY]->(a) WHERE link.recorded_at <= $k RETURN a.recorded_at AS at ORDER BY at }[0],
  $words = [] OR all(word IN $words WHERE toLower(f.text + ' ' + coalesce(f.reason, '')) CONTAINS word),
  f.subject, [(f)-[:ABOUT|OBJECT]->(e) | e.name], f.rule, f.role, f.host, f.source,
  EXISTS { MATCH (a:Assertion {id: f.lead}) WHERE a.span IS NOT NULL }, COLLECT {
    MATCH (f)-[link:EVIDENCE]->(o)<-[held:HOLDS]-(x) WHERE link.recorded_at <= $k AND held.recorded_at <= $k
    RETURN x.id ORDER BY o.at, x.id LIMIT 1
  }[0]
])
"""
_GIT = "git"
_WITH_CHOICES = ("kind", "source", "trust", "branch", "subject")


class Showing(StrEnum):
    NEW = "NEW"
    STALE = "STALE"
    PINNED = "PINNED"
    KEPT = "KEPT"
    NOT_KEPT = "NOT_KEPT"
    KEPT_OUT = "KEPT_OUT"


@dataclass(frozen=True)
class MemoryFilter:
    kind: str | None = None
    source: str | None = None
    trust: Trust | None = None
    branch: str | None = None
    subject: str | None = None
    only: Showing | None = None
    words: str | None = None
    ids: Sequence[str] | None = None


class Entry(NamedTuple):
    id: str
    version_id: str
    kind: str
    trust: str
    said_at: int
    branches: Sequence[str]
    is_new: bool
    has_words: bool
    source: str
    subject: str


class Listing:
    """It is worked out whole, from a few values of each fact. Only a page's facts are then read in full."""

    def __init__(self, view: View, wanted: MemoryFilter, new_since: int | None) -> None:
        self.view, self._wanted, self._new_since = view, wanted, OPEN if new_since is None else new_since

    @cached_property
    def entries(self) -> list[Entry]:
        places = {name: place for place, name in enumerate(in_order(each.subject for each in self._all))}
        return sorted(
            self._passing(), key=lambda each: (not each.is_new, places[each.subject], -each.said_at, each.version_id)
        )

    @cached_property
    def kept_out(self) -> set[str]:
        return out_of_brief(marks_in(self.view))

    def choices(self, name: str) -> list[tuple[str, int]]:
        """The values of one filter, each with how many facts it would leave beside the other filters."""
        values = [value for entry in self._passing(but=name) for value in _values(entry, name)]
        counts = Counter(values)
        return [(value, counts[value]) for value in in_order(values)]

    def count(self, only: Showing) -> int:
        return sum(map(self._test(only), self._passing(but="only")))

    def _passing(self, but: str | None = None) -> list[Entry]:
        entries = [each for each in self._all if each.has_words]
        for name in _WITH_CHOICES:
            if name != but and (value := getattr(self._wanted, name)) is not None:
                chosen = value.name if isinstance(value, Trust) else value
                entries = [each for each in entries if chosen in _values(each, name)]
        only = self._wanted.only
        return entries if only is None or but == "only" else list(filter(self._test(only), entries))

    def _test(self, only: Showing) -> Callable[[Entry], bool]:
        if only == Showing.NEW:
            return lambda entry: entry.is_new
        ids = self._ids(only)
        return lambda entry: (entry.id in ids) != (only == Showing.NOT_KEPT)

    def _ids(self, only: Showing) -> Collection[str]:
        if only == Showing.STALE:
            return self._stale
        if only == Showing.PINNED:
            return last_signals(self.view, SignalKind.PIN, SignalKind.UNPIN)
        return self.kept_out if only == Showing.KEPT_OUT else self._kept

    @cached_property
    def _stale(self) -> set[str]:
        return {fact["id"] for fact, _ in stale_facts(self.view)}

    @cached_property
    def _kept(self) -> Collection[str]:
        return kept_records(self.view)

    @cached_property
    def _all(self) -> list[Entry]:
        view, words = self.view, (self._wanted.words or "").lower().split()
        query = _STANDING.replace("{visible}", view.visible("f"))
        entries, clues = [], []
        for row in view.column(query, end=ordinal(view.valid_at + 1), words=words, ids=self._wanted.ids)[0]:
            fact_id, version, kind, trust, said_at, branches, learned_at, has_words, *origin = row
            subject, names, rule, role, host, path, is_extracted, exchange = origin
            source = _source(rule, role, host, path, is_extracted)
            is_new = learned_at > self._new_since and fact_id not in self._kept
            own = (fact_id, version, kind, Trust(trust).name, said_at, branches, is_new, has_words, source)
            entries.append(own)
            if rule == "git history":
                subject = GIT_HISTORY
            elif subject and subject.casefold() == PROJECT_SUBJECT:
                subject = THE_PROJECT
            document = source if role == Role.DOCUMENT and source != _GIT else None
            clues.append(Clues(kind, subject, names, exchange or document, document, said_at))
        return [Entry(*own, subject) for own, subject in zip(entries, subjects_of(clues), strict=True)]


def _values(entry: Entry, name: str) -> Sequence[str]:
    return entry.branches if name == "branch" else [getattr(entry, name)]


def _source(rule: str | None, role: str, host: str | None, path: str | None, is_extracted: bool) -> str:
    """An agent's name, a document's path, or the way in which it came."""
    if rule == SHARED:
        return f"{SHARED_FOLDER}/"
    if host == _GIT:
        return _GIT
    if role == Role.DOCUMENT:
        return path or host or "documents"
    if is_extracted or rule in MODEL_RULES:
        return host or "notes"
    return path or "remember"
