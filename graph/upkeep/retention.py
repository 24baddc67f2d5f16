"""Which observations the rules of retention would erase."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ...schema.errors import BadInput
from ...schema.kinds import Role, Trust
from ...schema.settings import Retention
from ...schema.times import DAY, OPEN
from ..home import Home
from ..queries.view import View
from ..settings import load
from ..store.database import Row

_READ_AT_ONCE = 5_000
_PER_EVENT = 500
_MEGABYTE = 1_000_000

# Cypher: the observation `o` must stay. An imported document would never come back once it had a tombstone.
SPARED = f"""(
  EXISTS {{ MATCH (f:Fact)-[:EVIDENCE]->(o) WHERE f.recorded_to = $OPEN
            AND (f.valid_to > $v OR f.trust = {Trust.APPROVED.value}) }}
  OR coalesce(head(COLLECT {{ MATCH (s:Signal {{record: o.id}}) WHERE s.kind IN ['PIN', 'UNPIN']
                             RETURN s.kind = 'PIN' ORDER BY s.recorded_at DESC, s.position DESC LIMIT 1 }}), false)
  OR (o.role = 'DOCUMENT' AND o.source IS NOT NULL AND o.recorded_to = $OPEN)
  OR o.awaits_reading IS NOT NULL
)"""
_IDS = """
MATCH (o:Observation) WHERE o.project = $project AND o.at IS NOT NULL WITH o ORDER BY o.at RETURN collect(o.id) AS ids
"""
_FACTS_OF = f"""
UNWIND $ids AS id MATCH (o:Observation {{id: id}})
RETURN collect([id, o.role, o.at, o.expires_at, size(o.text), {SPARED}]) AS rows
"""


@dataclass
class Expired:
    known_at: int
    ids: list[str] = field(default_factory=list)
    by_rule: Counter[str] = field(default_factory=Counter)
    chars: int = 0
    chars_left: int = 0
    # Those that a rule named, and that must stay.
    spared: int = 0

    def bodies(self) -> Iterator[Row]:
        """Of `retention` events."""
        for start in range(0, len(self.ids), _PER_EVENT):
            yield {"ids": self.ids[start : start + _PER_EVENT]}


def expired(view: View, rules: Retention) -> Expired:
    found = Expired(view.known_at)
    ids = view.read(_IDS)[0]["ids"]
    parts = (view.read(_FACTS_OF, ids=ids[at : at + _READ_AT_ONCE]) for at in range(0, len(ids), _READ_AT_ONCE))
    rows = [row for part in parts for row in part[0]["rows"]]
    found.chars_left = sum(row[4] for row in rows)
    rule_of = {row[0]: _rule_by_age(rules, view.valid_at, *row[1:4]) for row in rows} if rules.enabled else {}
    # The cap comes last, since the other rules may make room enough. It takes tool output first, oldest first.
    rows.sort(key=lambda row: (not rule_of.get(row[0]), row[1] != Role.TOOL))
    for record_id, _, _, _, chars, spared in rows:
        over = 0 < rules.max_megabytes * _MEGABYTE < found.chars_left
        if not (rule := rule_of.get(record_id) or (over and "size cap")):
            break
        if spared:
            found.spared += 1
        else:
            found.ids.append(record_id)
            found.by_rule[rule] += 1
            found.chars += chars
            found.chars_left -= chars
    return found


def _rule_by_age(rules: Retention, now: int, role: str, at: int, expires_at: int | None) -> str | None:
    if (expires_at or OPEN) <= now:
        return "expired note"
    if role == Role.TOOL and 0 < rules.tool_output_days * DAY < now - at:
        return "tool output age"
    return "time to live" if 0 < rules.ttl_days * DAY < now - at else None


def rules_for(home: Home, project: str, given: Mapping[str, Any]) -> Retention:
    """Those that are given for one run, if any are, or else the settings if they cover the project."""
    if chosen := {name: value for name, value in given.items() if value is not None}:
        try:
            return Retention(**chosen)
        except ValueError as error:
            raise BadInput(f"In the rules of retention, {error}") from None
    settings = load(home, Retention)
    return settings if settings.covers(project) else Retention()
