"""Counting what a store holds."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import tzinfo

from ...schema.kinds import Tier
from ...schema.times import SECOND, format_instant
from ..queries.view import View, believed, holds

# Every zone's offset is a whole number of these, so none of them spans two months.
_QUARTER_HOUR = 900 * SECOND

_GROUPS = f"""
MATCH (o:Observation) WHERE o.project = $name AND o.recorded_at <= $k AND o.recorded_to > $k AND o.at < $before
  AND coalesce(o.expires_at, $OPEN) > $v
RETURN 'observations' AS what, o.tier AS tier, o.role AS kind, o.host AS host, o.at / $step AS at,
       count(*) AS count, sum(size(o.text)) AS chars
UNION ALL
MATCH (f:Fact) WHERE f.project = $name AND f.ordinal IS NOT NULL AND {holds("f")}
RETURN 'facts' AS what, f.tier AS tier, f.kind AS kind, f.host AS host, f.said_at / $step AS at,
       count(*) AS count, sum(size(f.text)) AS chars
UNION ALL
MATCH (s:Summary {{project: $name, kind: 'FOLD'}}) WHERE {believed("s")} AND s.last_at < $before
RETURN 'folds' AS what, 'EPISODIC' AS tier, 'FOLD' AS kind, null AS host, s.last_at / $step AS at,
       count(*) AS count, sum(size(s.text)) AS chars
UNION ALL
MATCH (s:Session) WHERE s.project = $name AND s.started_at < $before AND s.recorded_at <= $k
RETURN 'sessions' AS what, null AS tier, null AS kind, null AS host, null AS at, count(*) AS count, 0 AS chars
"""


@dataclass
class Tally:
    totals: Counter[str] = field(default_factory=Counter)
    tiers: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(Tier, 0)))
    kinds: Counter[str] = field(default_factory=Counter)
    hosts: Counter[str] = field(default_factory=Counter)
    projects: Counter[str] = field(default_factory=Counter)
    months: Counter[str] = field(default_factory=Counter)
    chars: int = 0


def tally(view: View, projects: Sequence[str], zone: tzinfo | None) -> Tally:
    found = Tally()
    for name in projects:
        for row in view.read(_GROUPS, name=name, step=_QUARTER_HOUR):
            count = row["count"]
            found.totals[row["what"]] += count
            if row["tier"]:
                found.tiers[row["tier"]] += count
                found.kinds[row["kind"]] += count
                found.hosts[row["host"] or "none"] += count
                found.projects[name] += count
                found.months[format_instant(row["at"] * _QUARTER_HOUR, zone)[:7]] += count
                found.chars += row["chars"]
    return found


def bytes_under(folder: str) -> int:
    """What its files take on the disk. Neo4j reserves room in sparse ones."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            try:
                status = os.lstat(os.path.join(parent, name))
            except OSError:  # Logs rotate, and indexes merge their files.
                continue
            total += min(status.st_size, getattr(status, "st_blocks", status.st_size) * 512)
    return total
