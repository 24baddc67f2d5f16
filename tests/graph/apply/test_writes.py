import sqlite3
import sys
from pathlib import Path
from types import SimpleNamespace

from everwhen.api.graphql.answer_size import AnswerSize
from everwhen.api.graphql.schema import schema
from everwhen.graph.outbox.connection import MIGRATIONS
from support.memory import Enum, Memory, refused


def test_a_key_sent_again_changes_nothing_and_with_other_content_is_an_error(memory):
    first = memory.observe({"text": "once", "key": "k"}, {"text": "once", "key": "k"})
    again = memory.observe({"text": "once", "key": "k"})
    assert first["ids"] == again["ids"] * 2
    assert (again["state"], again["known"], again["recordedAt"]) == ("APPLIED", again["ids"], first["recordedAt"])
    refused(lambda: memory.observe("new", {"text": "twice", "key": "k"}), "CONFLICT", "other content")
    assert memory.read("observations", "nodes { text }")["nodes"] == [{"text": "once"}]


def test_a_write_is_in_the_outbox_when_it_is_acknowledged(memory, daemon):
    receipt = memory.observe("queued first", wait=False)
    with sqlite3.connect(daemon.home.outbox_path) as outbox:
        assert outbox.execute("SELECT count(*) FROM events WHERE id = ?", receipt["ids"]).fetchone() == (1,)
        assert outbox.execute("PRAGMA user_version").fetchone() == (len(MIGRATIONS),)
    assert (receipt["state"], receipt["recordedAt"]) == ("QUEUED", None)


def test_a_secret_is_masked_before_anything_is_written(memory, daemon):
    memory.remember(
        "staging needs DB_PASSWORD=made-up-4471",
        {"subject": "staging", "predicate": "db password", "value": "made-up-4471", "reason": "API_TOKEN=made-up-4471"},
    )
    memory.observe(
        {
            "text": "ok <private>made-up-4471</private>",
            "title": "SECRET_KEY=made-up-4471",
            "key": "PASSWORD=made-up-4471",
        }
    )
    assert memory.stored_anywhere("made-up-4471") == []
    assert any(text.startswith("staging needs DB_PASSWORD=") for text in memory.recalled("staging"))
    assert [
        path for path in Path(daemon.home.path).rglob("*") if path.is_file() and b"made-up-4471" in path.read_bytes()
    ] == []


def test_what_is_past_a_limit_is_refused_by_name(memory):
    refused(lambda: memory.observe(*["x"] * 1_001), "LIMIT_EXCEEDED", "1,000")
    refused(lambda: memory.observe("é" * 500_001), "LIMIT_EXCEEDED", "1,000,000")
    refused(lambda: memory.observe({"text": "x", "session": "s" * 9_000}), "LIMIT_EXCEEDED", "session")
    refused(lambda: memory.observe(" "), "BAD_INPUT", "empty")
    refused(lambda: memory.facts(first=-1), "BAD_INPUT", "first")
    refused(lambda: memory.facts("subject { facts { nodes { " * 4 + "id" + " } } }" * 4), "LIMIT_EXCEEDED", "depth")
    refused(lambda: memory.client.execute("{" + "a {" * 3_000), "LIMIT_EXCEEDED")
    refused(lambda: memory.client.execute("{ nothing }"), "BAD_INPUT", "nothing")
    refused(lambda: Memory(memory.client, " ").facts(), "BAD_INPUT", "empty")


def test_a_query_that_comes_again_is_not_validated_again(monkeypatch):
    module, validated = sys.modules["strawberry.schema.schema"], []
    validate = module.validate
    monkeypatch.setattr(module, "validate", lambda *arguments: validated.append(1) or validate(*arguments))
    for _ in range(3):
        context = SimpleNamespace(answer_size=AnswerSize())
        assert schema.execute_sync("{ again: __typename }", context_value=context).data == {"again": "Query"}
    assert len(validated) == 1


def test_a_request_that_is_not_graphql_gets_a_coded_error(daemon):
    with daemon.http() as http:
        for content in (b"not json", b"[]", b'{"query": 1}', b'{"query": ""}', b'{"query": "{a}", "variables": 3}'):
            answer = http.post("/graphql", content=content, headers={"Content-Type": "application/json"}).json()
            assert answer["errors"][0]["extensions"]["code"] == "BAD_INPUT"


def test_projects_sessions_and_observations_are_paged(memory):
    memory.observe(*({"text": f"note {n}", "session": f"s{n % 3}", "at": f"2026-01-0{1 + n // 2}"} for n in range(7)))

    def paged(field, nodes, more=""):
        page_info = "pageInfo { hasNextPage endCursor }"
        query = f"query($after: String) {{ {field}(after: $after, {more}) {{ nodes {{ {nodes} }} {page_info} }} }}"
        return [node[nodes] for node in memory.client.pages(query, field)]

    mine = f'first: 2, project: "{memory.project}"'
    assert paged("observations", "text", mine) == [f"note {n}" for n in range(7)]
    assert paged("observations", "text", mine + ", newestFirst: true") == [f"note {n}" for n in reversed(range(7))]
    assert sorted(paged("sessions", "observationCount", mine)) == [2, 2, 3]
    assert paged("projects", "name", "first: 200").count(memory.project) == 1


def test_a_renamed_project_keeps_its_ids_history_and_keys(memory):
    said = {"text": "the walrus note", "key": "k", "session": "s"}
    ids = memory.observe(said)["ids"]
    early = memory.state("app database A", exclusive=True, validFrom="2026-01-01")["recordedAt"]
    memory.state("app database B", exclusive=True, validFrom="2026-02-01")
    renamed = Memory(memory.client, memory.project + "-new")
    memory.mutate("renameProject", to=renamed.project)
    assert memory.recalled("walrus") == []
    assert renamed.observe(said)["ids"] == ids
    for lane in ("TEXT", "VECTOR"):
        assert renamed.hits("walrus", lanes=[Enum(lane)])[0]["id"] == ids[0]
    assert renamed.texts(known_at=early) == ["app database A"]


def test_merging_projects_joins_their_slots_and_leaves_earlier_answers_alone(memory):
    target = Memory(memory.client, memory.project + "-b")
    for each, name, month in ((memory, "B", 2), (target, "A", 1)):
        each.observe(
            {"text": "walrus in src/a.py", "key": "shared", "session": "s"},
            {"text": f"walrus {name} in src/a.py", "session": "s"},
        )
        before = each.state(f"app database {name}", exclusive=True, validFrom=f"2026-0{month}-01")["recordedAt"]
    refused(lambda: memory.mutate("renameProject", to=target.project), "BAD_INPUT", "merge")
    memory.mutate("mergeProject", into=target.project)
    assert (target.texts(), target.texts(known_at=before)) == (["app database B"], ["app database A"])
    assert [len(target.hits("walrus", lanes=[Enum("TEXT")], known_at=at)) for at in (None, before)] == [3, 2]
    assert len(target.read("entity", "mentions { id }", name="src/a.py")["mentions"]) == 3
    assert target.read("sessions", "nodes { observationCount }")["nodes"] == [{"observationCount": 3}]
    assert memory.stored_anywhere("") == ["Applied"], "only the mark of the merge itself is left"


def test_with_the_model_off_text_search_goes_on_and_vectors_come_later(make_home, project):
    home = make_home(settings={"embedding": {"enabled": False}}).up()
    home.cli("observe", "-p", project, input="The automobile would not start")
    found = home.cli("recall", "automobile", "-p", project)
    assert "would not start" in found.stdout
    assert "Text search goes on" in found.stderr
    assert Memory(home.client, project).recalled("car trouble") == []
    home.configure({"embedding": {"enabled": True}})
    home.cli("restart")
    home.client.wait_until_applied()
    assert Memory(home.client, project).recalled("car trouble") == ["The automobile would not start"]


def test_stored_text_cannot_steer_the_terminal(memory, cli):
    memory.observe("wombat \x1b]0;title\x07 here")
    assert "wombat \ufffd]0;title\ufffd here" in cli("recall", "wombat", "-p", memory.project).stdout
