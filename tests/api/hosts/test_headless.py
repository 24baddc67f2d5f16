"""The user's agent as the language model. The agent is a stand-in that notes how it was run."""

import json
import sys
import threading
from datetime import date
from pathlib import Path

import psutil
import pytest

from everwhen.api.hosts.headless import Headless
from everwhen.extractors.llm.model import ModelDown, UnusableAnswer
from everwhen.graph.home import Home
from everwhen.graph.outbox.store import Outbox
from everwhen.graph.upkeep.allowance import spend_run
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role
from everwhen.schema.settings import Llm
from support.memories import days_ago
from support.sessions import ClaudeSession, Reading, fire
from support.waiting import wait_for

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The stand-in is a script.")
STAND_IN = """#!{python}
import json, os, pathlib, sys, time
words = sys.argv[1:]
if words[0] == "mcp":
    print('[{{"name": "a.b"}}]')
elif words[0] == "debug":
    print('{{"models": [{{"slug": "m", "tool_mode": "code_mode_only", "apply_patch_tool_type": "freeform"}}]}}')
else:
    catalogue = [json.load(open(word.partition("=")[2])) for word in words if word.startswith("model_catalog_json")]
    run = dict(words=words, given=sys.stdin.read(), cwd=os.getcwd(), env=list(os.environ), catalogue=catalogue)
    with open(sys.argv[0] + ".runs", "a") as runs:
        print(json.dumps(run | dict(pid=os.getpid())), file=runs)
    {then}
"""


def stand_in(path, then):
    path.write_text(STAND_IN.format(python=sys.executable, then=then), encoding="utf-8")
    path.chmod(0o700)
    return str(path)


def runs_of(agent):
    noted = Path(f"{agent}.runs")
    return [json.loads(line) for line in noted.read_text(encoding="utf-8").splitlines()] if noted.exists() else []


def ask(agent, material="{}", **settings):
    home = Home(Path(agent).with_name("home"))
    return Headless(home, Llm(agent=agent, **settings), lambda: None, threading.Event())("Read it.", material)


def test_claude_gets_no_tools_and_no_way_to_attach_a_file(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    agent, material = stand_in(tmp_path / "claude", "print('{}')"), json.dumps({"text": r"see @notes.md \@ $deploy"})
    assert ask(agent, material, model="small") == "{}\n"
    (run,) = runs_of(agent)
    assert run["words"][run["words"].index("--tools") + 1] == ""
    assert {"--safe-mode", "--strict-mcp-config", "--no-session-persistence", "--model=small"} < set(run["words"])
    assert json.loads(run["given"]) == json.loads(material)
    assert not {"@", "$"} & set(run["given"])
    assert "CLAUDECODE" not in run["env"]


def test_codex_gets_neither_its_own_tools_nor_the_users_servers(tmp_path):
    ask(agent := stand_in(tmp_path / "codex", "print('{}')"))
    (run,) = runs_of(agent)
    assert {"--ephemeral", "features.shell_tool=false", 'mcp_servers={"a.b"={enabled=false}}'} < set(run["words"])
    assert {name: value for name, value in run["catalogue"][0]["models"][0].items() if value} == {"slug": "m"}


def test_a_run_that_fails_says_why_and_one_that_hangs_is_ended(tmp_path):
    with pytest.raises(ModelDown, match="whole path"):
        ask(str(tmp_path / "claude"))
    with pytest.raises(UnusableAnswer, match=r"status 1 \(ERROR: Not signed in\)") as failure:
        ask(stand_in(tmp_path / "codex", r"sys.exit('user\n{}\nERROR: Not signed in\ntokens used')"))
    assert failure.value.pause_seconds
    with pytest.raises(UnusableAnswer, match="no answer"):
        ask(agent := stand_in(tmp_path / "claude", "time.sleep(600)"), timeout_seconds=0.3)
    assert not any(psutil.pid_exists(run["pid"]) for run in runs_of(agent))


@pytest.mark.parametrize("settings", [{"agent": "rm"}, {"agent": "claude", "url": "http://localhost", "model": "m"}])
def test_only_one_known_agent_can_be_named(settings):
    with pytest.raises(ValueError, match="agent"):
        Llm(**settings)


def test_the_cap_is_by_the_day_and_outlasts_a_restart(tmp_path):
    path = Home(tmp_path).outbox_path
    assert [spend_run(Outbox(path), date(2026, 3, day), 2) for day in (1, 1, 1, 2)] == [True, True, False, True]


@pytest.mark.slow
def test_an_exchange_is_read_whole_once_it_is_over_and_within_the_cap(make_home, project, client, tmp_path):
    fact = {"text": "Die Rechnungen gehen an Quillon.", "turn": 3, "quote": "ja", "kind": "DECISION"}
    agent = stand_in(tmp_path / "claude", f"print({json.dumps({'facts': [fact]})!r})")
    turns = [
        (Role.USER, "Wohin sollen die Rechnungen gehen?"),
        (Role.ASSISTANT, "Quillon führt die Bücher. Soll ich sie an sie schicken?"),
        (Role.USER, "ja"),
    ]
    drafts = [ObservationDraft(text, role, session="over", at=days_ago(1) + n) for n, (role, text) in enumerate(turns)]
    drafts.append(ObservationDraft("Diese Sitzung läuft noch eine Weile.", session="under way"))
    drafts.append(ObservationDraft("Eine ältere Notiz, die warten muss.", at=days_ago(2)))
    ids = client.observe(project, drafts, wait=True).ids
    home = make_home(settings={"llm": {"agent": agent, "runs_per_day": 1, "projects": [project]}})
    home.up()
    wait_for(lambda: "used up" in str(home.client.execute("{ status { notices } }")))
    (run,) = runs_of(agent)
    assert [turn["text"] for turn in json.loads(run["given"])["turns"]] == [text for _, text in turns]
    assert fact["text"] in [each["text"] for each in client.facts(project)]

    # Were the agent to run hooks and keep a transcript after all:
    own = ClaudeSession(run["cwd"], f"{project}-own").prompt("We always use pnpm.")
    assert fire(home, own.payloads[-1], env={"EVERWHEN_PROJECT": project}) == ""
    assert Reading(own.write(tmp_path / "own.jsonl"), client=home.client, project=project).said == []
    assert not any(b"always use pnpm" in path.read_bytes() for path in Path(home.home.path).glob("outbox*.*"))

    home.client.execute(
        "mutation($p: String!, $i: ID!) { forget(project: $p, ids: [$i]) { state } }", p=project, i=ids[1]
    )
    assert fact["text"] not in [each["text"] for each in client.facts(project)]
    assert not any(b"an Quillon" in path.read_bytes() for path in Path(home.home.path).glob("outbox*.*"))
