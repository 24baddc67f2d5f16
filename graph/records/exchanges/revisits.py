"""Linking a later exchange to an earlier one on the same subject, whichever of them arrives first."""

from collections.abc import Collection, Sequence

from ....extractors.exchanges.gists import Gist, gist_of, same_subjects
from ..write import Write

_COMPARED = 2_000
_READ_PASSAGES = 60

# Subagents and compaction summaries range over many subjects, and scratch notes leave no trace.
# A request that no agent has answered is no later word on anything.
_SAID = f"""
MATCH (x:Exchange {{id: row}})
CALL (x) {{ MATCH (old:Gist)-[:OF]->(x) DETACH DELETE old }}
WITH x, EXISTS {{ (x)-[:HOLDS]->(:Observation {{role: 'ASSISTANT'}}) }} AS is_answered
RETURN x.id AS id, x.at AS at, COLLECT {{
  MATCH (x)-[:HOLDS]->(o)<-[:PART_OF]-(p:Passage)
  WHERE o.role <> 'TOOL' AND o.expires_at IS NULL AND o.recorded_to = $OPEN
    AND (x.session IS NULL OR coalesce(o.extract, true))
    AND (o.role <> 'USER' OR o.host IS NULL OR is_answered)
  WITH o, p ORDER BY o.at, o.position, p.start LIMIT {_READ_PASSAGES}
  RETURN [substring(o.text, p.start, p.end - p.start), p.embedding]
}} AS passages, COLLECT {{ MATCH (store:Store {{id: 'store'}}) RETURN store.embedding_model }}[0] AS model
"""
_STORE = """
MATCH (x:Exchange {id: row[0]})
CREATE (:Gist {project: $project, at: x.at, model: row[1], embedding_of_words: row[2], embedding: row[3]})-[:OF]->(x)
"""
_OTHERS = f"""
MATCH (g:Gist) WHERE g.project = $project AND g.at IS NOT NULL AND g.embedding_of_words IS NOT NULL
WITH g ORDER BY g.project DESC, g.at DESC LIMIT {_COMPARED}
MATCH (g)-[:OF]->(x), (store:Store {{id: 'store'}})
RETURN collect([x.id, x.at, g.embedding_of_words, CASE WHEN g.model = store.embedding_model THEN g.embedding END])
  AS gists
"""
# A commit carries out the talk that led to it, and a revert has a link of its own.
_LINK = """
MATCH (later:Exchange {id: row[0]}), (earlier:Exchange {id: row[1]})
WHERE NOT EXISTS { (later)-[:LED_TO|REVERTS]-(earlier) }
MERGE (later)-[link:REVISITS]->(earlier) ON CREATE SET link.recorded_at = $now
"""


def renew_gists(write: Write, exchange_ids: Collection[str]) -> list[Gist]:
    """Returns those of the exchanges that say enough to have a subject."""
    rows = write.each(sorted(exchange_ids), _SAID)
    gists = [gist_of(row["id"], row["at"], row["passages"]) for row in rows]
    contents = [(gist.words, gist.meaning) if gist else (None, None) for gist in gists]
    write.each([[row["id"], row["model"], *content] for row, content in zip(rows, contents, strict=True)], _STORE)
    return [gist for gist in gists if gist]


def link_revisits(write: Write, changed: Sequence[Gist]) -> None:
    if changed:
        others = [Gist(*row) for row in write.run(_OTHERS)[0]["gists"]]
        write.each(sorted(same_subjects(changed, others)), _LINK)
