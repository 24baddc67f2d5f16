"""What is left of exchanges once some of their text is erased."""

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


def exchanges_holding(write: Write, observation_ids: Sequence[str]) -> list[str]:
    rows = write.each(
        observation_ids, "MATCH (x:Exchange)-[:HOLDS]->(:Observation {id: row}) RETURN DISTINCT x.id AS id"
    )
    return [row["id"] for row in rows]


def mend_exchanges(write: Write, exchange_ids: Sequence[str]) -> None:
    write.each(exchange_ids, _DELETE_EMPTY)
    write.each(exchange_ids, _UNTOUCH)
    renew_gists(write, exchange_ids)
