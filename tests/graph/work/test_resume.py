import subprocess
import sys
from pathlib import Path

import pytest

from everwhen.schema.drafts import FactDraft
from everwhen.schema.errors import GraphUnavailable, NotFound
from support.proxy import Proxy
from support.sites import Site, settle
from support.work import Work


def test_a_new_agent_finishes_a_killed_ones_goal_from_rehydrate_alone(work, daemon, project, tmp_path):
    goal_id = work.start("Write a.txt, b.txt and c.txt")
    command = [sys.executable, Path(__file__).with_name("stand_in.py"), project]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*command, "2"], cwd=tmp_path, env=daemon.env, **pipes) as first:
        assert first.stdout.readline().strip() == b"stuck"
        first.kill()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "b.txt"]
    # It fails if it writes a file twice.
    subprocess.run(command, cwd=tmp_path, env=daemon.env, check=True)
    assert (tmp_path / "c.txt").exists()
    assert work.read(f'goal(id: "{goal_id}", asOf: $asOf) {{ status }}') == {"status": "DONE"}


def test_each_iteration_writes_a_checkpoint_and_forgetting_takes_it_along(work):
    goal_id = work.start("Make it fast")
    with pytest.raises(NotFound, match=goal_id):
        work.step("goal_unknown", "ACT", "anything")
    secret = work.step(goal_id, "ACT", "Cached PLUM-7303")["steps"][0]["id"]
    work.step(goal_id, "VERIFY", "Still slow", passed=False)
    work.step(goal_id, "ACT", "Added an index")
    work.step(goal_id, "OBSERVE", "It uses the index")
    checkpoints = work.read("checkpoints(asOf: $asOf) { nodes { summary } }")["nodes"]
    assert [each["summary"] for each in checkpoints] == [
        "Did: Added an index",
        "Did: Cached PLUM-7303; Verified (failed): Still slow",
    ]
    work.forget(secret)
    assert not work.nodes_holding("PLUM-7303")
    work.forget(goal_id)
    assert not work.nodes_holding(goal_id)


def git(folder, *arguments):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.com")
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def test_rehydrate_gives_every_part_within_its_budget(work, reviewer, daemon, project, tmp_path):
    reviewer.decide(work.propose("Money is stored as integer cents."))
    work.add("a")
    work.add("b")
    work.claim("a", "ann")
    written = {"summary": "Parser done", "next": "Wire it up", "questions": ["Which port?"], "at": "2025-01-01"}
    mutation = "mutation($p: String!, $c: CheckpointInput!) { checkpoint(project: $p, checkpoint: $c) { ids } }"
    work.client.execute(mutation, p=project, c=written)
    work.client.remember(project, [FactDraft("The port is 8080", rule="test")])
    git(tmp_path, "init")
    git(tmp_path, "commit", "--allow-empty", "-m", "Add the parser")
    found = daemon.json("rehydrate", "--project", project, cwd=tmp_path)
    parts = ("ledger", "checkpoints", "claimed", "ready", "questions", "changes", "commits")
    assert [[item["text"] for item in found[part]] for part in parts] == [
        ["Money is stored as integer cents."],
        ["Parser done | Next: Wire it up"],
        ["Task a"],
        ["Task b"],
        ["Which port?"],
        ["Learned: The port is 8080"],
        ["Add the parser"],
    ]
    assert found["next"]["text"].startswith("Go on with the task a")
    small = work.rehydrate(budget=150)
    assert 0 < small["tokens"] <= 150
    assert small["leftOut"]


def test_compact_names_what_would_be_lost(work, daemon, project, tmp_path):
    def risks():
        return {each["kind"] for each in daemon.json("compact", "-p", project, cwd=tmp_path, check=False)["risks"]}

    git(tmp_path, "init")
    git(tmp_path, "remote", "add", "origin", str(tmp_path / "nowhere"))
    git(tmp_path, "commit", "--allow-empty", "-m", "First")
    (tmp_path / "draft.py").touch()
    work.add("a")
    work.update("a", note="From before the claim")
    work.claim("a", "ann")
    assert risks() >= {"uncommitted", "unpushed", "unnoted"}
    (tmp_path / "draft.py").unlink()
    git(tmp_path, "update-ref", "refs/remotes/origin/main", "HEAD")
    work.update("a", note="Half done")
    assert risks() <= {"queued", "parked"}


def test_init_adds_one_section_and_takes_it_out_again(daemon, tmp_path):
    file, own = tmp_path / "AGENTS.md", b"# Rules\r\n\r\nBe brief.\r\n"
    file.write_bytes(own)
    for _ in range(2):
        daemon.cli("init", cwd=tmp_path)
    assert file.read_bytes().startswith(own)
    assert file.read_bytes().count(b"<!-- everwhen:begin -->\r\n") == 1
    daemon.cli("init", "--remove", cwd=tmp_path)
    assert file.read_bytes() == own


def test_in_an_outage_writes_queue_claims_fail_and_rehydrate_answers(neo4j, project, tmp_path):
    with Proxy(neo4j) as proxy, Site(tmp_path, proxy) as site:
        work = Work(site.client, project)
        work.add("a")
        work.add("b", blockers=["a"])
        goal_id = work.start("Make it fast")
        site.cli("review", "add", "Money is stored as integer cents.", "--project", project)
        settle(site.client)
        site.disconnect()
        with pytest.raises(GraphUnavailable):
            work.claim("a", "ann")
        assert work.update("a", status="CLOSED")["state"] == "QUEUED"
        assert site.json("task", "add", "Task c", "--project", project)["id"].startswith("task_")
        work.step(goal_id, "ACT", "Added an index")
        found = work.rehydrate()
        assert (found["degraded"], found["pending"] >= 3, len(found["ledger"])) == (True, True, 1)
        assert [item["text"] for item in found["ready"]] == ["Task b", "Task c"]
        assert "verify the last action" in found["next"]["text"]
        site.reconnect()
        assert work.rehydrate()["ready"] == found["ready"]
