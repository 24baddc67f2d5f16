"""Streaming projects out of the graph, as of one commit."""

from collections.abc import Iterator, Mapping

import neo4j

from ...schema.export_format import Line, header, readable
from ..store.database import Graph
from .labels import exported_labels

_FETCH_ROWS = 200
_LONGEST_SECONDS = 24 * 3_600


def export_lines(graph: Graph, projects: Mapping[str, str]) -> Iterator[Line]:
    """`projects` maps stored names to those in the file. Writes queue meanwhile, so read this without delay."""
    graph.require_up()
    with (
        graph.session(neo4j.WRITE_ACCESS, _FETCH_ROWS) as session,
        session.begin_transaction(timeout=_LONGEST_SECONDS) as transaction,
    ):
        state = transaction.run(
            "MATCH (clock:Clock {id: 'clock'}), (store:Store {id: 'store'}) SET clock.id = 'clock' "
            "WITH clock, store RETURN store.version, clock.at"
        )
        yield header(*state.single(strict=True))
        for name, shown in projects.items():
            yield {"project": shown}
            yield from _project_lines(transaction, name)
        transaction.rollback()


def _project_lines(transaction: neo4j.Transaction, project: str) -> Iterator[Line]:
    labels = exported_labels()
    for label in labels:
        for (properties,) in transaction.run(f"MATCH (n:{label} {{project: $p}}) RETURN properties(n)", p=project):
            yield {"node": label, **readable(properties)}
    for label, key in labels.items():
        links = transaction.run(
            f"MATCH (n:{label} {{project: $p}})-[link]->(other {{project: $p}}) "
            "WITH n, link, other, labels(other)[0] AS label WHERE $keys[label] IS NOT NULL "
            f"RETURN n.{key}, type(link), properties(link), label, other[$keys[label]]",
            p=project,
            keys=labels,
        )
        for source, kind, properties, other_label, target in links:
            yield {"link": kind, "from": [label, source], "to": [other_label, target], **readable(properties)}
