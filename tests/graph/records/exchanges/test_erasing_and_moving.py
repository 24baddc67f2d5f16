"""Exchanges under forget, export, merge and rename."""

from support.exchanges import COLOURS, RETRIES, RETRIES_AGAIN, cuts, exchanges, settled, turns
from support.memory import Memory

LINKED = "startedAt observations { text } touched { name } revisits { startedAt }"


def cypher(memory, query):
    asked = "query($q: String!, $p: JSON) { cypher(query: $q, parameters: $p) { rows } }"
    return memory.client.execute(asked, q=query, p={"project": memory.project})["cypher"]["rows"]


def left(memory):
    """How many exchanges, gists and links to files there are."""
    shapes = ("(:Exchange {project: $project})", "(:Gist {project: $project})", "({project: $project})-[:TOUCHED]->()")
    return cypher(memory, "RETURN " + ", ".join(f"COUNT {{ {shape} }}" for shape in shapes))[0]


def test_forgetting_leaves_nothing_of_an_exchange_behind(memory, cli):
    ids = memory.observe(*turns(RETRIES + COLOURS), *turns(RETRIES_AGAIN, "later", "2026-04-01"))["ids"]
    first, second, _ = (each["id"] for each in exchanges(memory))
    assert left(memory) == [3, 3, 2]

    gist = f"MATCH (g:Gist)-[:OF]->(:Exchange {{id: '{first}'}}) RETURN g.embedding_of_words"
    before = cypher(memory, gist)
    memory.mutate("forget", ids=[ids[1]])
    assert left(memory) == [3, 3, 1] and memory.stored_anywhere("retry.py") == [] and cypher(memory, gist) != before

    refused = cli("forget", second, "-p", memory.project, check=False)
    assert refused.returncode and "observations: 2" in refused.stderr
    cli("forget", second, "-p", memory.project, "--yes")
    assert left(memory) == [2, 2, 0] and memory.stored_anywhere("theme.css") == memory.stored_anywhere("serif") == []
    assert memory.read("record", "id", id=second) is None

    memory.mutate("forget", ids=[memory.read("record", "id", id="s")["id"]])
    assert left(memory) == [1, 1, 0] and exchanges(memory, "revisits { id }") == [{"revisits": []}]
    memory.mutate("forgetProject")
    assert left(memory) == [0, 0, 0]


def test_a_forgotten_sentence_or_entity_is_no_longer_touched(memory):
    sentence = "Secrets are read in src/quince.py."
    (said,) = memory.observe(*turns([f"Look at src/plum.py and src/pear.py. {sentence}"]))["ids"]
    memory.mutate("forget", ids=memory.remember({"text": sentence, "evidence": said})["ids"])
    memory.mutate("forget", ids=[memory.read("entity", "id", name="src/plum.py")["id"]])
    assert exchanges(memory, "touched { name }") == [{"touched": [{"name": "src/pear.py"}]}]
    assert left(memory) == [1, 1, 1] and memory.stored_anywhere("quince") == []


def test_exchanges_travel_with_an_export_a_rename_and_a_merge(memory, cli, tmp_path):
    copy, renamed, target = (Memory(memory.client, f"{memory.project}-{name}") for name in ("copy", "new", "target"))
    known_at = memory.observe(*turns(RETRIES + COLOURS))["recordedAt"]
    cli("export", tmp_path / "out.jsonl", "-p", memory.project)
    cli("import", tmp_path / "out.jsonl", "--project", copy.project)
    assert exchanges(settled(copy), LINKED, known_at=known_at) == exchanges(memory, LINKED)
    copy.observe(*turns(RETRIES_AGAIN, "later", "2026-04-01"))
    whole = exchanges(copy, "id " + LINKED)
    assert whole[-1]["revisits"]

    copy.mutate("renameProject", to=renamed.project)
    assert exchanges(settled(renamed), "id " + LINKED) == whole

    before_the_merge = target.observe(*turns(RETRIES[:2]))["recordedAt"]
    wanted = exchanges(renamed, LINKED)
    renamed.mutate("mergeProject", into=target.project)
    assert exchanges(settled(target), LINKED) == wanted
    assert cuts(target, known_at=before_the_merge) == [RETRIES[:2]]
    assert (left(copy), left(renamed), left(target)) == ([0, 0, 0], [0, 0, 0], [3, 3, 2])

    memory.mutate("forget", ids=[exchanges(memory)[1]["id"]])
    cli("import", tmp_path / "out.jsonl")
    assert cuts(settled(memory)) == [RETRIES] and left(memory) == [1, 1, 1]
