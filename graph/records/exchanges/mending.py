"""What is left of exchanges once some of their text is erased or replaced."""

from collections.abc import Sequence

from ..write import Write
from .revisits import renew_gists

_DELETE_EMPTY = """
MATCH (x:Exchange {id: row}) WHERE NOT EXISTS { (x)-[:HOLDS]->() }
OPTIONAL MATCH (g:Gist)-[:OF]->(x) DETACH DELETE g, x
"""
_UNTOUCH = """
MATCH (x:Exchange {id: row})-[link:TOUCHED]->(e) WHERE NOT EXISTS { (x)-[:HOLDS]->()-[:MENTIONS]->(e) } DELETE link
"""
_JUST_REPLACED = """
MATCH (o:Observation) USING INDEX o:Observation(project, key)
WHERE o.project = $project AND o.key STARTS WITH row AND o.recorded_to = $now
MATCH (x:Exchange)-[:HOLDS]->(o) RETURN DISTINCT x.id AS id
"""


def exchanges_holding(write: Write, observation_ids: Sequence[str]) -> list[str]:
    rows = write.each(
        observation_ids, "MATCH (x:Exchange)-[:HOLDS]->(:Observation {id: row}) RETURN DISTINCT x.id AS id"
    )
    return [row["id"] for row in rows]


def mend_exchanges(write: Write, exchange_ids: Sequence[str]) -> None:
    write.each(exchange_ids, _DELETE_EMPTY)
    write.each(exchange_ids, _UNTOUCH)
    renew_gists(write, exchange_ids)


def mend_after_replacing(write: Write, key_prefixes: Sequence[str]) -> None:
    renew_gists(write, [row["id"] for row in write.each(key_prefixes, _JUST_REPLACED)])
