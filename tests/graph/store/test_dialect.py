import pytest

from everwhen.graph.server.jars import neo4j_version
from everwhen.graph.store.database import Graph
from everwhen.graph.store.dialect import Dialect, dialect_of
from everwhen.graph.store.search_indexes import scope_token
from support.memory import Memory, refused


@pytest.mark.parametrize(
    ("version", "language", "calls_the_procedure"),
    [
        ("5.26.0", "CYPHER 5", True),
        ("2026.05.2", "CYPHER 5", True),
        ("2026.06.0", "CYPHER 25", True),
        ("2026.10.0", "CYPHER 25", False),
        ("5.27-aura", "CYPHER 25", False),
    ],
)
def test_each_release_is_spoken_to_in_what_it_knows_and_has_not_deprecated(version, language, calls_the_procedure):
    dialect = dialect_of(version)
    assert (dialect.language, "queryNodes" in dialect.matching("$q")) == (language, calls_the_procedure)


def test_the_managed_server_need_not_be_asked():
    assert dialect_of(neo4j_version()) == Dialect()


def test_a_server_that_is_too_old_is_refused_naming_the_version_needed():
    refused(lambda: dialect_of("5.25.1"), "SETUP", "5.25.1", "5.26")


def test_an_index_that_cannot_filter_loses_nothing_to_nearer_passages_of_other_projects(memory, client, neo4j):
    crowd = Memory(client, f"{memory.project}-crowd")
    crowd.observe(*(f"The kitten number {number} naps on the sofa" for number in range(25)))
    memory.observe("Invoices go out monthly", "A dog sleeps in its basket", "The cat is asleep")
    client.wait_until_applied()
    graph = Graph(neo4j)
    graph.dialect, graph.up = dialect_of("5.26.0"), True
    with graph.driver:
        (asked,) = graph.read("MATCH (p:Passage {project: $p}) RETURN p.embedding AS vector LIMIT 1", p=crowd.project)
        found = graph.read(
            f"{graph.dialect.nearest('$vector', 'p.project = $project', '$among', 2)} "
            "MATCH (p)-[:PART_OF]->(o) RETURN o.text AS text ORDER BY similarity DESC",
            **asked,
            project=memory.project,
            among=f"scope:{scope_token('project', memory.project)}",
        )
    assert [row["text"] for row in found] == ["The cat is asleep", "A dog sleeps in its basket"]
