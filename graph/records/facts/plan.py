"""The difference between the versions that a slot has and those that its timeline gives. No database in here."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ....schema import branching, timeline
from ....schema.branches import Line, label, line_of, retirements, stored_retirements
from ....schema.branching import takes_effect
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
# With the branch that it was said on.
_Ending = tuple[Row, Line | None]


@dataclass
class Slot:
    assertions: list[AssertionRow] = field(default_factory=list)
    endings: list[Row] = field(default_factory=list)
    # The versions that are believed now, each with `version_id`, `digest`, `lead` and the ids in `support`.
    current: list[Row] = field(default_factory=list)
    # What became of the branches that any of it was said on.
    outcomes: Sequence[Row] = ()

    def line_of(self, said: Mapping[str, Any]) -> Line | None:
        return line_of(said, self.outcomes)


@dataclass
class Plan:
    close: list[str] = field(default_factory=list)
    create: list[Row] = field(default_factory=list)
    # Pairs of a version and an assertion that supports it.
    support: list[tuple[str, str]] = field(default_factory=list)
    # The successor's assertion, the version it replaced, and whether nothing of that version is left.
    successions: list[tuple[str, str, bool]] = field(default_factory=list)
    # The versions that stay, with the branches that have retired them for themselves, where those have changed.
    retirements: list[tuple[str, Row]] = field(default_factory=list)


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
            tuple(_gaps(row, line, endings)),
            _withdrawn_until(row, [ending for ending, its_line in endings if its_line == line]),
            line,
            tuple(_ended_on(row, line, endings)),
            overrules=frozenset(row.get("overrules", ())),
        )
        for (identity, negated), rows in by_fact(slot.assertions).items()
        for endings in [[(each, slot.line_of(each)) for each in _endings_of(rows, slot.endings)]]
        for row in rows
        if "retracted_at" not in row
        for line in [slot.line_of(row)]
    ]


def plan_slot(slot: Slot, now: int, plan: Plan) -> None:
    """Add this slot's changes to `plan`."""
    rows = {row["id"]: row for row in slot.assertions}
    facts = by_fact(slot.assertions)
    fact_ids = {identity: fact_id_of(assertions) for identity, assertions in facts.items()}
    assertions = timeline_of(slot)
    starting = defaultdict(list)
    for assertion in assertions:
        for start in {assertion.start, takes_effect(assertion.start, assertion.line, None)}:
            starting[start].append(assertion)
    new = [assertion for assertion in assertions if rows[assertion.id]["recorded_at"] == now]
    unmatched = {stored["digest"]: stored for stored in slot.current}
    stale, surviving = [], set()
    for version in branching.versions(assertions):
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
            plan.create.append(row | times | {"version_id": version_id} | _retirements({}, version, now))
        elif changed := _retirements(stored, version, now):
            plan.retirements.append((version_id, changed))
        linked = set(stored["support"]) if stored else set()
        plan.support.extend((version_id, each) for each in support if each not in linked)
        if version.end != OPEN:
            on = lead.line if version.branches else None
            arriving = (each for each in starting[version.end] if _reaches(each, on) == version.end)
            rivals = [each.id for each in arriving if timeline.contradicts(each, lead)]
            ends = _endings_of(facts[lead.fact], slot.endings)
            ends = [each for each in ends if takes_effect(each["at"], slot.line_of(each), on) == version.end]
            causes = [each for each in rivals if not stored or rows[each]["recorded_at"] == now]
            causes += [each["by"] for each in ends if "by" in each and (not stored or each["recorded_at"] == now)]
            plan.successions.extend((cause, version_id, False) for cause in dict.fromkeys(causes))
    live = {assertion.id: assertion for assertion in assertions}
    for stored in (*stale, *unmatched.values()):
        plan.close.append(stored["version_id"])
        if (displaced := live.get(stored["lead"])) and displaced.id not in surviving:
            on = displaced.line
            causes = [each.id for each in new if _reaches(each, on) < OPEN and timeline.contradicts(each, displaced)]
            ends = _endings_of(facts[displaced.fact], slot.endings)
            ends = [each for each in ends if takes_effect(each["at"], slot.line_of(each), on) < OPEN]
            causes += [each["by"] for each in ends if "by" in each and each["recorded_at"] == now]
            plan.successions.extend((cause, stored["version_id"], True) for cause in dict.fromkeys(causes))


def _reaches(assertion: timeline.Assertion, on: Line | None) -> int:
    """From when it contradicts what holds on a line. The main line contradicts nothing on a branch."""
    return takes_effect(assertion.start, assertion.line, on) if on in (None, assertion.line) else OPEN


def _retirements(stored: Row, version: timeline.Version, now: int) -> Row:
    """Empty if they are as stored. They have their own recorded times, since elsewhere the version is unchanged."""
    before = list(retirements(stored))
    after = [(*each[:4], now) if each[4] == OPEN and each[:3] not in version.retired_on else each for each in before]
    after += [
        (*each, now, OPEN) for each in version.retired_on if (*each, OPEN) not in [(*b[:3], b[4]) for b in before]
    ]
    return {} if after == before else stored_retirements(after)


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
    where = label(version.branches, version.state) if version.branches else {}
    return (
        row
        | where
        | {
            "digest": digest(json.dumps([*(row.get(name) for name in _DIGESTED), *where.values()])),
            "ordinal": ordinal(version.start, fact_id),
            "predicate_key": predicate_key(lead["predicate"]) if "predicate" in lead else None,
        }
    )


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


def _gaps(assertion: AssertionRow, line: Line | None, endings: Sequence[_Ending]) -> Iterator[timeline.Interval]:
    flat = assertion.get("gaps", ())
    yield from zip(flat[::2], flat[1::2], strict=True)
    for ending, its_line in endings:
        at, start = takes_effect(ending["at"], its_line, line), assertion["valid_from"]
        # Unless it names the fact, it cannot mean what it has not seen land.
        if ending.get("inferred") or "object_key" in ending:
            start = takes_effect(start, line, its_line)
        if start < at < OPEN and _may_end(ending, assertion):
            yield at, ending.get("until", OPEN)


def _ended_on(
    assertion: AssertionRow, line: Line | None, endings: Sequence[_Ending]
) -> Iterator[tuple[Line, int, int]]:
    for ending, its_line in endings:
        if its_line and its_line != line and _may_end(ending, assertion):
            yield its_line, ending["at"], ending.get("until", OPEN)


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
    is_overruled = any(each in (ending.get("id"), ending.get("by")) for each in assertion.get("overrules", ()))
    return ending["trust"] >= assertion["trust"] and not withdraws_approved and not is_overruled
