"""Tying exchanges to the files and symbols that they touched, and to commits. Either end may arrive first."""

import re
from collections.abc import Sequence

from ....schema.times import SECOND
from ..write import Write

# A commit is dated when its command starts, and hooks can make that run for minutes.
_COMMITTING_TAKES = 600 * SECOND
_REVERTS = re.compile(r"\b[Rr]everts commit ([0-9a-f]{7,64})\b")
_REVERTED_BY = re.compile(r"\nReverted by commit ([0-9a-f]{7,64})\.$")

_TOUCH = """
MATCH (x:Exchange)-[:HOLDS]->(:Observation {id: row})-[:MENTIONS]->(e:Entity) WHERE e.kind IN ['file', 'symbol']
WITH DISTINCT x, e WHERE NOT EXISTS { MATCH (x)-[:TOUCHED]->(known) WHERE known = e }
CREATE (x)-[:TOUCHED {recorded_at: $now}]->(e)
"""
_LEAD = """
MATCH (made)-[:HOLDS]->(message), (x:Exchange)-[:HOLDS]->(call)
WHERE NOT coalesce(call.failed, false)
  AND (call.command CONTAINS message.title OR call.text CONTAINS left(made.commit, 7))
MERGE (x)-[link:LED_TO]->(made) ON CREATE SET link.recorded_at = $now
"""
_FROM_COMMIT = f"""
MATCH (made:Exchange {{id: row}}) MATCH (call:Observation) WHERE call.project = $project
  AND made.at - $within <= call.at <= made.at + $within AND call.command CONTAINS 'commit' {_LEAD}
"""
_FROM_CALL = f"""
MATCH (call:Observation {{id: row}}) MATCH (made:Exchange) WHERE made.project = $project
  AND call.at - $within <= made.at <= call.at + $within AND made.commit IS NOT NULL {_LEAD}
"""
_MESSAGES = (
    "MATCH (x:Exchange {id: row})-[:HOLDS]->(o) WHERE o.text CONTAINS 'evert' RETURN x.commit AS sha, o.text AS text"
)
_REVERT = """
MATCH (revert:Exchange) WHERE revert.project = $project AND revert.commit STARTS WITH row[0]
MATCH (undone:Exchange) WHERE undone.project = $project AND undone.commit STARTS WITH row[1]
MERGE (revert)-[link:REVERTS]->(undone) ON CREATE SET link.recorded_at = $now
"""


def link_touched(write: Write, observation_ids: Sequence[str]) -> None:
    write.each(observation_ids, _TOUCH)


def link_commits(write: Write, commit_exchange_ids: Sequence[str], call_ids: Sequence[str]) -> None:
    write.each(commit_exchange_ids, _FROM_COMMIT, within=_COMMITTING_TAKES)
    write.each(call_ids, _FROM_CALL, within=_COMMITTING_TAKES)
    pairs = []
    for row in write.each(commit_exchange_ids, _MESSAGES):
        pairs += [(row["sha"], undone) for undone in _REVERTS.findall(row["text"])]
        pairs += [(revert, row["sha"]) for revert in _REVERTED_BY.findall(row["text"])]
    write.each(pairs, _REVERT)
