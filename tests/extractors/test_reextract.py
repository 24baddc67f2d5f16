"""One home stores observations with few extractors; another, on the same graph, has more and reads them again."""

import textwrap
from pathlib import Path

import pytest

from everwhen.graph.store.database import Graph
from everwhen.schema.drafts import ObservationDraft
from support.memory import Memory
from support.waiting import wait_for

PLUGIN = """
    from everwhen.schema.drafts import FactDraft, Findings, FoundFact, Mention

    def extract(drafts, known_names):
        if any("explode" in draft.text for draft in drafts):
            raise RuntimeError("a fault of the plug-in's")
        return [
            Findings([Mention("Gizmo", "widget")], [FoundFact(FactDraft("Gizmo is ours."), (0, 5))])
            if draft.text.startswith("GIZMO") else Findings()
            for draft in drafts
        ]
"""
REEXTRACT = "mutation($p: String!) { reextract(project: $p, wait: true) { observations } }"
ENTITIES = "query($p: String!, $k: DateTime) { entities(project: $p, asOf: {knownAt: $k}) { nodes { id name } } }"


@pytest.fixture(scope="module")
def better(make_module_home, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "gizmos.py").write_text(textwrap.dedent(PLUGIN))
    (folder / "gizmos-1.dist-info").mkdir()
    (folder / "gizmos-1.dist-info/METADATA").write_text("Name: gizmos\nVersion: 1\n")
    (folder / "gizmos-1.dist-info/entry_points.txt").write_text(
        "[everwhen.extractors]\ngizmos = gizmos:extract\nbad = absent:x\n"
    )
    (folder / "tools.toml").write_text('["package manager"]\npython = "quiver, sling, dart-pm"\n')
    settings = {"extraction": {"lexicons": [str(folder / "tools.toml")]}}
    return make_module_home(settings=settings, env={"PYTHONPATH": str(folder)}).up()


def names(client, project, known_at=None):
    return {each["name"]: each["id"] for each in client.execute(ENTITIES, p=project, k=known_at)["entities"]["nodes"]}


def test_a_better_reading_changes_the_present_only_and_is_idempotent(client, project, say, current, better):
    say("We use quiver.")
    say("GIZMO again")
    before = say("We use sling.", 1).recorded_at
    facts, entities = client.facts(project, known_at=before), names(client, project, before)
    assert current() == ["We use quiver.", "We use sling."]

    assert better.json("reextract", "-p", project)["observations"] == 3
    assert current() == ["Gizmo is ours.", "We use sling."]
    assert (client.facts(project, known_at=before), names(client, project, before)) == (facts, entities)

    after = client.facts(project)
    better.client.execute(REEXTRACT, p=project)
    assert client.facts(project) == after


def test_nothing_forgotten_retracted_or_ended_comes_back(client, project, say, current, better):
    say("Our api uses quiver. Our web app uses sling. Our cli uses dart-pm. Look at src/secret.py. We use Redis.")
    ids = {fact["text"].split()[1]: fact["id"] for fact in client.facts(project)}
    for mutation, argument in [
        ("forget(project: $p, ids: [$id])", ids["api"]),
        ("retractFact(project: $p, id: $id)", ids["web"]),
        ("endFact(project: $p, id: $id)", ids["cli"]),
        ("forget(project: $p, ids: [$id])", names(client, project)["src/secret.py"]),
    ]:
        client.execute(f"mutation($p: String!, $id: ID!) {{ {mutation} {{ state }} }}", p=project, id=argument)
    better.client.execute(REEXTRACT, p=project)
    assert current() == ["We use Redis."]
    assert not {"src/secret.py", "quiver"} & set(names(client, project))


def test_a_failing_plug_in_costs_only_its_own_findings_in_one_observation(project, current, better):
    better.client.observe(
        project, [ObservationDraft("GIZMO! explode. We use Redis."), ObservationDraft("GIZMO")], wait=True
    )
    assert current() == ["Gizmo is ours.", "We use Redis."]


def test_what_the_rules_of_format_2_wrongly_retired_returns_by_itself(make_home, neo4j, project):
    home = make_home().up()
    home.cli("import", Path(__file__).with_name("read_by_rules.jsonl"), "-p", project)
    memory = Memory(home.client, project)
    before = memory.observe("ok")["recordedAt"]
    assert memory.texts() == ["We moved from Postgres to MongoDB."]
    graph = Graph(neo4j)
    graph.administer("MATCH (p:Project {name: $name}) SET p.unread_from = 0", name=project)
    graph.disconnect()
    home.cli("restart")
    wait_for(lambda: Memory(home.client, project).texts() == ["We use Postgres as our database."])
    assert Memory(home.client, project).texts(known_at=before) == ["We moved from Postgres to MongoDB."]
