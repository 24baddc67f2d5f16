"""A large import is searchable before it is read, and ends up as a small one would."""

import pytest

from everwhen.graph.apply import text_first
from everwhen.graph.records import passages
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.times import DAY, SECOND, parse_instant
from support.embedded import embedded
from support.exchanges import cuts
from support.homes import ScratchHome
from support.memories import agent, edit, user
from support.memory import Memory
from support.sites import settle
from support.waiting import wait_for

TALKS = {
    "first": [user("We use Poetry. Never commit generated files."), agent("Understood."), edit("pyproject.toml")],
    "second": [
        user("Uploads are slow. What can we do?"),
        agent("I suggest that we resize images in a background worker, and no longer in the request. Shall I?"),
        user("yes, do that"),
    ],
    "third": [user("we moved from poetry to uv"), agent("Noted.")],
}
DRAFTS = [
    ObservationDraft(**turn, session=session, at=parse_instant("2026-03-01T10:00:00Z") + day * DAY + n * SECOND)
    for day, (session, turns) in enumerate(TALKS.items())
    for n, turn in enumerate(turns)
]


@pytest.fixture
def home(neo4j, tmp_path, monkeypatch):
    monkeypatch.setattr(text_first, "_FEWEST_QUEUED", len(DRAFTS))
    # So that a proposal and its answer are read apart.
    monkeypatch.setattr(text_first, "_TURNS_PER_EVENT", 1)
    return ScratchHome(tmp_path, neo4j)


def contents(memory):
    return memory.texts(), cuts(memory), memory.read("file", "observations { text }", path="pyproject.toml")


def test_it_is_found_before_it_is_read_and_a_restart_reads_it(home, neo4j, project, monkeypatch):
    with monkeypatch.context() as patch, embedded(home, neo4j) as client:
        settle(client)
        patch.setattr(text_first.TextFirst, "queue_reading", lambda self: False)
        client.observe(project, DRAFTS, bulk=True)
        wait_for(lambda: "background worker" in _found(client, project, "resize images"))
        assert contents(Memory(client, project))[:2] == ([], [])
        meanwhile = client.observe(project, [ObservationDraft("Hello.")], wait=True).recorded_at
        assert _told(client, project) == ""
    with embedded(home, neo4j) as client:
        settle(client)
        client.observe(f"{project}-whole", DRAFTS, wait=True)
        late, whole = (contents(Memory(client, name)) for name in (project, f"{project}-whole"))
        assert late == whole
        assert len(late[0]) == 3 and "We use Poetry." not in late[0]
        assert "yes, do that" in _told(client, project) and _told(client, project, known_at=meanwhile) == ""
        assert "VECTOR" in client.recall(project, "picture scaling").hits[0].lanes


def test_what_is_forgotten_before_the_reading_is_not_found_by_it(home, neo4j, project, monkeypatch):
    with embedded(home, neo4j) as client:
        settle(client)
        memory = Memory(client, project)
        client.observe(project, [ObservationDraft("Never commit generated files.")], wait=True)
        (rule,) = memory.facts("id")
        with monkeypatch.context() as patch:
            patch.setattr(text_first.TextFirst, "queue_reading", lambda self: False)
            client.observe(project, DRAFTS, bulk=True)
            wait_for(lambda: "background worker" in _found(client, project, "resize images"))
            client.execute(
                "mutation($p: String!, $id: ID!) { forget(project: $p, ids: [$id]) { state } }", p=project, **rule
            )
        settle(client)
        assert len(memory.texts()) == 2 and "Never commit generated files." not in memory.texts()
        assert "generated files" not in _found(client, project, "commit generated files")
        assert "We use Poetry." in _found(client, project, "We use Poetry")


def test_the_newest_turns_get_their_vectors_first(home, neo4j, project, monkeypatch):
    embedded_texts = []
    monkeypatch.setattr(passages, "_FILL_BATCH", 1)
    with embedded(home, neo4j) as client:
        settle(client)
        models = client.runtime.backend.models
        embed = models.passage_vectors
        monkeypatch.setattr(
            models, "passage_vectors", lambda texts, **how: embedded_texts.extend(texts) or embed(texts)
        )
        client.observe(project, DRAFTS, bulk=True)
        settle(client)
    assert embedded_texts[: len(DRAFTS)] == [draft.text for draft in reversed(DRAFTS)]


def _told(client, project, **more):
    return Memory(client, project).read("context", "text", query="resize images in a background worker", **more)["text"]


def _found(client, project, query):
    return " ".join(hit.text for hit in client.recall(project, query).hits)
