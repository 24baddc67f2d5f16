"""Filters, cursors and totals."""

import pytest
from graphql import GraphQLObjectType, build_schema

from everwhen.api.graphql.schema import schema
from support.memory import Enum, Memory, triple


@pytest.fixture(scope="module")
def filled(client, tmp_path_factory):
    memory = Memory(client, f"listings-{id(client)}-{tmp_path_factory.getbasetemp().name}")
    turn = {"session": "s1", "extract": False}
    said = memory.observe(
        turn | {"text": "Why is Redis slow in api/cart.py?", "branch": "speed", "key": "k:1"},
        turn | {"text": "Redis is swapping.", "role": "ASSISTANT", "key": "k:2"},
        turn | {"text": "Look at api/cart.py again.", "session": "s2", "key": "k:3"},
        {"text": "Tea is at four.", "source": "docs/tea.md", "extract": False},
    )["ids"]
    memory.remember(
        triple("carts stored_in Redis", source="docs/adr/1.md", evidence=said[0]),
        triple("Redis runs_on Linux", branch="speed"),
        {"text": "Keep the keys short.", "about": ["Redis"], "rule": "test"},
        triple("Dana owns carts"),
    )
    memory.remember(triple("Dana owns carts", branch="speed", source="docs/team.md"))
    memory.mutate("describeEntity", name="Redis", aliases=["the cache"])
    return memory


def walk(memory, name, field, **arguments):
    """A row at a time. Every page must know the total."""
    found, totals, after = [], set(), {}
    while True:
        fields = f"total nodes {{ {field} }} pageInfo {{ hasNextPage endCursor }}"
        page = memory.read(name, fields, first=1, **arguments, **after)
        found += [node[field] for node in page["nodes"]]
        totals.add(page["total"])
        if not page["pageInfo"]["hasNextPage"]:
            assert totals == {len(found)}, name
            return found
        after = {"after": page["pageInfo"]["endCursor"]}


def test_facts_by_what_they_are_about_and_where_they_came_from(filled):
    def first_words(**wanted):
        return sorted(text.split()[0] for text in walk(filled, "facts", "text", **wanted))

    assert first_words(about="the cache") == ["Keep", "Redis", "carts"]
    assert first_words(about="Redis", subject="carts") == first_words(source="docs/adr/") == ["carts"]
    assert first_words(branch="speed") == ["Dana", "Redis"]
    assert first_words(source="docs/", trust=[Enum("USER")]) == ["Dana", "carts"]
    assert first_words(trust=[Enum("AGENT"), Enum("APPROVED")]) == first_words(about="nobody") == []
    assert filled.read("entity", "facts(first: 1) { total }", name="carts")["facts"]["total"] == 2


def test_observations_by_their_links(filled):
    def keys(**wanted):
        return walk(filled, "observations", "key", **wanted)

    assert keys(about="the cache", newestFirst=True) == ["k:2", "k:1"]
    assert keys(branch="speed") == keys(evidenceFor=filled.facts("id", subject="carts")[0]["id"]) == ["k:1"]
    (exchange,) = walk(filled, "exchanges", "id", session="s1")
    assert keys(exchange=exchange) == ["k:1", "k:2"]
    assert keys(exchange=exchange, about="api/cart.py") == ["k:1"]
    assert keys(source="docs/") == [None]
    assert not Memory(filled.client, "elsewhere").read("observations", "total", exchange=exchange)["total"]


def test_every_page_has_a_true_total(filled):
    for name in ("observations", "sessions", "exchanges", "entities", "timeline"):
        assert len(walk(filled, name, "id")) > 1
    for name in ("goals", "checkpoints", "proposals", "conflictPage", "fixPage"):
        walk(filled, name, "id")
    assert len(walk(filled, "history", "id", subject="carts")) == 1
    assert len(walk(filled, "changes", "kind", since="2000-01-01T00:00:00Z")) == 4
    assert len(walk(filled, "fileHistoryPage", "at", path="cart.py")) == 2
    assert filled.ask('{ keyedRecords(project: $project, keyPrefix: "k:", first: 1) { total } }')["total"] == 3
    assert filled.ask("{ auditLog(project: $project, first: 0) { total } }")["total"] == 1
    types = [each for each in build_schema(str(schema)).type_map.values() if isinstance(each, GraphQLObjectType)]
    assert not [each.name for each in types if "pageInfo" in each.fields and "total" not in each.fields]
