"""Facts whose code has moved on. It follows from the stored history, so it has both clocks and is never stored."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

from ...schema.claims import ordinal
from ...schema.rows import FactRow
from ...schema.times import OPEN, SECOND
from ..queries.view import View, holds, in_force
from ..records.exchanges.links import commit_named
from ..upkeep.lives import kept_records
from .changes import Deed, deeds_to_symbols, next_commits, rewrites_of
from .code import STANDING_KINDS, Code, Codes, work_in

_AT_ONCE = 500
# What warns against a thing, or tells of its end, is borne out when the thing goes.
_DENIES = re.compile(
    r"(?i)\b(?:no|not|never|cannot|avoid|stop|without|instead|(?:remov|delet|dropp|replac)(?:e|ed|ing)|drop)\b|n['’]t\b"
)
_HAS_HISTORY = """
RETURN EXISTS { MATCH (x:Exchange) WHERE x.project = $project AND x.commit IS NOT NULL AND x.recorded_at <= $k }
  OR EXISTS { MATCH (f:Fact) WHERE f.project = $project AND f.predicate_key IN ['file status', 'renamed to']
    AND f.ordinal IS NOT NULL AND f.recorded_from <= $k }
"""
_DEPENDS = f"f.project = $project AND f.predicate_key = 'depends on' AND f.host = 'git' AND {holds('f')}"
_DEPENDS += f" AND {in_force('f')}"
_DROPPED = f"""
MATCH (e:Entity {{id: id}})<-[:OBJECT]-(f) WHERE {_DEPENDS} WITH id, f ORDER BY f.ordinal DESC
WITH id, collect(f) AS said WHERE all(f IN said WHERE f.negated) RETURN id, properties(said[0]) AS found
"""
_CANDIDATES = f"""
MATCH (f:Fact) WHERE f.project = $project AND f.ordinal < $last AND {holds("f")} AND NOT f.negated
  AND coalesce(f.rule, '') <> 'git history'
  AND EXISTS {{ MATCH (f)-[:EVIDENCE]->() UNION MATCH (f)-[:SUBJECT_OF|OBJECT|ABOUT]-(e:Entity)
    WHERE e.kind IS NOT NULL OR e.key CONTAINS '.' OR EXISTS {{ (e)<-[:MENTIONS]-() }} }}
WITH f ORDER BY f.project DESC, f.ordinal DESC LIMIT {_AT_ONCE} RETURN properties(f)
"""


class StaleCause(StrEnum):
    DELETED = "DELETED"
    REVERTED = "REVERTED"
    DEPENDENCY_DROPPED = "DEPENDENCY_DROPPED"
    REWRITTEN = "REWRITTEN"
    RENAMED = "RENAMED"


class Staleness(NamedTuple):
    cause: StaleCause
    # The file, symbol, commit or dependency.
    name: str
    commit: str | None
    at: int
    # Git's own fact about it, where there is one.
    removal: FactRow | None = None

    @property
    def note(self) -> str:
        done = {
            StaleCause.DEPENDENCY_DROPPED: "was dropped as a dependency",
            StaleCause.RENAMED: f"was renamed to {self.removal and self.removal.get('object')}",
        }.get(self.cause, f"was {self.cause.lower()}")
        name = f"its commit {self.name}" if self.cause == StaleCause.REVERTED else self.name
        return f"{name} {done}" + (f" in commit {self.commit[:7]}" if self.commit else "")

    @property
    def outdates(self) -> bool:
        """What was said of a file goes with it to its new name."""
        return self.cause != StaleCause.RENAMED


def staleness_of(view: View, version_ids: Sequence[str]) -> dict[str, Staleness]:
    # The fallback keeps no history, and a search in an outage must not fail for that.
    if view.is_of_the_fallback or not (version_ids and view.column(_HAS_HISTORY)[0]):
        return {}
    codes = Codes(view, version_ids)
    affirmed = [code for code in codes.of.values() if not code.fact["negated"]]
    named = sorted({entity["id"] for code in affirmed for entity in code.named})
    dropped = view.by_id(named, _DROPPED) if named else {}
    tied = [(code, thing) for code in affirmed for tie in code.ties if (thing := codes.names(tie.path))]
    since = min((code.last_said for code, _ in tied), default=0) - SECOND
    rewrites = rewrites_of(view, sorted({each for _, thing in tied for each in thing.ids}), since)
    found, kept = {}, kept_records(view)
    for code in affirmed:
        own = {commit.sha for commit in code.commits}
        signs = (*_of_code(code, codes, rewrites), *_of_commits(code), *_of_dependencies(code, dropped))
        # Whoever kept it had those changes before them.
        if others := [each for each in signs if each.commit not in own and each.at > kept.get(code.fact["id"], -OPEN)]:
            found[code.fact["version_id"]] = min(others, key=lambda each: list(StaleCause).index(each.cause))
    return found


def with_staleness(view: View, facts: Sequence[FactRow]) -> list[FactRow]:
    """Each stale one gets a note under `stale`, and is `outdated` unless only a name has changed."""
    found = staleness_of(view, [fact["version_id"] for fact in facts])
    return [
        fact | {"stale": each.note, "outdated": each.outdates} if (each := found.get(fact["version_id"])) else fact
        for fact in facts
    ]


def stale_facts(view: View) -> list[tuple[FactRow, Staleness]]:
    """The latest change first."""
    found, last = [], ordinal(view.valid_at + 1)
    while view.column(_HAS_HISTORY)[0] and (facts := view.column(_CANDIDATES, last=last)):
        stale = staleness_of(view, [fact["version_id"] for fact in facts])
        found += [(fact, stale[fact["version_id"]]) for fact in facts if fact["version_id"] in stale]
        last = facts[-1]["ordinal"]
    return sorted(found, key=lambda each: (-each[1].at, each[0]["ordinal"]))


def rehearse_staleness(view: View) -> None:
    """Runs each statement that `staleness_of` may need, so that Neo4j has planned it."""
    nothing = ["rehearsal"]
    view.column(_HAS_HISTORY)
    Codes(view, nothing)
    kept_records(view)
    work_in(view, nothing)
    deeds_to_symbols(view, nothing)
    next_commits(view, [(0, nothing)])
    rewrites_of(view, nothing, 0)
    view.by_id(nothing, _DROPPED)


def _of_code(code: Code, codes: Codes, rewrites: Sequence[Deed]) -> Iterator[Staleness]:
    """Anything that it names counts. Files that it was only tied to count when none of them is left as it was."""
    # A rule about a file holds for whatever is in it, and saying a thing again vouches for it.
    since = None if code.fact["kind"] in STANDING_KINDS else code.last_said - SECOND

    def of_file(name: str) -> Staleness | None:
        gone = codes.names.departure(name)
        if gone and "object_id" not in gone:
            return _told_by(gone, StaleCause.DELETED, name)
        path = codes.whole(name)
        later = [each for each in rewrites if since is not None and each.at > since and codes.whole(each.path) == path]
        if later:
            return Staleness(StaleCause.REWRITTEN, path, later[-1].sha, later[-1].at)
        return gone and _told_by(gone, StaleCause.RENAMED, name)

    yield from filter(None, map(of_file, code.named_files))
    for name in code.named_symbols:
        if found := _of_symbol(name, codes.deeds.get(name, ()), since):
            yield found
    if not code.named_files:
        signs = [of_file(tie.path) for tie in code.ties]
        yield from [each for each in signs if each] if all(signs) else ()


def _of_symbol(name: str, deeds: Sequence[Deed], since: int | None) -> Staleness | None:
    committed = [deed for deed in deeds if deed.sha]
    last = {deed.path: deed for deed in committed}
    if last and all(deed.verb == "removed" for deed in last.values()):
        return Staleness(StaleCause.DELETED, name, committed[-1].sha, committed[-1].at)
    later = [deed for deed in committed if deed.verb == "rewritten" and since is not None and deed.at > since]
    is_the_only_one = sum(deed.verb != "removed" for deed in last.values()) == 1
    return Staleness(StaleCause.REWRITTEN, name, later[-1].sha, later[-1].at) if later and is_the_only_one else None


def _of_commits(code: Code) -> Iterator[Staleness]:
    reverts = [commit.revert for commit in code.commits if commit.revert]
    if reverts and len(reverts) == len(code.commits) and code.last_said <= reverts[-1][1] + SECOND:
        yield Staleness(StaleCause.REVERTED, code.commits[-1].sha[:7], *reverts[-1])


def _of_dependencies(code: Code, dropped: Mapping[str, FactRow]) -> Iterator[Staleness]:
    """A triple rests on its two ends alone: what it is also about is often what it replaced."""
    fact = code.fact
    ends = [fact[end] for end in ("subject_id", "object_id") if end in fact]
    for entity in code.named:
        if (removal := dropped.get(entity["id"])) and (
            entity["id"] in ends if ends else not _DENIES.search(fact["text"])
        ):
            yield _told_by(removal, StaleCause.DEPENDENCY_DROPPED, entity["name"])


def _told_by(removal: FactRow, cause: StaleCause, name: str) -> Staleness:
    commit = commit_named(":".join(removal.get("source", "").split(":")[:2]))
    return Staleness(cause, name, commit, removal["valid_from"], removal)
