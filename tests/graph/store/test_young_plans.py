"""Neo4j keeps the plan that it made for a nearly empty store, so that plan must suit a large one."""

import pytest

from everwhen.graph.server.managed import ManagedNeo4j
from everwhen.graph.store.database import Graph, Transaction
from support.embedded import embedded
from support.homes import ScratchHome
from support.memories import Memories, agent, user
from support.sites import settle

pytestmark = [pytest.mark.neo4j, pytest.mark.slow]

SCANS = ("AllNodesScan", "NodeByLabelScan", "NodeIndexScan")
LARGE = (":Passage", ":Observation", ":Fact", ":Assertion", ":Entity")


def operators(plan):
    yield plan["operatorType"].partition("@")[0], plan["args"].get("Details", "")
    for child in plan.get("children", ()):
        yield from operators(child)


def test_writing_and_recalling_scan_no_label_that_grows(tmp_path, monkeypatch):
    statements, home = {}, ScratchHome(tmp_path)
    for owner, name in ((Graph, "read"), (Transaction, "run")):

        def noting(self, query, /, run=getattr(owner, name), **parameters):  # noqa: B008
            statements[query] = parameters
            return run(self, query, **parameters)

        monkeypatch.setattr(owner, name, noting)
    server = ManagedNeo4j(home.home)
    server.start()
    try:
        with embedded(home, server.address, server) as client:
            settle(client)
            memories = Memories(client, "shop")
            memories.session("a", 3, user("We use Redis for checkout."), agent("Noted."))
            memories.session("b", 1, user("we moved from Redis to Memcached"), agent("Done."))
            assert memories.recall("do we use Redis for checkout?")
            with client.runtime.graph.driver.session() as session:
                plans = {
                    each: session.run(f"EXPLAIN {each}", given).consume().plan for each, given in [*statements.items()]
                }
    finally:
        server.stop()
    scans = [
        (statement, details)
        for statement, plan in plans.items()
        for operator, details in operators(plan)
        if operator in SCANS and any(label in details for label in LARGE)
    ]
    assert scans == []
