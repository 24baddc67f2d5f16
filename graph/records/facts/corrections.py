"""Putting one version of a fact right. Afterwards it holds just as the correction says, or nothing has changed."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from ....schema import timeline
from ....schema.errors import Conflict
from ....schema.ids import derived_id
from ....schema.rewording import reworded
from ....schema.rows import AssertionRow, FactRow
from ....schema.times import OPEN, format_instant
from ...settings import zone_of
from ..write import Write
from .endings import add_gaps, retract_assertions
from .plan import fact_identity, timeline_of
from .slots import load_slots, refresh_slots
from .statements import Statement, placed_rows, store_assertions
from .targets import assertions_of, require_changeable, versions_of

_REPLACED = "MATCH (:Fact {id: row})-[:SUPERSEDES]->(old) RETURN DISTINCT old.id AS id"
_SUCCESSORS = """
MATCH (f:Fact)-[:SUPERSEDES]->(:Fact {version_id: $version}) WITH DISTINCT f.id AS id
MATCH (f:Fact {id: id}) WHERE f.recorded_to = $OPEN RETURN properties(f) AS fact
"""
_EVIDENCE = "MATCH (:Fact {version_id: row})-[:EVIDENCE]->(o) RETURN DISTINCT o.id AS id"
_ENDINGS_BY = "MATCH (e:Ending {by: row}) WHERE e.retracted_at IS NULL RETURN properties(e) AS ending"
_MOVE_ENDING = """
MATCH (e:Ending {by: row.by}) WHERE e.id = row.id SET e.retracted_at = $now
CREATE (moved:Ending) SET moved = row.moved
"""
# The turn is not outdated by this, but will be when the corrected fact no longer holds.
_MEND = """
MATCH (old:Assertion {id: $old})-[:SAID_IN]->(o), (new:Assertion {id: $new})
SET old.mended_at = $now CREATE (new)-[:SAID_IN]->(o)
"""
_LINK = """
MATCH (:Assertion {id: $id})<-[:STATED_BY]-(new:Fact), (old:Fact {id: row})
WHERE new.recorded_to = $OPEN AND old.id <> new.id
  AND (old.recorded_to = $now AND old.valid_from >= $since OR old.recorded_to = $OPEN AND old.valid_to = $since
    OR old.recorded_to = $OPEN AND old.version_id = $version)
MERGE (new)-[link:SUPERSEDES {displaced: old.recorded_to = $now}]->(old) ON CREATE SET link.recorded_at = $now
"""


def correct(write: Write, said: Statement, fact_id: str, version_start: int, reason: str | None) -> FactRow:
    """`said` has the new sentence and its period. An empty `reason` removes the old one. Returns what was corrected."""
    stated = assertions_of(write, fact_id)
    require_changeable(stated, by_reviewer=False)
    versions = versions_of(write, stated)
    old = next((each for each in versions if each["valid_from"] == version_start), None)
    if old is None:
        raise Conflict(f"The fact {fact_id} has changed since it was shown. Look at it again.")
    said = _inheriting(said, old, next(each for each in stated if each["id"] == old["lead"]), reason)
    (new,) = placed_rows(write, [said])
    since, until = new["valid_from"], new["valid_to"]
    slot = load_slots(write, [new["slot"]])[new["slot"]]
    own = [each for each in slot.assertions if fact_identity(each) == fact_identity(new)]
    is_same = any(each["id"] == old["lead"] for each in own)

    # Earlier statements of the new fact would join its version, and lend it their wording.
    joined = [
        each
        for each in versions_of(write, own)
        if each["valid_from"] < until and since <= each["valid_to"] and each["version_id"] != old["version_id"]
    ]
    new["valid_from"] = start = min([since, *(each["valid_from"] for each in joined)])
    next_start = min((each["valid_from"] for each in versions if each["valid_from"] > version_start), default=OPEN)
    slots = _cut(write, stated, min(since, version_start) if is_same else since, next_start)
    slots |= _cut(write, own, start, until)
    replaced = _replaced_through(write, old["id"])
    for each in replaced if since < version_start else ():
        slots |= _cut(write, assertions_of(write, each), since, version_start)
    if is_same and next_start == OPEN:
        slots |= _take_over(write, [each for each in stated if each["valid_from"] >= version_start], new)

    if until < OPEN and all(each["valid_to"] == OPEN for each in stated if each["id"] == old["lead"]):
        # An end, and not a bounded exception, after which the value before it would resume.
        new["valid_to"], new["gaps"] = OPEN, [until, OPEN]
    new["overrules"] = [each["id"] for each in (*slot.assertions, *slot.endings)]
    evidence = write.each([each["version_id"] for each in (old, *joined)], _EVIDENCE)
    store_assertions(write, [replace(said, draws_on=tuple((row["id"], False) for row in evidence))], [new])
    if is_same:
        write.run(_MEND, old=old["lead"], new=new["id"])
    successors = [row["fact"] for row in write.run(_SUCCESSORS, version=old["version_id"])]
    refresh_slots(write, {*slots, new["slot"]})
    _refuse_rivals(write, new, until, [each for each in successors if each["valid_from"] >= old["valid_to"]])
    write.each([old["id"], *replaced], _LINK, id=new["id"], since=since, version=old["version_id"])
    return old


def _inheriting(said: Statement, old: FactRow, lead: AssertionRow, reason: str | None) -> Statement:
    gathered = {name: value for name, value in old.items() if name in ("reason", "tags", "alternatives")}
    draft = reworded(cast(AssertionRow, {**lead, **gathered}), said.draft)
    branch = next(iter(old.get("unlanded_on", ())), None)
    draft = replace(
        draft,
        valid_from=said.draft.valid_from,
        valid_to=said.draft.valid_to,
        reason=draft.reason if reason is None else reason or None,
        host=said.draft.host,
        branch=branch,
        unlanded=bool(branch) or None,
    )
    return replace(said, draft=draft)


def _cut(write: Write, assertions: Sequence[AssertionRow], start: int, end: int) -> set[str]:
    if any(each["valid_from"] < end and start < each["valid_to"] for each in versions_of(write, assertions)):
        require_changeable(assertions, by_reviewer=False)
    add_gaps(write, {each["id"]: [(start, end)] for each in assertions if "retracted_at" not in each})
    return {each["slot"] for each in assertions}


def _replaced_through(write: Write, fact_id: str) -> list[str]:
    """What it replaced, what that replaced, and so on."""
    found, latest = {fact_id}, {fact_id}
    while latest := {row["id"] for row in write.each(sorted(latest), _REPLACED)} - found:
        found |= latest
    return sorted(found - {fact_id})


def _take_over(write: Write, mended: Sequence[AssertionRow], new: AssertionRow) -> set[str]:
    """They give way to `new`, and what they ended now ends where it starts."""
    endings = [row["ending"] for row in write.each([each["id"] for each in mended], _ENDINGS_BY)]
    slots = {each["slot"] for each in endings if "slot" in each}
    moved = {"at": new["valid_from"], "by": new["id"], "recorded_at": write.recorded_at}
    rows = [each | {"moved": each | moved | {"id": derived_id("end", new["id"], each["id"])}} for each in endings]
    write.each(rows, _MOVE_ENDING)
    return slots | retract_assertions(write, mended)


def _refuse_rivals(write: Write, new: AssertionRow, until: int, successors: Sequence[FactRow]) -> None:
    """What came after the corrected fact was not on show, so it is not replaced in passing."""
    slot = load_slots(write, [new["slot"]])[new["slot"]]
    assertions = timeline_of(slot)
    own = next(each for each in assertions if each.id == new["id"])
    rivals = {each.id for each in assertions if each.order > own.order and timeline.contradicts(each, own)}
    clashing = versions_of(write, [each for each in slot.assertions if each["id"] in rivals])
    for rival in (*successors, *clashing):
        is_other = (rival["slot"], fact_identity(cast(AssertionRow, rival))) != (new["slot"], fact_identity(new))
        is_here = rival.get("unlanded_on", []) == ([new["branch"]] if new.get("unlanded") else [])
        if is_other and is_here and rival["valid_from"] < until and own.start < rival["valid_to"]:
            start = format_instant(rival["valid_from"], zone_of(write.backend.home))
            raise Conflict(
                f'"{rival["text"]}" ({rival["id"]}) takes its place from {start}. '
                "Let this one end by then, or correct or retract that one first."
            )
