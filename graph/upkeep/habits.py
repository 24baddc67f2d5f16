"""What a project's sessions have in common: its patterns and its profile."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ...extractors.summaries.calls import Turn
from ...extractors.summaries.patterns import LEAST_SESSIONS, Pattern, PatternKind, patterns_in
from ...schema.kinds import FactKind, Tier, Trust
from ...schema.rows import FactRow
from ..home import Home
from ..queries.briefing import newest_facts
from ..queries.view import View, holds
from .episodes import HAPPENED
from .lives import strengths

# Habits change, so only the latest calls count.
_RECENT_CALLS = 30_000
_SHOWN = 10
_CANDIDATE_FACTS = 100

_CALLS = f"""
MATCH (o:Observation) WHERE o.project = $project AND {HAPPENED} AND o.role = 'TOOL' AND o.session IS NOT NULL
WITH o ORDER BY o.project DESC, o.at DESC LIMIT $most WITH o ORDER BY o.at, o.position, o.id
RETURN collect([o.id, o.role, CASE WHEN o.failed THEN left(o.text, 2500) ELSE '' END,
                o.at, o.session, o.tool, o.command, o.files, o.failed]) AS calls
"""
_LESSONS = f"""
MATCH (f:Fact) WHERE f.project = $project AND f.ordinal IS NOT NULL AND {holds("f")} AND f.kind = 'LESSON'
MATCH (f)-[link:STATED_BY]->(a) WHERE link.recorded_at <= $k AND a.session IS NOT NULL AND a.found_in IS NULL
WITH f, a ORDER BY a.said_at DESC
WITH f, count(DISTINCT a.session) AS sessions,
  collect([(a)-[:SAID_IN]->(o) | [o.id, o.role, '', o.at, o.session]]) AS said
WHERE sessions >= $least RETURN f.id AS id, f.text AS text, sessions, said[..5] AS said
"""
_SUBJECTS = f"""
MATCH (o:Observation) WHERE o.project = $project AND {HAPPENED} AND o.role <> 'TOOL'
WITH o ORDER BY o.project DESC, o.at DESC LIMIT $most
MATCH (o)-[m:MENTIONS]->(e:Entity) WHERE m.recorded_at <= $k AND e.kind IN ['technology', 'package', 'service']
WITH e.name AS name, count(DISTINCT coalesce(o.session, o.id)) AS count, count(o) AS mentions
RETURN name, count ORDER BY count DESC, mentions DESC, name LIMIT $shown
"""
_SPAN = f"""
MATCH (o:Observation) WHERE o.project = $project AND {HAPPENED} AND o.session IS NOT NULL
WITH o.session AS session, min(o.host) AS host, min(o.at) AS first, max(o.at) AS last
RETURN host, count(session) AS sessions, min(first) AS first, max(last) AS last ORDER BY sessions DESC, host
"""

Counts = list[tuple[str, int]]


@dataclass(frozen=True)
class Profile:
    """Counts are of sessions."""

    sessions: int
    first_at: int | None
    last_at: int | None
    hosts: Counts
    technologies: Counts
    files: Counts
    commands: Counts
    conventions: list[FactRow]
    patterns: list[Pattern]


def recent_calls(view: View) -> dict[str, list[Turn]]:
    """By session."""
    sessions = defaultdict(list)
    for row in view.read(_CALLS, most=_RECENT_CALLS)[0]["calls"]:
        sessions[row[4]].append(Turn(*row))
    return sessions


def patterns(view: View, calls: Mapping[str, Sequence[Turn]] | None = None) -> list[Pattern]:
    lessons = [
        Pattern(
            PatternKind.LESSON,
            (row["id"],),
            row["text"],
            row["sessions"],
            [[Turn(*turn) for turn in said] for said in row["said"]],
        )
        for row in view.read(_LESSONS, least=LEAST_SESSIONS)
    ]
    found = patterns_in(recent_calls(view) if calls is None else calls)
    return sorted([*lessons, *found], key=lambda each: -each.sessions)


def profile(home: Home, view: View) -> Profile:
    calls = recent_calls(view)
    spans = view.read(_SPAN)
    subjects = view.read(_SUBJECTS, most=_RECENT_CALLS, shown=_SHOWN)
    kinds = (FactKind.RULE, FactKind.PREFERENCE, FactKind.DECISION)
    facts = [fact for fact in newest_facts(view, kinds, _CANDIDATE_FACTS) if fact["tier"] != Tier.WORKING]
    strength = strengths(home, view, facts)
    facts.sort(key=lambda fact: (fact["trust"] == Trust.APPROVED, strength.get(fact["id"], 0)), reverse=True)
    return Profile(
        sessions=sum(row["sessions"] for row in spans),
        first_at=min((row["first"] for row in spans), default=None),
        last_at=max((row["last"] for row in spans), default=None),
        hosts=[(row["host"], row["sessions"]) for row in spans if row["host"]],
        technologies=[(row["name"], row["count"]) for row in subjects],
        files=_commonest([file for turn in turns for file in turn.changed_files] for turns in calls.values()),
        commands=_commonest([step.name for turn in turns for step in turn.steps] for turns in calls.values()),
        conventions=facts[:_SHOWN],
        patterns=patterns(view, calls)[:_SHOWN],
    )


def _commonest(sessions: Iterable[Sequence[str]]) -> Counts:
    return Counter(name for names in sessions for name in dict.fromkeys(names)).most_common(_SHOWN)
