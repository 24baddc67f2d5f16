"""Tying exchanges to the files and symbols that they touched, and to commits. Either end may arrive first."""

import re
from collections.abc import Sequence

from ....schema.times import SECOND
from ..write import Write

# A commit is dated when its command starts, and hooks can make that run for minutes.
_COMMITTING_TAKES = 600 * SECOND
_COMMITTING = ["commit", "revert", "merge", "cherry-pick"]
_SOURCE = re.compile(r"git:([0-9a-f]{7,64})")
_REVERTS = re.compile(r"\b[Rr]everts commit ([0-9a-f]{7,64})\b")
_REVERTED_BY = re.compile(r"\nReverted by commit ([0-9a-f]{7,64})\.$")

_TOUCH = """
MATCH (x:Exchange)-[:HOLDS]->(:Observation {id: row})-[:MENTIONS]->(e:Entity) WHERE e.kind IN ['file', 'symbol']
WITH DISTINCT x, e WHERE NOT EXISTS { MATCH (x)-[:TOUCHED]->(known) WHERE known = e }
CREATE (x)-[:TOUCHED {recorded_at: $now}]->(e)
"""
# Git answers with "[main 1a2b3c4] Subject". When it is kept quiet, the command has the subject.
_LEAD = """
MATCH (made)-[:HOLDS]->(message), (x:Exchange)-[:HOLDS]->(call)
WHERE made.commit IS NOT NULL AND x <> made AND NOT coalesce(call.failed, false) AND (
  call.text CONTAINS ' ' + left(made.commit, 7)
  OR any(opening IN ['"', "'", '\\n', '-m '] WHERE call.command CONTAINS opening + message.title))
MERGE (x)-[link:LED_TO]->(made) ON CREATE SET link.recorded_at = $now
"""
_FROM_COMMIT = f"""
MATCH (made:Exchange)-[:HOLDS]->(:Observation {{id: row}}) MATCH (call:Observation) WHERE call.project = $project
  AND made.at - $within <= call.at <= made.at + $within
  AND any(verb IN {_COMMITTING} WHERE call.command CONTAINS verb) {_LEAD}
"""
_FROM_CALL = f"""
MATCH (call:Observation {{id: row}}) MATCH (made:Exchange) WHERE made.project = $project
  AND call.at - $within <= made.at <= call.at + $within {_LEAD}
"""
_MESSAGES = """
MATCH (x:Exchange)-[:HOLDS]->(o:Observation {id: row}) WHERE x.commit IS NOT NULL AND o.text CONTAINS 'evert'
RETURN x.commit AS sha, o.text AS text
"""
_REVERT = """
MATCH (revert:Exchange) WHERE revert.project = $project AND revert.commit STARTS WITH row[0]
MATCH (undone:Exchange) WHERE undone.project = $project AND undone.commit STARTS WITH row[1]
MERGE (revert)-[link:REVERTS]->(undone) ON CREATE SET link.recorded_at = $now
"""


def commit_named(source: str | None) -> str | None:
    return match[1] if (match := _SOURCE.fullmatch(source or "")) else None


def may_commit(command: str | None) -> bool:
    return any(verb in (command or "") for verb in _COMMITTING)


def link_touched(write: Write, observation_ids: Sequence[str]) -> None:
    write.each(observation_ids, _TOUCH)


def link_commits(write: Write, message_ids: Sequence[str], call_ids: Sequence[str]) -> None:
    write.each(message_ids, _FROM_COMMIT, within=_COMMITTING_TAKES)
    write.each(call_ids, _FROM_CALL, within=_COMMITTING_TAKES)
    pairs = []
    for row in write.each(message_ids, _MESSAGES):
        pairs += [(row["sha"], undone) for undone in _REVERTS.findall(row["text"])]
        pairs += [(revert, row["sha"]) for revert in _REVERTED_BY.findall(row["text"])]
    write.each(pairs, _REVERT)
