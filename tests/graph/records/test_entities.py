import asyncio

from everwhen.api.graphql.execution import execute
from everwhen.api.runtime import Runtime
from everwhen.graph.home import Home
from support.memory import Enum, Memory, refused, triple
from support.waiting import wait_for

ENTITY = "name kind aliases facts { nodes { text subject { name } } }"


def names(records):
    return [record["name"] for record in records]


def test_similar_names_stay_apart_and_equal_ones_are_one_node_linked_from_both_ends(memory):
    memory.state("payments-gateway-service-v1 returns XML")
    memory.state("payments-gateway-service-v2 returns JSON")
    memory.mutate("describeEntity", name="Redis", kind="database")
    memory.state("worker depends_on redis")
    assert memory.texts(subject="payments-gateway-service-v1") == ["payments-gateway-service-v1 returns XML"]
    redis, worker = (memory.read("entity", ENTITY, name=name) for name in ("REDIS", "worker"))
    assert (redis["name"], redis["kind"]) == ("Redis", "database")
    assert redis["facts"] == worker["facts"] != {"nodes": []}


def test_any_predicate_text_is_stored_and_read_back(memory):
    for predicate in ("hängt-ab-von", "a`b]->(x) DELETE x //", "依赖"):
        memory.remember({"subject": "a", "predicate": predicate, "value": "it's \\ {b}"})
        assert memory.facts("predicate value", predicate=predicate, object="it's \\ {b}") == [
            {"predicate": predicate, "value": "it's \\ {b}"}
        ]


def test_merging_and_unmerging_change_no_earlier_answer(memory):
    memory.state("shop hosted_on Heroku", validFrom="2026-01-01")
    apart = memory.state("storefront hosted_on Render", validFrom="2026-02-01")["recordedAt"]
    answers = {apart: [memory.read("entity", ENTITY, name=name) for name in ("shop", "storefront")]}
    merged = memory.mutate("mergeEntities", name="shop", into="storefront")["recordedAt"]
    answers[merged] = [memory.read("entity", ENTITY, name=name) for name in ("shop", "storefront")]
    assert answers[merged][0] == answers[merged][1]
    assert answers[merged][0]["aliases"] == ["shop"]
    assert memory.texts() == ["storefront hosted on Render"]
    assert memory.texts(subject="storefront", valid_at="2026-01-15") == ["shop hosted on Heroku"]
    memory.mutate("unmergeEntity", name="shop")
    assert [memory.read("entity", ENTITY, name=name) for name in ("shop", "storefront")] == answers[apart]
    memory.mutate("describeEntity", name="storefront", kind="service", aliases=["web"])
    for known_at, answer in answers.items():
        assert [
            memory.read("entity", ENTITY, name=name, known_at=known_at) for name in ("shop", "storefront")
        ] == answer
    assert memory.read("entity", "name", name="web", known_at=merged) is None
    refused(lambda: memory.mutate("mergeEntities", name="nobody", into="shop"), "NOT_FOUND", "nobody")
    refused(lambda: memory.mutate("describeEntity", name="shop", aliases=["web"]), "CONFLICT", "entities merge")


def test_every_hop_of_a_path_holds_at_the_instant_asked(memory):
    memory.remember(
        triple("Dana owns billing", validFrom="2026-01-01", validTo="2026-03-01"),
        triple("billing uses Redis", validFrom="2026-02-01"),
    )
    found = [
        memory.read("paths", "entities { name }", from_="Redis", to="Dana", valid_at=f"2026-{month:02}-15")
        for month in (1, 2, 3)
    ]
    assert [[names(path["entities"]) for path in paths] for paths in found] == [[], [["Redis", "billing", "Dana"]], []]
    refused(lambda: memory.read("paths", "facts { id }", from_="a", to="b", maxHops=7), "LIMIT_EXCEEDED", "maxHops")


def test_a_neighbourhood_is_bounded_by_direction_predicates_hops_and_size(memory):
    memory.remember(*map(triple, ("a calls b", "b calls c", "c calls d", "z calls a", "a reads t")))

    def around(**arguments):
        found = memory.read("neighbourhood", "entities { name } truncated", name="a", **arguments)
        return "".join(sorted(names(found["entities"]))), found["truncated"]

    assert around() == ("abtz", False)
    assert around(direction=Enum("IN"), hops=3) == ("az", False)
    assert around(direction=Enum("OUT"), hops=2, predicates=["Calls"]) == ("abc", False)
    assert around(hops=3, first=3) == ("abtz", True)


def test_nothing_of_another_project_shows_on_any_route(memory):
    other = Memory(memory.client, memory.project + "-b")
    (foreign,) = other.state("auth calls vault")["ids"]
    other.observe("auth is guarded by vault")
    memory.state("auth calls ldap")
    answers = [
        memory.hits("auth vault"),
        memory.read("entity", ENTITY + " mentions { text }", name="auth"),
        memory.read("neighbourhood", "entities { name }", name="auth", hops=3),
        memory.read("record", "id ... on Fact { text }", id=foreign),
    ]
    assert "vault" not in str(answers)
    assert "ldap" in str(answers)


def test_the_number_of_reads_depends_on_the_depth_and_not_on_the_rows(memory, neo4j, tmp_path, monkeypatch):
    memory.remember(*(triple(f"s{n} uses o{n}") for n in range(40)))
    runtime = Runtime(Home(tmp_path), neo4j)
    runtime.start()
    try:
        wait_for(lambda: runtime.graph_up)
        reads, read = [], runtime.graph.read
        monkeypatch.setattr(runtime.graph, "read", lambda query, **given: reads.append(given) or read(query, **given))
        nested = "evidence { id } subject { aliases facts { nodes { replaces { id } object { kind } } } }"
        counts = []
        for first in (2, 40):
            reads.clear()
            query = f'{{ facts(project: "{memory.project}", first: {first}) {{ nodes {{ {nested} }} }} }}'
            assert len(asyncio.run(execute(runtime, query))["data"]["facts"]["nodes"]) == first
            counts.append(sum(given.get("project") == memory.project for given in reads))
    finally:
        runtime.stop()
    assert 0 < counts[0] == counts[1] < 10
