"""Endings of one fact, by its claims, or of whatever has a withdrawn object. Functions return the slots touched."""

from collections.abc import Mapping, Sequence

from ....schema.branches import stamp_of
from ....schema.drafts import Withdrawal
from ....schema.files import SHARED
from ....schema.ids import derived_id
from ....schema.kinds import Trust
from ....schema.names import entity_key
from ....schema.rows import AssertionRow
from ....schema.timeline import Interval
from ....schema.times import OPEN
from ...store.database import Row
from ..entities import find_entities
from ..write import Write
from .targets import assertions_of, require_changeable

_CREATE = "CREATE (e:Ending {project: $project, recorded_at: $now}) SET e += row"


def end_fact(
    write: Write,
    cause_id: str,
    assertions: Sequence[AssertionRow],
    at: int,
    trust: int,
    by: str | None = None,
    stamp: Row | None = None,
) -> str:
    """With a `stamp`, it ends only on that branch until that lands."""
    claims = {assertion["claim"] for assertion in assertions}
    slot: str = assertions[0]["slot"]
    shared = {"slot": slot, "at": at, "trust": trust, "by": by, **(stamp or {})}
    write.each([shared | {"id": derived_id("end", cause_id, claim), "claim": claim} for claim in claims], _CREATE)
    return slot


def supersede(write: Write, fact_id: str, successor: AssertionRow) -> str:
    """Unlike a plain end, this also takes the assertions so far that start after the successor does."""
    assertions = assertions_of(write, fact_id)
    if successor.get("rule") == SHARED:
        return _follow_shared(write, assertions, successor)
    require_changeable(assertions, successor["trust"] == Trust.APPROVED)
    at, order = successor["valid_from"], (successor["recorded_at"], successor["position"])
    later = [
        each for each in assertions if each["valid_from"] >= at and (each["recorded_at"], each["position"]) < order
    ]
    if stamp := stamp_of(successor):  # Those of other lines are reached when it lands.
        later = [each for each in later if each.get("unlanded") and each["branch"] == successor["branch"]]
    add_gaps(write, {each["id"]: [(at, OPEN)] for each in later})
    if later:  # They start after it, and would otherwise put an end to it in their turn.
        overruled = [each["id"] for each in later]
        write.run("MATCH (a:Assertion {id: $id}) SET a.overrules = $ids", id=successor["id"], ids=overruled)
    return end_fact(write, successor["id"], assertions, at, successor["trust"], successor["id"], stamp)


def _follow_shared(write: Write, assertions: Sequence[AssertionRow], successor: AssertionRow) -> str:
    """The shared folder ends only its own entries. Against anything else it raises a conflict."""
    slot: str = assertions[0]["slot"]
    is_its_own = all(each.get("rule") == SHARED for each in assertions)
    at = max(successor["valid_from"], *(each["valid_from"] + 1 for each in assertions))
    ending = {"slot": slot, "at": at, "trust": successor["trust"], "by": successor["id"], "inferred": True}
    ending |= {} if is_its_own else {"guessed": True}
    claims = {each["claim"] for each in assertions}
    write.each(
        [ending | {"id": derived_id("end", successor["id"], claim), "claim": claim} for claim in claims], _CREATE
    )
    return slot


def add_gaps(write: Write, gaps: Mapping[str, Sequence[Interval]]) -> None:
    """Gaps are stored flat: from, to, from, to."""
    write.each(
        [[assertion_id, [bound for gap in intervals for bound in gap]] for assertion_id, intervals in gaps.items()],
        "MATCH (a:Assertion {id: row[0]}) SET a.gaps = coalesce(a.gaps, []) + row[1]",
    )


def record_withdrawals(write: Write, withdrawals: Sequence[tuple[AssertionRow, Withdrawal]]) -> set[str]:
    entities = find_entities(write, (entity_key(withdrawal.object) for _, withdrawal in withdrawals))
    rows: list[Row] = []
    for assertion, withdrawal in withdrawals:
        key = entity_key(withdrawal.object)
        ending = {
            "id": derived_id("end", assertion["id"], repr(withdrawal)),
            "object_key": entities[key].key if key in entities else key,
            "subject": withdrawal.subject,
            "predicate": withdrawal.predicate,
            "at": assertion["valid_from"],
            "until": assertion["valid_to"],
            "by": assertion["id"],
        }
        rows.append(
            ending | stamp_of(assertion) | {name: assertion[name] for name in ("start_stated", "said_at", "trust")}
        )
    write.each(list({row["id"]: row for row in rows}.values()), _CREATE)
    return slots_with_objects(write, [row["object_key"] for row in rows])


def slots_withdrawn_by(write: Write, assertion_ids: Sequence[str]) -> set[str]:
    endings = write.each(
        assertion_ids,
        "MATCH (e:Ending {by: row}) WHERE e.object_key IS NOT NULL OR e.inferred "
        "RETURN e.object_key AS key, e.slot AS slot",
    )
    inferred = {row["slot"] for row in endings if row["slot"]}
    return inferred | slots_with_objects(write, [row["key"] for row in endings if row["key"]])


def slots_with_objects(write: Write, object_keys: Sequence[str]) -> set[str]:
    rows = write.each(
        sorted(set(object_keys)),
        "MATCH (a:Assertion {project: $project, object_key: row}) RETURN DISTINCT a.slot AS slot",
    )
    return {row["slot"] for row in rows}


def retract_assertions(write: Write, assertions: Sequence[AssertionRow]) -> set[str]:
    """What they withdrew holds again, since they were never true."""
    ids = [each["id"] for each in assertions if "retracted_at" not in each]
    write.each(
        ids,
        "MATCH (a:Assertion {id: row}) SET a.retracted_at = $now "
        "WITH a MATCH (e:Ending {by: a.id}) WHERE (e.object_key IS NOT NULL OR e.inferred) "
        "AND e.retracted_at IS NULL SET e.retracted_at = $now",
    )
    return {each["slot"] for each in assertions} | slots_withdrawn_by(write, ids)


def reinstate_assertions(write: Write, assertions: Sequence[AssertionRow]) -> set[str]:
    """Undoes `retract_assertions`, so what they had withdrawn ends again."""
    ids = [each["id"] for each in assertions]
    write.each(
        ids,
        "MATCH (a:Assertion {id: row}) "
        "WITH [a] + COLLECT { MATCH (e:Ending {by: a.id}) WHERE e.retracted_at = a.retracted_at RETURN e } AS lifted "
        "UNWIND lifted AS n SET n.once_retracted = coalesce(n.once_retracted, []) + [n.retracted_at, $now] "
        "REMOVE n.retracted_at",
    )
    return {each["slot"] for each in assertions} | slots_withdrawn_by(write, ids)
