"""What a hosted Neo4j such as Aura does, played by the test's own server."""

from dataclasses import replace

import pytest
from neo4j.exceptions import Neo4jError

from everwhen.graph.store import database
from everwhen.graph.store.database import Graph, Transaction
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.errors import GraphUnavailable
from support.embedded import embedded
from support.homes import ScratchHome
from support.proxy import Proxy
from support.sites import settle, status


def test_the_home_database_stands_in_for_the_usual_name_and_for_no_other(neo4j, monkeypatch):
    monkeypatch.setattr(database, "_USUAL_DATABASE", "usual")
    usual, named = (Graph(replace(neo4j, database=name)) for name in ("usual", "misspelt"))
    with usual.driver, named.driver:
        usual.meet_server()
        assert usual.administer("CALL db.info() YIELD name") == [{"name": neo4j.database}]
        with pytest.raises(GraphUnavailable, match="misspelt"):
            named.meet_server()


def test_an_idle_connection_that_was_closed_is_no_outage(neo4j, monkeypatch):
    monkeypatch.setattr(database, "_IDLE_SECONDS", 0)
    with Proxy(neo4j) as proxy, (graph := Graph(proxy.address)).driver:
        graph.meet_server()
        graph.up = True
        proxy.cut()
        proxy.heal()
        assert graph.read("RETURN 1 AS one") == [{"one": 1}] and graph.up


def test_a_full_store_answers_reads_and_keeps_writes_queued_until_there_is_room(neo4j, tmp_path, project, monkeypatch):
    run = Transaction.run

    def without_room(transaction, query, /, **parameters):
        if ":Passage" in query and "CREATE" in query:
            raise Neo4jError._hydrate_neo4j(
                code="Neo.ClientError.Transaction.TransactionHookFailed",
                message="You have exceeded the logical size limit of 200000 nodes in your database.",
            )
        return run(transaction, query, **parameters)

    with embedded(ScratchHome(tmp_path, settings={"embedding": {"enabled": False}}), neo4j) as client:
        settle(client)
        client.observe(project, [ObservationDraft("early wombat")], wait=True)
        with monkeypatch.context() as patch:
            patch.setattr(Transaction, "run", without_room)
            assert client.observe(project, [ObservationDraft("late wombat")], wait=True).state == "QUEUED"
            now = status(client)
            assert (now["graphUp"], now["parked"]) == (True, 0) and "is full" in " ".join(now["notices"])
            assert not client.recall(project, "wombat").degraded
        client.runtime.hurry()
        settle(client)
        assert len(client.recall(project, "wombat").hits) == 2 and "is full" not in str(status(client))
