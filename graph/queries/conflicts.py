"""The conflicts among the facts that hold in a view."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...schema import conflicts
from ...schema.branches import note_of
from ...schema.conflicts import Cause
from ...schema.kinds import Trust
from ...schema.rows import FactRow
from ...schema.vocabulary import FILLS_ROLE
from ..store.database import Row
from .view import View, holds

# Facts stated as triples by one trusted caller, as a bulk import's are, cannot conflict and are not fetched.
_SHARED_SLOTS = f"""
MATCH (f:Fact) WHERE f.project = $project AND f.ordinal IS NOT NULL AND {holds("f")}
WITH f.slot AS slot, collect(f) AS facts WHERE size(facts) > 1
  AND any(f IN facts WHERE f.rule = $role OR f.trust <> {Trust.USER:d})
RETURN [f IN facts | properties(f)] AS facts
"""
_WITHDRAWN_BUT_HOLDING = f"""
MATCH (e:Ending) WHERE e.project = $project AND e.object_key IS NOT NULL AND e.recorded_at <= $k
MATCH (:Assertion {{id: e.by}})<-[stated:STATED_BY]-(later:Fact) WHERE stated.recorded_at <= $k AND {holds("later")}
CALL (e) {{
  MATCH (f:Fact) WHERE f.project = $project AND f.object_key = e.object_key AND f.ordinal IS NOT NULL RETURN f
  UNION MATCH (f:Fact) WHERE f.project = $project AND f.subject_key = e.object_key AND f.ordinal IS NOT NULL
    AND f.predicate_key STARTS WITH 'version' RETURN f
}}
WITH e, later, f WHERE {holds("f")} AND NOT f.negated AND f.valid_from < e.at AND f.id <> later.id
RETURN properties(e) AS ending, properties(f) AS earlier, properties(later) AS later
"""
_REPLACED_BUT_HOLDING = f"""
WHERE e.claim IS NOT NULL AND e.inferred AND e.recorded_at <= $k
MATCH (:Assertion {{id: e.by}})<-[stated:STATED_BY]-(later:Fact) WHERE stated.recorded_at <= $k AND {holds("later")}
MATCH (a:Assertion {{project: e.project, slot: e.slot}})<-[:STATED_BY]-(f:Fact)
WHERE a.claim = e.claim AND {holds("f")} AND f.valid_from < e.at AND f.id <> later.id
RETURN DISTINCT properties(f) AS earlier, properties(later) AS later, e.guessed AND e.trust >= f.trust AS guessed
"""
_OF_PROJECT = "MATCH (e:Ending {project: $project})"
_OF_FACTS = """
UNWIND $versions AS version MATCH (:Fact {version_id: version})-[:STATED_BY]->(said)
WITH DISTINCT said.project AS project, said.claim AS claim MATCH (e:Ending {project: project, claim: claim})"""
_DISMISSED = "MATCH (d:Dismissal) WHERE d.project IN $projects AND d.recorded_at <= $k RETURN d.conflict AS id"


@dataclass(frozen=True)
class Conflict:
    earlier: FactRow
    later: FactRow
    cause: Cause

    @property
    def id(self) -> str:
        return conflicts.conflict_id(self.earlier["id"], self.later["id"])

    def resolution(self, keep: str) -> Row:
        """The body of the event that resolves it."""
        facts = {"earlier": self.earlier["id"], "later": self.later["id"], "later_lead": self.later["lead"]}
        return {"conflict": self.id, "keep": keep, **facts, "at": self.later["valid_from"]}


def open_conflicts(view: View) -> list[Conflict]:
    """Newest first."""
    found = [
        Conflict(earlier, later, cause)
        for row in view.read(_SHARED_SLOTS, role=FILLS_ROLE)
        for earlier, later, cause in conflicts.in_slot(row["facts"])
    ]
    found += [
        Conflict(row["earlier"], row["later"], doubt)
        for row in view.read(_WITHDRAWN_BUT_HOLDING)
        if (doubt := conflicts.despite(row["ending"], row["earlier"]))
    ]
    found += [
        Conflict(row["earlier"], row["later"], Cause.RIVALS if row["guessed"] else Cause.TRUST)
        for row in view.read(_OF_PROJECT + _REPLACED_BUT_HOLDING)
    ]
    return _unsettled(view, found)


def with_later_words(view: View, facts: Sequence[FactRow]) -> list[FactRow]:
    """Each that a later statement may have replaced gets the newest such text under `later_word`."""
    versions = [fact["version_id"] for fact in facts]
    rows = view.read(_OF_FACTS + _REPLACED_BUT_HOLDING, versions=versions) if versions else []
    rivals = _unsettled(view, [Conflict(row["earlier"], row["later"], Cause.RIVALS) for row in rows if row["guessed"]])
    later = {each.earlier["id"]: each.later["text"] for each in reversed(rivals)}
    return [fact | {"later_word": later[fact["id"]]} if fact["id"] in later else fact for fact in facts]


def _unsettled(view: View, found: Sequence[Conflict]) -> list[Conflict]:
    # What differs between branches is no conflict until they meet.
    found = [each for each in found if note_of(each.earlier) == note_of(each.later)]
    dismissed = {row["id"] for row in view.read(_DISMISSED)} if found else set()
    distinct = {conflict.id: conflict for conflict in reversed(found) if conflict.id not in dismissed}
    return sorted(distinct.values(), key=lambda conflict: (-conflict.later["valid_from"], conflict.id))
