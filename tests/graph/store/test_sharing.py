"""A server that everwhen does not manage gets only the projects that were shared with it."""

import json
import secrets
import shutil
import subprocess
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from everwhen.api.project import default_project
from everwhen.api.shared_server import note_server, shared_server
from everwhen.api.switch import NOT_SHARED, Switch
from everwhen.graph.outbox.append import append_events, append_observations
from everwhen.graph.outbox.connection import HELD
from everwhen.graph.outbox.counts import count_held
from everwhen.graph.outbox.held import release_for_store
from everwhen.graph.outbox.store import Outbox
from everwhen.graph.queries.view import STAGING_PREFIX
from everwhen.schema.drafts import FactDraft
from everwhen.schema.errors import Forbidden, NotFound
from everwhen.schema.events import Event
from everwhen.schema.ids import observation_id
from support.embedded import embedded
from support.homes import ScratchHome
from support.memory import Memory
from support.sessions import ClaudeSession, git, repository, write_lines
from support.waiting import wait_for

TEAM = "bolt://127.0.0.1:1"
LIGHT = {"embedding": {"enabled": False}, "extraction": {"spacy_model": "none"}}
_FORGET = "mutation($p: String!, $ids: [ID!]!) { forget(project: $p, ids: $ids) { state } }"


@pytest.fixture(scope="module")
def team(make_module_home):
    return make_module_home(settings=LIGHT | {"neo4j": {"private_uri": ""}}).up()


def on_server(client, word):
    """How many nodes hold the word in their text, or in their project's name."""
    query = (
        "MATCH (n:Project|Observation|Assertion|Task|Applied|Tombstone) "
        "WHERE any(each IN [n.name, n.project, n.text] WHERE each CONTAINS $word) RETURN count(n)"
    )
    asked = "query($query: String!, $given: JSON) { cypher(query: $query, parameters: $given) { rows } }"
    return client.execute(asked, query=query, given={"word": word})["cypher"]["rows"][0][0]


def queue(scratch, project, *texts):
    append_observations(scratch.home, project, [{"key": text, "text": text, "role": "USER"} for text in texts])


def prompt(scratch, folder, text, session):
    payload = ClaudeSession(folder, session).prompt(text).payloads[0]
    return scratch.cli("claude-code", command="everwhen-hook", input=json.dumps(payload)).stdout


def test_no_door_writes_until_a_person_shares_the_project(team, tmp_path, project):
    folder, word = tmp_path / project, secrets.token_hex(4)
    folder.mkdir()
    for command in ("init", f"-c user.name=A -c user.email=a@example.com commit --allow-empty -m committed-{word}"):
        subprocess.run(["git", *command.split()], cwd=folder, check=True, capture_output=True)
    told = [prompt(team, folder, f"my diary {word}", session) for session in "ab"]
    assert "not shared" in told[0] and "not shared" not in told[1]
    transcript = write_lines(tmp_path / "s.jsonl", ClaudeSession(folder).prompt(f"imported {word}").records)
    assert [each["reason"] for each in team.json("import", transcript)["skipped"]] == [NOT_SHARED]
    for name in (project, "@user"):
        with pytest.raises(Forbidden, match="Nothing was stored"):
            team.client.remember(name, [FactDraft(word)])
    call = {"name": "tasks", "arguments": {"action": "add", "title": word, "project": project}}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    answer = team.http().post("/mcp", json=message, headers={"Accept": "application/json, text/event-stream"})
    assert "Nothing was stored" in answer.text
    assert "resume --share" in team.cli("resume", cwd=folder).stdout
    assert "inside an agent" in team.cli("resume", "--share", cwd=folder, env={"CLAUDECODE": "1"}, check=False).stderr
    assert "resume --share" in team.cli("status", cwd=folder).stdout
    team.client.wait_until_applied()
    assert on_server(team.client, word) == on_server(team.client, project) == 0

    [name] = team.json("resume", "--share", cwd=folder)["shared"]
    prompt(team, folder, f"for the team {word}", "a")
    team.client.wait_until_applied()
    assert on_server(team.client, f"for the team {word}") and on_server(team.client, f"committed-{word}")
    assert not on_server(team.client, f"my diary {word}")
    with pytest.raises(Forbidden):
        team.client.execute('mutation($p: String!) { renameProject(project: $p, to: "other") { state } }', p=name)
    team.cli("pause", "--unshare", cwd=folder)
    with pytest.raises(Forbidden):
        team.client.remember(name, [FactDraft(word)])
    team.client.execute("mutation($p: String!) { forgetProject(project: $p) { state } }", p=name)
    assert not on_server(team.client, word)


def test_what_was_queued_is_held_can_be_forgotten_and_goes_once_shared(team, project):
    queue(team, project, f"kept {project}", f"regretted {project}", f"regretted too {project}")
    wait_for(lambda: count_held(team.home).get(project) == 3)
    team.client.wait_until_applied()
    listed = team.client.execute("{ sync { parked parkedEvents { id code } } }")["sync"]
    assert listed["parked"] == 0 and [each["code"] for each in listed["parkedEvents"]] == ["HELD"] * 3
    drop = "mutation($ids: [ID!]) { dropParked(ids: $ids) }"
    assert [team.client.execute(drop, ids=ids)["dropParked"] for ids in (None, [listed["parkedEvents"][2]["id"]])] == [
        0,
        1,
    ]
    assert f"2 for {project}" in " ".join(team.json("status")["notices"])
    with pytest.raises(NotFound):
        team.client.execute(_FORGET, p=project, ids=["obs_unknown"])
    team.client.execute(_FORGET, p=project, ids=[observation_id(project, f"regretted {project}")])
    assert not any(b"regretted" in path.read_bytes() for path in Path(team.home.path).glob("outbox.sqlite*"))
    assert on_server(team.client, project) == 0
    Switch(team.home).share(project)
    wait_for(lambda: on_server(team.client, f"kept {project}"))
    assert on_server(team.client, f"regretted {project}") == on_server(team.client, f"too {project}") == 0


def test_what_was_queued_before_the_switch_waits_for_a_store_that_may_have_it(team, neo4j, tmp_path, project):
    theirs, scratch = f"{project}-theirs", ScratchHome(tmp_path, settings=LIGHT)
    Switch(team.home).share(theirs)
    team.client.remember(theirs, [FactDraft(f"The team's own {project}")])
    queue(scratch, f"{project}-mine", f"earlier {project}")
    export = {"checksum": "c", "nodes": [], "links": [], "for": f"{project}-mine"}
    append_events(scratch.home, [Event("evt_a", "restore", STAGING_PREFIX + project, export, 1, "here")])
    queue(scratch, theirs, f"regretted {project}")
    append_events(scratch.home, [Event("evt_b", "forget_project", theirs, {}, 1, "here")])
    append_events(scratch.home, [Event("evt_c", "forget_secrets", f"{project}-mine", {}, 1, "here")])
    with closing(Outbox(scratch.home.outbox_path)) as outbox:
        outbox.set_meta("store_address", "managed")
    with embedded(scratch, replace(neo4j, shared=True)) as client:
        wait_for(lambda: client.runtime.outbox.count(HELD) == 4)
        assert team.client.facts(theirs) and not on_server(client, f"{project}-mine")
        client.runtime.outbox.drop(["evt_a"])
    # Now every project passes. The team's copy is still not what was to be forgotten.
    with embedded(scratch, neo4j) as client:
        wait_for(lambda: on_server(team.client, f"earlier {project}"))
        client.wait_until_applied()
        assert team.client.facts(theirs) and not on_server(client, f"regretted {project}")
        release_for_store(client.runtime.outbox, "managed")
        client.wait_until_applied()
        wait_for(lambda: not on_server(team.client, f"The team's own {project}"))


def test_a_share_and_a_claim_to_a_server_hold_for_that_server_alone(tmp_path):
    scratch = ScratchHome(tmp_path)

    def refusal(**neo4j):
        scratch.configure({"neo4j": {"private_uri": ""} | neo4j})
        return Switch(scratch.home).refusal("shop")

    Switch(scratch.home).resume("shop")
    assert refusal() is None
    assert refusal(uri=TEAM) == NOT_SHARED
    assert refusal(uri=TEAM, private_uri=TEAM) is None
    assert refusal(uri=f"{TEAM}2", private_uri=TEAM) == NOT_SHARED
    Switch(scratch.home).share("shop")
    assert refusal(uri=f"{TEAM}2") is None
    assert refusal(uri=TEAM) == refusal(uri=f"{TEAM}2", database="other") == NOT_SHARED
    claim = scratch.cli("settings", "set", "neo4j.private_uri", TEAM, env={"CLAUDECODE": "1"}, check=False)
    assert "inside an agent" in claim.stderr


def test_a_hook_that_lacks_the_daemons_variables_goes_by_its_note(tmp_path):
    home = ScratchHome(tmp_path).home
    Path(home.file("neo4j-uri")).write_text(f"{TEAM}\n")  # As earlier releases wrote it.
    assert shared_server(home) == TEAM
    note_server(home, TEAM, "neo4j", TEAM)
    assert shared_server(home) == ""


def test_a_shared_project_stays_shared_under_a_new_remote_and_a_teammate_finds_it(team, tmp_path, project):
    folder, remote = repository(tmp_path / project), f"git@example.com:acme/{project}.git"
    team.cli("resume", "--share", cwd=folder)
    name = default_project(str(folder), team.home)
    assert "not shared" not in prompt(team, git(folder, "remote", "add", "origin", remote), "We deploy daily.", project)
    team.client.wait_until_applied()
    assert Memory(team.client, name).read("observations", "total", session=project) == {"total": 1}

    shutil.rmtree(team.home.file("clones"))
    theirs = repository(tmp_path / "theirs", remote)
    assert default_project(str(theirs), team.home) != name
    assert f"on in {name}" in team.cli("resume", "--share", cwd=theirs).stdout
    assert default_project(str(theirs), team.home) == name
