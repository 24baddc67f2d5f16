import sqlite3

from everwhen.graph.apply.forgetting.erase import cut
from support.memory import Memory, refused


def outbox_rows_with(daemon, text):
    with sqlite3.connect(daemon.home.outbox_path) as outbox:
        return outbox.execute("SELECT id FROM events WHERE instr(body, ?)", (text,)).fetchall()


def test_a_forgotten_fact_is_in_no_index_history_export_or_outbox_row(memory, daemon):
    secret = memory.remember({"subject": "Orion", "predicate": "codename", "object": "PLUM-73", "key": "k"})
    memory.remember("Orion ships weekly")
    memory.mutate("endFact", id=secret["ids"][0], at="2999-01-01")
    assert memory.stored_anywhere("plum-73")
    memory.mutate("forget", ids=secret["ids"])
    assert memory.stored_anywhere("plum") == outbox_rows_with(daemon, "PLUM-73") == []
    assert memory.texts() == memory.recalled("Orion PLUM-73") == ["Orion ships weekly"]
    assert memory.texts(known_at=secret["recordedAt"]) == []
    assert "PLUM" not in daemon.cli("export", "-", "-p", memory.project).stdout
    again = memory.remember({"subject": "Orion", "predicate": "codename", "object": "PLUM-73", "key": "k"})
    assert again["known"] == secret["ids"]
    assert memory.texts() == ["Orion ships weekly"]


def test_forgetting_a_fact_cuts_its_sentence_from_the_source_and_keeps_the_rest(memory, daemon):
    said = {
        "text": "Morning all. We decided to use Kafka because QUINCE-41 needs replay. We use pnpm here.",
        "key": "k",
    }
    (observation,) = memory.observe(said)["ids"]
    facts = {fact["text"]: fact["id"] for fact in memory.facts("id text")}
    memory.mutate("forget", ids=[each for text, each in facts.items() if "Kafka" in text])
    assert memory.read("record", "... on Observation { text }", id=observation) == {
        "text": "Morning all. [forgotten] We use pnpm here."
    }
    assert (
        memory.stored_anywhere("quince")
        == memory.stored_anywhere("kafka")
        == outbox_rows_with(daemon, "QUINCE-41")
        == []
    )
    assert memory.observe(said)["known"] == [observation]
    memory.mutate("forget", ids=[fact["id"] for fact in memory.facts("id")])
    assert memory.recalled("morning") == ["Morning all. [forgotten] [forgotten]"]


def test_forgetting_does_not_revive_what_was_replaced(memory):
    memory.state("app database MySQL", exclusive=True, validFrom="2026-01-01")
    newer = memory.state("app database Postgres", exclusive=True, validFrom="2026-03-01")
    memory.observe({"text": "we use poetry", "at": "2026-01-01"})
    switch = memory.observe({"text": "we moved from poetry to uv", "at": "2026-03-01"})
    memory.mutate("forget", ids=newer["ids"] + switch["ids"])
    assert memory.texts() == []
    assert len(memory.texts(valid_at="2026-02-01")) == 2
    memory.state("app database MySQL", exclusive=True)
    assert memory.texts() == ["app database MySQL"]


def test_a_fact_keeps_its_id_when_only_its_first_evidence_is_forgotten(memory):
    first = memory.observe({"text": "We use pnpm here.", "at": "2026-01-01"})
    second = memory.observe({"text": "We use pnpm here.", "at": "2026-02-01"})
    (fact,) = memory.facts("id")
    memory.mutate("forget", ids=first["ids"])
    assert memory.facts("id evidence { id }") == [fact | {"evidence": [{"id": second["ids"][0]}]}]
    memory.mutate("retractFact", id=fact["id"])
    assert memory.facts() == []


def test_a_session_is_previewed_then_forgotten_and_a_reimport_does_not_bring_it_back(memory, cli):
    turns = [{"text": f"turn {n} about quokkas", "session": "s1", "key": f"k{n}"} for n in range(3)]
    memory.observe(*turns, {"text": "another session on quokkas", "session": "s2"})
    unconfirmed = cli("forget", "--session", "s1", "-p", memory.project, check=False)
    assert unconfirmed.returncode == 1
    assert "observations: 3" in unconfirmed.stderr
    assert len(memory.recalled("quokkas")) == 4
    cli("forget", "--session", "s1", "-p", memory.project, "--yes")
    memory.observe(*turns)
    assert memory.recalled("quokkas") == ["another session on quokkas"]
    assert memory.read("sessions", "nodes { key }")["nodes"] == [{"key": "s2"}]


def test_forgetting_an_entity_takes_its_facts(memory):
    memory.state("Mallory owns billing")
    memory.state("billing uses Redis")
    memory.mutate("forget", ids=[memory.read("entity", "id", name="Mallory")["id"]])
    assert memory.stored_anywhere("mallory") == []
    assert memory.texts() == ["billing uses Redis"]


def test_forgetting_a_project_leaves_another_untouched(memory, daemon):
    other = Memory(memory.client, memory.project + "-b")
    for each in (memory, other):
        each.observe({"text": f"We use Redis for {each.project}.", "key": "k"})
    before = other.hits("redis"), other.read("entity", "id facts { nodes { id } }", name="Redis")
    memory.mutate("forgetProject")
    memory.observe({"text": f"We use Redis for {memory.project}.", "key": "k"})
    assert memory.stored_anywhere("redis") == outbox_rows_with(daemon, f"for {memory.project}.") == []
    assert (other.hits("redis"), other.read("entity", "id facts { nodes { id } }", name="Redis")) == before


def test_one_unknown_id_stops_the_whole_forget(memory):
    ids = memory.remember("Keep this")["ids"]
    refused(lambda: memory.mutate("forget", ids=[*ids, "obs_nothing"]), "NOT_FOUND", "obs_nothing")
    assert memory.texts() == ["Keep this"]


def test_overlapping_cuts_leave_one_mark():
    assert cut("abcdefgh", [(1, 4), (3, 5), (6, 7)])[0] == "a[forgotten]f[forgotten]h"
