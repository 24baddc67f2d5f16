from everwhen.schema.drafts import FactDraft
from everwhen.schema.kinds import Role


def test_what_depends_on_a_decision(client, daemon, project):
    texts = ["We decided to use SQS", "the worker depends on SQS", "checkout depends on worker", "the blog uses Hugo"]
    decision = client.remember(project, [FactDraft(text) for text in texts]).ids[0]
    impact = daemon.json("impact", decision, "-p", project)
    assert [entity["name"] for entity in impact["affects"]] == ["SQS"]
    assert [fact["text"] for fact in impact["dependents"]] == texts[1:3]


def test_what_is_known_of_a_file(client, daemon, project, say):
    texts = ["retry logic lives in src/net/retry.py", "never edit retry.py by hand", "src/net/ must stay free of I/O"]
    before = client.remember(project, [FactDraft(text) for text in [*texts, "lib/retry.py is dead code"]]).recorded_at
    edit = say("Edited it.", role=Role.TOOL, files=("src/net/retry.py",)).ids[0]
    known = daemon.json("file", "./src/net/retry.py", "-p", project)
    assert sorted(fact["text"] for fact in known["facts"]) == sorted(texts[:2])
    assert [fact["text"] for fact in known["folderFacts"]] == texts[2:]
    assert [each["id"] for each in known["observations"]] == [edit]
    query = """query($p: String!, $k: DateTime) { file(project: $p, path: "net/retry.py", asOf: {knownAt: $k}) {
    facts { id } observations { id } } }"""
    earlier = client.execute(query, p=project, k=before)["file"]
    assert (len(earlier["facts"]), earlier["observations"]) == (2, [])


def test_explaining_shows_rules_and_doubts_and_stores_nothing(daemon, project, current):
    shown = daemon.cli(
        "extract", "--explain", "we moved from poetry to uv. should we drop redis?", "-p", project
    ).stdout
    for part in (
        "project · python package manager · uv",
        "facts that affirm Poetry",
        "switch, confidence",
        "about the task at hand",
    ):
        assert part in shown
    assert current() == []
