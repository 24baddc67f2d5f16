"""Other tools' stores, made up in their documented layouts and imported through the API."""

import hashlib
import json
import sqlite3
from contextlib import closing

import pytest

JANUARY, MARCH, MAY = (f"2025-{month}-01T09:00:00.000Z" for month in ("01", "03", "05"))


def texts(client, project, day=None):
    return sorted(fact["text"] for fact in client.facts(project, valid_at=day))


def found(client, project, query):
    return next(hit.observation for hit in client.recall(project, query).hits if hit.id.startswith("obs_"))


def write(path, *records, between="\n"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(between.join(map(json.dumps, records)) + "\n")
    return path


def database(path, **tables):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA journal_mode = WAL")
        for table, rows in tables.items():
            columns = list(dict.fromkeys(name for row in rows for name in row))
            connection.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
            values = [[row.get(name) for name in columns] for row in rows]
            connection.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", values)
    return path


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def agentmemory_export(**more):
    return {
        "version": "0.9.29",
        "exportedAt": MAY,
        "sessions": [{"id": "s1", "project": "shop", "cwd": "/src/shop", "startedAt": JANUARY}],
        "observations": {"s1": [{"id": "o1", "timestamp": JANUARY, "title": "Bash", "narrative": "pytest | 1 failed"}]},
        "memories": [{"id": "m1", "createdAt": JANUARY, "content": "Carts are in memory", "strength": 7}],
        "summaries": [],
    } | more


def test_agentmemory_keeps_dates_weights_and_supersession(tmp_path, take, client, project):
    export = agentmemory_export(
        lessons=[{"id": "l1", "content": "Gone", "deleted": True}],
        sentinels=[{"id": "x"}],
        graphNodes=[{"id": "a", "name": "cart"}, {"id": "b", "name": "Redis"}],
        graphEdges=[{"id": "e", "sourceNodeId": "a", "targetNodeId": "b", "type": "depends_on", "tvalid": MAY}],
    )
    path = write(tmp_path / "export.json", export)
    assert take(path, dry_run=True).taken == {"observations": 1, "facts": 2}
    assert texts(client, project) == []
    assert take(path).skipped == {"no place for: deleted record": 1, "no place for: agentmemory sentinels": 1}
    assert found(client, project, "pytest failed")["at"].startswith("2025-01-01")
    weights = client.execute(
        "query($p: JSON) { cypher(parameters: $p, "
        'query: "MATCH (n:Assertion {project: $project}) WHERE n.weight IS NOT NULL RETURN n.weight") { rows } }',
        p={"project": project},
    )
    assert weights["cypher"]["rows"] == [[1.4]]

    export["memories"][0] |= {"isLatest": False, "strength": 3}
    export["memories"].insert(0, {"id": "m2", "createdAt": MARCH, "content": "Carts expire", "supersedes": ["m1"]})
    take(write(path, export))
    assert [texts(client, project, day) for day in ("2025-02-01", "2025-04-01")] == [
        ["Carts are in memory"],
        ["Carts expire"],
    ]
    assert [fact["object"]["name"] for fact in client.facts(project, "cart", "depends on")] == ["Redis"]
    assert not +take(path).taken


def test_agentmemory_actions_become_tasks_with_their_blockers(tmp_path, take, client, project):
    actions = [
        {"id": "ship", "title": "Ship", "status": "blocked", "priority": 10, "createdAt": JANUARY},
        {"id": "test", "title": "Test", "status": "pending", "priority": 5, "createdAt": JANUARY, "parentId": "plan"},
        {"id": "plan", "title": "Plan", "status": "done", "priority": 1, "createdAt": JANUARY, "updatedAt": MARCH},
    ]
    edges = [("ship", "requires", "test"), ("test", "conflicts_with", "ship"), ("ship", "gated_by", "ci")]
    edges = [dict(zip(("sourceActionId", "type", "targetActionId"), edge, strict=True)) for edge in edges]
    path = write(tmp_path / "export.json", agentmemory_export(actions=actions, actionEdges=edges))
    assert take(path).skipped.total() == 2
    query = (
        "query($p: String!) { tasks(project: $p, statuses: [OPEN, CLOSED]) { nodes { key priority status ready } } }"
    )
    assert {tuple(task.values()) for task in client.execute(query, p=project)["tasks"]["nodes"]} == {
        ("ship", 0, "OPEN", False),
        ("test", 2, "OPEN", True),
        ("plan", 4, "CLOSED", False),
    }
    assert take(path).known["tasks"] == 3


def test_agentmemory_standalone_needs_only_ids_and_content(tmp_path, take, client, project):
    take(write(tmp_path / "standalone.json", {"mem:memories": {"m": {"id": "m", "content": "Carts expire"}}}))
    assert texts(client, project) == ["Carts expire"]


def test_memmesh_is_read_without_being_touched(tmp_path, take, client, project):
    def item(name, content, since, **more):
        return {
            "id": name,
            "content": content,
            "type": "fact",
            "validFrom": since,
            "learnedAt": MAY,
            "updated": MAY,
        } | more

    path = database(
        tmp_path / "memory.db",
        clawdbot_memory_item=[
            item("new", "Releases are daily", MARCH),
            item("old", "Releases are weekly", JANUARY, status="superseded", supersededById="new"),
            item("copy", "We release each day", MAY, status="superseded", supersededById="new"),
            item("lost", "Kim is on call", JANUARY, status="superseded", supersededById="deleted"),
            item("no", "Wrong", JANUARY, status="rejected"),
            item("maybe", "Perhaps Fridays are frozen", JANUARY, status="pending"),
        ],
        memory_entity=[{"id": "e", "canonicalName": "shop", "aliases": "null"}],
        memory_edge=[
            {"id": "g", "subjectId": "e", "predicate": "runs_on", "objectLiteral": "port 80", "validFrom": MAY}
        ],
    )
    before = snapshot(tmp_path)
    assert "no place for: supersession that names a missing record" in take(path).skipped
    assert snapshot(tmp_path) == before
    assert texts(client, project, "2025-02-01") == ["Kim is on call", "Releases are weekly"]
    assert [fact["text"] for fact in client.facts(project) if fact["value"] != "port 80"] == ["Releases are daily"]
    assert found(client, project, "Fridays frozen")["text"] == "Perhaps Fridays are frozen"


def test_aoms_tiers_and_documents(tmp_path, take, client, project):
    memory = tmp_path / "modules" / "memory"
    decision = {
        "id": "1",
        "ts": 1735722000,
        "decision": "Keep carts warm",
        "rationale": "They expire",
        "_type": "decision",
    }
    write(memory / "episodic" / "decisions.jsonl", {"schema": "openclaw.decision.v1"}, decision, {"id": "2"})
    triples = [
        {"id": "1", "subject": "cart", "predicate": "uses", "object": name, "ts": MARCH} for name in ("Redis", "Lua")
    ]
    write(memory / "semantic" / "facts.jsonl", *triples, between="")
    page = tmp_path / "cortex" / "l2_docs" / "research" / "x.md"
    page.parent.mkdir(parents=True)
    page.write_text("Sharding by tenant halves the latency.")
    rows = [
        {"doc_id": "d", "l2_file_path": "/elsewhere/cortex/l2_docs/research/x.md", "created_at": "2025-01-01 09:00:00"},
        {
            "doc_id": "e",
            "l2_file_path": "/l2_docs/../../modules/memory/semantic/facts.jsonl",
            "l0_abstract": "Pigeons.",
        },
    ]
    database(tmp_path / "index" / "cortex_tiers.db", documents=rows)
    assert take(tmp_path).taken == {"facts": 3, "observations": 2}
    (fact,) = client.facts(project, valid_at="2025-02-01")
    assert (fact["text"], fact["kind"], fact["reason"]) == ("Keep carts warm", "DECISION", "They expire")
    assert {fact["object"]["name"] for fact in client.facts(project, "cart", "uses")} == {"Redis", "Lua"}
    assert found(client, project, "sharding tenant")["text"] == page.read_text()
    assert found(client, project, "pigeons")["text"] == "Pigeons."


AOMS_RECORDS = [
    {"id": "a", "kind": "fact", "content": {"text": "Third"}, "created_at": MAY, "supersedes": "b"},
    {"id": "b", "kind": "fact", "content": ["Second"], "created_at": MARCH, "supersedes": "c"},
    {"id": "c", "kind": "fact", "content": "First", "created_at": JANUARY, "supersedes": "a"},
]


def aoms_export(folder):
    records = write(folder / "records.jsonl", *AOMS_RECORDS)
    files = {"records.jsonl": {"sha256": hashlib.sha256(records.read_bytes()).hexdigest()}}
    return write(
        folder / "manifest.json", {"format": "aoms-portable-export", "format_version": 1, "files": files}
    ).parent


def test_aoms_export_and_database_are_the_same_memories_and_a_cycle_keeps_the_newest(tmp_path, take, client, project):
    assert take(aoms_export(tmp_path / "export")).skipped == {"no place for: supersession that closes a cycle": 1}
    assert [texts(client, project, day) for day in ("2025-02-01", "2025-04-01", None)] == [
        ["First"],
        ["Second"],
        ["Third"],
    ]
    live = database(tmp_path / "aoms.sqlite3", memories=[{"record_json": json.dumps(each)} for each in AOMS_RECORDS])
    assert +take(live).known == {"facts": 3}


def test_agentmesh_episodes_get_their_times_from_the_ledger(tmp_path, take, client, project):
    entry = {"event_id": "e", "session_id": "s", "kind": "session", "first_ts": JANUARY}
    write(tmp_path / "sync-ledger.jsonl", entry | {"summary": "Draft"}, entry | {"summary": "Planned the carts"})
    chunk = {
        "id": "ep_1",
        "path": "episode:s",
        "text": "[user] Where are pigeons?\n[assistant] Roof.",
        "updated_at": 1.8e12,
    }
    database(tmp_path / "main.sqlite", chunks=[chunk], files=[{"path": "x"}])
    assert take(tmp_path).taken == {"observations": 3}
    turn = found(client, project, "pigeons")
    assert (turn["role"], turn["session"], turn["at"][:10]) == ("USER", "s", "2025-01-01")


def test_agentmesh_goals_become_tasks_and_checkpoints(tmp_path, take, client, project):
    frame = {"goal_id": "g", "name": "Expire carts", "success_criteria": ["tests pass"], "created_at": JANUARY}
    state = {"goal_id": "g", "status": "waiting_human", "next_step": "Ask Kim", "open_questions": ["TTL?"]}
    write(tmp_path / "checkpoints" / "g__goal.json", frame)
    write(tmp_path / "checkpoints" / "g__loop1.json", state | {"updated_at": MARCH})
    take(tmp_path)
    stored = client.execute(
        "query($p: String!) { tasks(project: $p) { nodes { title type status createdAt } } "
        "checkpoints(project: $p) { nodes { next questions at } } }",
        p=project,
    )
    (task,), (checkpoint,) = stored["tasks"]["nodes"], stored["checkpoints"]["nodes"]
    assert (task["title"], task["type"], task["status"], task["createdAt"][:7]) == (
        "Expire carts",
        "goal",
        "BLOCKED",
        "2025-01",
    )
    assert (checkpoint["next"], checkpoint["questions"], checkpoint["at"][:7]) == ("Ask Kim", ["TTL?"], "2025-03")
    assert not +take(tmp_path).taken


def cut_export(folder):
    path = write(folder / "export.json", agentmemory_export())
    path.write_bytes(path.read_bytes()[:-30])
    return path


def export_with_a_bad_date(folder):
    return write(
        folder / "export.json", agentmemory_export(lessons=[{"id": "l1", "content": "x", "createdAt": "soon"}])
    )


def altered_aoms_export(folder):
    write(aoms_export(folder) / "records.jsonl", *AOMS_RECORDS[:2])
    return folder


def torn_tier(folder):
    write(folder / "modules" / "memory" / "episodic" / "decisions.jsonl", {"id": "1", "decision": "Fine"})
    (folder / "modules" / "memory" / "episodic" / "failures.jsonl").write_text(
        '{"id": "2", "title": "ok"}\n{"id": "3", "ti'
    )
    return folder


def cut_database(folder):
    path = database(
        folder / "memory.db", clawdbot_memory_item=[{"id": str(n), "content": "x" * 900} for n in range(50)]
    )
    path.write_bytes(path.read_bytes()[:20_000])
    return path


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (cut_export, "not valid JSON"),
        (export_with_a_bad_date, "createdAt of record l1"),
        (altered_aoms_export, "checksum"),
        (torn_tier, "Line 2 of failures.jsonl"),
        (cut_database, "malformed"),
    ],
)
def test_a_damaged_store_is_refused_by_name_and_nothing_goes_in(tmp_path, take, make, cause):
    path = make(tmp_path)
    summary = take(path)
    (failure,) = summary.failures
    assert str(path) in failure
    assert cause in failure
    assert not +summary.taken
