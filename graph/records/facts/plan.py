"""The difference between the versions that a slot has and those that its timeline gives. No database in here."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ....schema import timeline
from ....schema.claims import object_identity, ordinal
from ....schema.drafts import Withdrawal
from ....schema.endings import withdraws
from ....schema.ids import derived_id, digest
from ....schema.kinds import Trust
from ....schema.names import predicate_key
from ....schema.rows import AssertionRow
from ....schema.times import OPEN
from ...store.database import Row

# A version takes these from the assertion that it starts with.
_FROM_LEAD = (
    *("project", "slot", "text", "kind", "subject_key", "predicate", "object_key", "value", "negated", "exclusive"),
    *("about", "confidence", "rule", "tier", "weight", "role", "host", "session", "branch", "source"),
    *("machine", "recorded_by", "said_at"),
)
# A version is the same while these are.
_DIGESTED = ("id", "lead", "slot", "object_key", "valid_from", "valid_to", "reason", "tags", "alternatives", "trust")

FactIdentity = tuple[str, bool]


@dataclass
class Slot:
    assertions: list[AssertionRow] = field(default_factory=list)
    endings: list[Row] = field(default_factory=list)
    # The versions that are believed now, each with `version_id`, `digest`, `lead` and the ids in `support`.
    current: list[Row] = field(default_factory=list)


@dataclass
class Plan:
    close: list[str] = field(default_factory=list)
    create: list[Row] = field(default_factory=list)
    # Pairs of a version and an assertion that supports it.
    support: list[tuple[str, str]] = field(default_factory=list)
    # The successor's assertion, the version it replaced, and whether nothing of that version is left.
    successions: list[tuple[str, str, bool]] = field(default_factory=list)


def fact_identity(assertion: AssertionRow) -> FactIdentity:
    return object_identity(assertion.get("object_key"), assertion.get("value")), assertion["negated"]


def first_recorded(assertions: Sequence[AssertionRow]) -> AssertionRow:
    return min(assertions, key=lambda row: (row["recorded_at"], row["position"], row["id"]))


def fact_id_of(assertions: Sequence[AssertionRow]) -> str:
    first = first_recorded(assertions)
    return first.get("inherited_id", first["id"])


def by_fact(assertions: Sequence[AssertionRow]) -> dict[FactIdentity, list[AssertionRow]]:
    grouped = defaultdict(list)
    for row in assertions:
        grouped[fact_identity(row)].append(row)
    return grouped


def timeline_of(slot: Slot) -> list[timeline.Assertion]:
    return [
        timeline.Assertion(
            row["id"],
            identity,
            row["valid_from"],
            row["valid_to"],
            negated,
            row["exclusive"],
            row["start_stated"],
            row["said_at"],
            row["position"],
            row["trust"],
            tuple(_gaps(row, endings)),
            _withdrawn_until(row, endings),
        )
        for (identity, negated), rows in by_fact(slot.assertions).items()
        for endings in [_endings_of(rows, slot.endings)]
        for row in rows
        if "retracted_at" not in row
    ]


def plan_slot(slot: Slot, now: int, plan: Plan) -> None:
    """Add this slot's changes to `plan`."""
    rows = {row["id"]: row for row in slot.assertions}
    facts = by_fact(slot.assertions)
    fact_ids = {identity: fact_id_of(assertions) for identity, assertions in facts.items()}
    assertions = timeline_of(slot)
    starting = defaultdict(list)
    for assertion in assertions:
        starting[assertion.start].append(assertion)
    new = [assertion for assertion in assertions if rows[assertion.id]["recorded_at"] == now]
    unmatched = {stored["digest"]: stored for stored in slot.current}
    stale, surviving = [], set()
    for version in timeline.versions(assertions):
        lead, support = version.support[0], [assertion.id for assertion in version.support]
        surviving.update(support)
        row = _version_row(fact_ids[lead.fact], version, [rows[each] for each in support])
        stored = unmatched.pop(row["digest"], None)
        if stored and not set(stored["support"]) <= set(support):
            stale.append(stored)
            stored = None
        version_id = stored["version_id"] if stored else derived_id("ver", row["digest"], str(now))
        if not stored:
            times = {"recorded_from": now, "recorded_to": OPEN, "changed_at": now}
            plan.create.append(row | times | {"version_id": version_id})
        linked = set(stored["support"]) if stored else set()
        plan.support.extend((version_id, each) for each in support if each not in linked)
        if version.end != OPEN:
            rivals = [each.id for each in starting[version.end] if timeline.contradicts(each, lead)]
            ends = [each for each in _endings_of(facts[lead.fact], slot.endings) if each["at"] == version.end]
            causes = [each for each in rivals if not stored or rows[each]["recorded_at"] == now]
            causes += [each["by"] for each in ends if "by" in each and (not stored or each["recorded_at"] == now)]
            plan.successions.extend((cause, version_id, False) for cause in dict.fromkeys(causes))
    live = {assertion.id: assertion for assertion in assertions}
    for stored in (*stale, *unmatched.values()):
        plan.close.append(stored["version_id"])
        if (displaced := live.get(stored["lead"])) and displaced.id not in surviving:
            causes = [each.id for each in new if timeline.contradicts(each, displaced)]
            ends = _endings_of(facts[displaced.fact], slot.endings)
            causes += [each["by"] for each in ends if "by" in each and each["recorded_at"] == now]
            plan.successions.extend((cause, stored["version_id"], True) for cause in dict.fromkeys(causes))


def _version_row(fact_id: str, version: timeline.Version, support: Sequence[AssertionRow]) -> Row:
    """Saying a fact again makes a new version only when it adds a reason, a tag, an alternative or trust."""
    lead: Mapping[str, Any] = support[0]
    row = {name: lead[name] for name in _FROM_LEAD if name in lead}
    row |= {
        "id": fact_id,
        "lead": lead["id"],
        "valid_from": version.start,
        "valid_to": version.end,
        "reason": next((each["reason"] for each in support if "reason" in each), None),
        "tags": sorted({tag for each in support for tag in each.get("tags", ())}),
        "alternatives": sorted({name for each in support for name in each.get("alternatives", ())}),
        "trust": max(each["trust"] for each in support),
    }
    return row | {
        "digest": digest(json.dumps([row.get(name) for name in _DIGESTED])),
        "ordinal": ordinal(version.start, fact_id),
        "predicate_key": predicate_key(lead["predicate"]) if "predicate" in lead else None,
    }


def _endings_of(fact: Sequence[AssertionRow], endings: Sequence[Row]) -> list[Row]:
    if not endings:
        return []
    claims, first = {row["claim"] for row in fact}, fact[0]
    return [ending for ending in endings if ending.get("claim") in claims or _withdraws(ending, first)]


def _withdraws(ending: Row, assertion: AssertionRow) -> bool:
    if "object_key" not in ending or ending["object_key"] != assertion.get("object_key") or assertion["negated"]:
        return False
    withdrawal = Withdrawal(ending["object_key"], ending.get("subject"), ending.get("predicate"))
    return any(withdraws(withdrawal, assertion[name], assertion["predicate"]) for name in ("subject", "subject_key"))


def _gaps(assertion: AssertionRow, endings: Sequence[Row]) -> Iterator[timeline.Interval]:
    flat = assertion.get("gaps", ())
    yield from zip(flat[::2], flat[1::2], strict=True)
    for ending in endings:
        if assertion["valid_from"] < ending["at"] and _may_end(ending, assertion):
            yield ending["at"], ending.get("until", OPEN)


def _withdrawn_until(assertion: AssertionRow, endings: Sequence[Row]) -> int:
    """As in the timeline, a defaulted start gives way to an earlier date that was stated later."""
    backdated = (
        ending.get("until", OPEN)
        for ending in endings
        if ending.get("start_stated") and not assertion["start_stated"] and _may_end(ending, assertion)
        if ending["at"] <= assertion["valid_from"] and assertion["said_at"] < ending["said_at"]
    )
    return int(max(backdated, default=-OPEN))


def _may_end(ending: Row, assertion: AssertionRow) -> bool:
    withdraws_approved = "object_key" in ending and assertion["trust"] == Trust.APPROVED
    return ending["trust"] >= assertion["trust"] and not withdraws_approved
