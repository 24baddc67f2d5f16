import json

import pytest

from everwhen.schema.errors import NotFound
from support.memories import Memories, agent, call, edit, user
from support.waiting import wait_for

COUNTS = "observations facts summaries procedures"
NOTHING = dict.fromkeys(COUNTS.split(), 0)
ROUTINE = "A usual sequence of commands: `make generate`, then `pytest -q`."
SENTENCES = ["Write the changelog before the tag!", "write changelog before tag", "Write changelog after tag"]


def three_old_sessions(memories: Memories) -> list[list[str]]:
    return [
        memories.session(
            f"s{number}",
            90 - number,
            user(f"Can you make the token refresh in the login flow survive {trouble}?"),
            edit("auth/refresh.py"),
            call("make generate"),
            call("pytest -q"),
            agent(f"Fixed the token refresh in the login flow for {trouble}."),
        )
        for number, trouble in enumerate(("timeouts", "redirects", "restarts"))
    ]


def answers(memories: Memories, **as_of):
    return (
        memories.read("facts", "nodes { id text recordedFrom recordedTo statements { id } }", **as_of),
        sorted(memories.recall("make generate", limit=50, **as_of)),
        memories.read("timeline", "nodes { id text }", **as_of),
    )


def test_dry_run_then_run_then_undo_and_no_past_answer_changes(memories, cli, project):
    sessions = three_old_sessions(memories)
    ids = [memories.remember(text, rule="import") for text in SENTENCES]
    before = memories.moment()
    untouched = answers(memories, asOf=before)
    expected = {"observations": 6, "facts": 1, "summaries": 1, "procedures": 1}

    assert json.loads(cli("consolidate", "--dry-run", "--json", "-p", project).stdout).items() >= expected.items()
    assert answers(memories) == untouched
    assert memories.write("consolidate", COUNTS) == expected
    assert memories.write("consolidate", COUNTS) == NOTHING

    assert set(memories.facts()) >= {ROUTINE, SENTENCES[0], SENTENCES[2]} and SENTENCES[1] not in memories.facts()
    assert memories.read("why", "id", id=ids[1]) == {"id": ids[0]}
    assert memories.facts(tiers=["PROCEDURAL"]) == [ROUTINE]
    assert len({turns[2] for turns in sessions} & set(memories.recall("make generate", limit=50))) == 1
    assert sessions[1][2] in memories.recall("make generate", filter={"session": "s1"})
    (fold,) = memories.read("timeline", "nodes { sessions text }")["nodes"]
    assert fold["sessions"] == ["s0", "s1", "s2"] and "survive redirects" in fold["text"]
    during = memories.moment()
    consolidated = answers(memories, asOf=during)

    cli("consolidate", "--undo", "-p", project)
    assert SENTENCES[1] in memories.facts() and ROUTINE not in memories.facts()
    assert len(memories.read("timeline", "nodes { id }")["nodes"]) == 3
    assert {turns[2] for turns in sessions} <= set(memories.recall("make generate", limit=50))
    assert answers(memories, asOf=before) == untouched
    assert answers(memories, asOf=during) == consolidated
    with pytest.raises(NotFound, match="no consolidation"):
        memories.write("undoConsolidation")
    assert memories.write("consolidate", COUNTS) == expected


def test_what_the_user_took_away_does_not_come_back(memories):
    three_old_sessions(memories)
    memories.write("consolidate", "id")
    (procedure,) = memories.read("facts", "nodes { id }", tiers=["PROCEDURAL"])["nodes"]
    (fold,) = memories.read("timeline", "nodes { id }")["nodes"]
    memories.write("retractFact", id=procedure["id"])
    memories.write("forget", ids=[fold["id"]])
    assert memories.write("consolidate", COUNTS) == NOTHING


def test_a_forgotten_fact_is_in_no_summary_and_no_outbox_row(memories, daemon, client, project):
    three_old_sessions(memories)
    secret = "Orion's codename is PLUM-73"
    (said,) = memories.session("s1", 89.1, user(f"{secret}. Orion ships weekly."))
    fact = memories.remember(secret, evidence=said)
    memories.remember("Orion ships weekly")
    memories.write("consolidate", "id")

    def everything() -> str:
        stored = "MATCH (n:Summary|Applied|Signal|Consolidation) WHERE n.project = $p RETURN properties(n)"
        rows = client.execute(
            "query($q: String!, $p: JSON) { cypher(query: $q, parameters: $p) { rows } }", q=stored, p={"p": project}
        )
        layers = memories.read("sessions", "nodes { abstract overview fullText summary { topics } }")
        return json.dumps([rows, layers, memories.read("layered", "text", query="Orion codename")]).lower()

    assert "plum-73" in memories.read("timeline", "nodes { text }")["nodes"][0]["text"].lower()
    assert "plum-73" in everything()
    memories.write("forget", ids=[fact])
    assert "plum" not in everything()
    assert memories.write("consolidate", "summaries") == {"summaries": 1}
    assert "plum" not in everything() and "Orion ships weekly." in memories.facts()
    for suffix in ("", "-wal"):
        with open(daemon.home.outbox_path + suffix, "rb") as file:
            assert b"PLUM-73" not in file.read()


def test_forgetting_the_calls_takes_their_procedure(memories):
    sessions = three_old_sessions(memories)
    memories.write("consolidate", "id")
    memories.write("forget", ids=[turns[3] for turns in sessions[:2]])
    assert ROUTINE in memories.facts()
    memories.write("forget", ids=[sessions[2][3]])
    assert ROUTINE not in memories.facts()


def test_an_idle_daemon_consolidates_and_retains_and_respects_an_undo(make_home, project):
    home = make_home(settings={"upkeep": {"idle_minutes": 0.005}, "retention": {"tool_output_days": 365}}).up()
    memories = Memories(home.client, project)
    (ancient,) = memories.session("ancient", 400, call("ls"))
    memories.session("first", 2, call("cargo check"), call("cargo check"))

    def runs():
        return memories.read("consolidations", "automatic observations")

    assert wait_for(runs) == [{"automatic": True, "observations": 1}]
    wait_for(lambda: memories.read("auditLog", "nodes { automatic }", id=ancient)["nodes"] == [{"automatic": True}])
    memories.write("undoConsolidation")
    memories.session("second", 1, *[call("cargo fmt")] * 3)
    assert wait_for(lambda: runs()[:-1]) == [{"automatic": True, "observations": 2}]
