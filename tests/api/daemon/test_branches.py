"""Real repositories through each kind of landing and abandoning, and what agents are told meanwhile."""

import json
import sqlite3
from contextlib import closing

import pytest

from everwhen.api.branch import said_in
from everwhen.graph.fallback.library import Copied
from everwhen.graph.outbox.append import now
from support.branches import Clone
from support.memory import Enum, Memory, triple
from support.sessions import fire, git
from support.waiting import wait_for

OLD, NEW = "app database MySQL", "app database Postgres"
FIELDS = "text validFrom validTo recordedTo unlanded { note } replacedBy { id }"
OPEN = "on branch spike, not landed"
ON_SPIKE = {"branch": "spike", "unlanded": True}


def seen(memory, branch=None, at=None):
    query = f'query($asOf: AsOf) {{ facts(project: $project, subject: "app", asOf: $asOf) {{ nodes {{ {FIELDS} }} }} }}'
    return memory.ask(query, asOf={"branch": branch, "validAt": at, "knownAt": at})["nodes"]


def notes(memory, branch=None):
    memory.client.wait_until_applied()
    return {each["text"]: each["unlanded"] and each["unlanded"]["note"] for each in seen(memory, branch)}


def on_the_remote(main, spike):
    main.run("clone --bare . ../origin.git", "remote add origin ../origin.git", "fetch", "clone ../origin.git ../other")
    Clone(main.path.with_name("other"), is_new=False).run(
        "merge --squash origin/spike", "commit -m Squashed", "push origin main :spike"
    )
    main.run("fetch --prune")


ENDINGS = {
    "merge": lambda main, spike: main.run("merge spike"),
    "rebase": lambda main, spike: (spike.run("rebase main"), main.run("merge --ff-only spike")),
    "squash": lambda main, spike: main.run("merge --squash spike", "commit -m Squashed"),
    "remote": on_the_remote,
    "rename": lambda main, spike: main.run("branch -m spike pool", "merge pool"),
    "abandon": lambda main, spike: main.run("worktree remove ../spike", "branch -D spike"),
}


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_switch_waits_for_its_branch_and_no_past_answer_changes(daemon, memory, tmp_path, ending):
    main = Clone(tmp_path / "shop").run("worktree add -b spike ../spike")
    spike = Clone(tmp_path / "spike", is_new=False).commit("db.py").commit("pool.py")
    memory.state(OLD, exclusive=True)
    memory.state(NEW, exclusive=True, **said_in(daemon.home, memory.project, str(spike.path)))
    main.commit("other.py")
    then = memory.state(OLD, exclusive=True)["recordedAt"]
    assert notes(memory) == {OLD: None, NEW: OPEN} and notes(memory, "spike") == {NEW: OPEN}
    before = [seen(memory, branch, then) for branch in (None, "spike")]

    ENDINGS[ending](main, spike)
    assert notes(memory) == notes(memory, "spike") == {OLD if ending == "abandon" else NEW: None}
    assert [seen(memory, branch, then) for branch in (None, "spike")] == before
    if ending == "abandon":
        (hit,) = memory.hits("Postgres", "outdated fact { unlanded { note } }", lanes=[Enum("TEXT")])
        assert hit == {"outdated": True, "fact": {"unlanded": {"note": "on abandoned branch spike"}}}
        assert memory.texts(branch="spike") == [NEW]
    else:
        assert memory.facts("replaces { text }", subject="app") == [{"replaces": [{"text": OLD}]}]


def test_what_hooks_and_commands_say_and_are_told(daemon, memory, tmp_path):
    clone, env = Clone(tmp_path / "shop"), {"EVERWHEN_PROJECT": memory.project}
    sessions = iter(range(100))

    def hook(event, **more):
        payload = {"hook_event_name": event, "session_id": f"{memory.project}-{next(sessions)}", "cwd": str(clone.path)}
        memory.client.wait_until_applied()
        printed = fire(daemon, payload | more, env=env)
        return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""

    clone.commit("requirements.txt", "flask\nredis\n")
    daemon.cli("remember", "We use MySQL for the orders database.", cwd=clone.path, env=env)
    clone.run("switch -c spike").commit("requirements.txt", "flask\n", "Do without a cache")
    hook("UserPromptSubmit", prompt="We use Postgres for the orders database.")
    daemon.cli("remember", "We switched the orders database from MySQL to Postgres.", cwd=clone.path, env=env)
    daemon.cli("remember", "I prefer short answers.", "--kind", "preference", cwd=clone.path, env=env)
    on_spike = hook("SessionStart")
    assert "We use MySQL" not in on_spike and OPEN in next(line for line in on_spike.split("\n") if "Postgres" in line)
    assert "We use MySQL" not in daemon.cli("facts", cwd=clone.path, env=env).stdout

    clone.run("switch main")
    for told in (hook("SessionStart"), memory.read("context", "text", query="orders database Postgres MySQL")["text"]):
        assert "We use MySQL" in told and "Postgres" in told and OPEN in told and "outdated" not in told
    assert "redis" in [
        each["object"]["name"].lower() for each in memory.facts("object { name }", predicate="depends on")
    ]
    with closing(sqlite3.connect(daemon.home.file("fallback.sqlite"))) as sql:

        def copied(branch):
            return " ".join(each["text"] for each in Copied(sql, [memory.project], now(), branch).naming(["orders"])[1])

        wait_for(lambda: "Postgres" in copied(None))
        assert "We use MySQL" in copied(None) and "We use MySQL" not in copied("spike")

    git(clone.path, "branch", "-D", "spike")
    after = hook("SessionStart")
    assert "We use MySQL" in after and "short answers" in after and "Postgres" not in after
    said = memory.read("observations", "nodes { unlanded { state } }", branch="spike")["nodes"]
    assert said == [{"unlanded": {"state": "ABANDONED"}}] * 2


def test_ends_wait_too_and_outcomes_survive_a_merge_of_projects(memory, client):
    ids = memory.remember(triple("app cache Redis"), triple("app queue Kafka"), triple(OLD))["ids"]
    memory.mutate("endFact", id=ids[0], branch="spike")
    memory.state("app queue NATS", supersedes=ids[1], **ON_SPIKE)
    memory.state("app database Oracle", exclusive=True, branch="long gone")
    assert sorted(notes(memory)) == ["app cache Redis", "app database Oracle", "app queue Kafka", "app queue NATS"]
    assert notes(memory, "spike") == {"app database Oracle": None, "app queue NATS": OPEN}
    memory.mutate("settleBranch", branch="spike", state=Enum("LANDED"))
    other = Memory(client, f"{memory.project}-other")
    other.state("Dana owns shop")
    memory.mutate("mergeProject", into=other.project)
    assert notes(other) == {"app database Oracle": None, "app queue NATS": None}


def test_code_that_moves_on_in_a_branch_makes_nothing_stale_elsewhere(daemon, memory, tmp_path):
    def stale(branch=None):
        query = "query($asOf: AsOf) { movedOn(project: $project, asOf: $asOf) { text } }"
        return sorted(each["text"] for each in memory.ask(query, asOf={"branch": branch}))

    said = ["The function make_pool() opens ten connections.", "db.py holds the queries."]
    clone = Clone(tmp_path / "shop").commit("db.py").commit("pool.py", "import os\ndef make_pool():\n    return 10\n")
    memory.remember(
        *(
            {"text": text, "about": [name], "rule": "test"}
            for text, name in zip(said, ["make_pool", "db.py"], strict=True)
        )
    )
    clone.run("switch -c spike", "rm db.py").commit("pool.py", "import os\n")
    payload = {"hook_event_name": "PreCompact", "session_id": memory.project, "cwd": str(clone.path)}
    fire(daemon, payload, env={"EVERWHEN_PROJECT": memory.project})
    memory.client.wait_until_applied()
    assert (stale(), stale("spike")) == ([], said)
    clone.run("switch main", "merge spike")
    memory.client.wait_until_applied()
    assert stale() == said
