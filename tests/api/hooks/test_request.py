"""The hook's request to restate a prompt, and what the agent's answer does, against a real daemon and MCP server."""

import itertools
import json
import re
import subprocess

import pytest

from bench.agents import told
from everwhen.api.control.serving import has_tools
from everwhen.extractors import fence
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.errors import BadInput, NotFound
from everwhen.schema.kinds import Role
from support.homes import program
from support.memories import days_ago
from support.sessions import ClaudeSession, fire
from support.waiting import wait_for

REMEMBER = "mutation($p: String!, $fact: FactInput!) { remember(project: $p, facts: [$fact]) { ids } }"
FORGET = "mutation($p: String!, $id: ID!) { forget(project: $p, ids: [$id]) { state } }"
PROPOSAL = "I suggest that we keep the invoices in a separate Quillon bucket with versioning on. Shall I do that?"


@pytest.fixture
def current(client, project):
    return lambda **as_of: sorted(fact["text"] for fact in client.facts(project, **as_of))


@pytest.fixture
def talk(client, project):
    """Takes the turns of a session that ends with the user's, and returns the receipt."""

    def observe(*texts):
        roles = [Role.USER, Role.ASSISTANT, Role.USER][-len(texts) :]
        turns = enumerate(zip(texts, roles, strict=True), days_ago(1))
        return client.observe(project, [ObservationDraft(*turn, session="s", at=at) for at, turn in turns], wait=True)

    return observe


@pytest.fixture
def restate(client, project):
    def remember(turn, text, **more):
        return client.execute(REMEMBER, p=project, fact={"text": text, "restates": turn, **more})["remember"]["ids"][0]

    return remember


def test_an_agent_with_the_tool_is_asked_a_few_times_and_its_answer_replaces_the_named_fact(
    daemon, client, project, current, tmp_path
):
    old, new = "Die Rechnungen gehen immer an Ada.", "Die Rechnungen gehen an Quillon."
    prompt = "Nein, die Rechnungen gehen ab jetzt an Quillon statt an Ada."
    sessions = (ClaudeSession(tmp_path, f"{project}-{number}") for number in itertools.count())

    def send(session, text=prompt, inject="prompt"):
        env = {"EVERWHEN_PROJECT": project, "EVERWHEN_CAPTURE_INJECT": inject}
        given = told(fire(daemon, session.prompt(text).payloads[-1], env=env))
        assert fence.strip(given) == ""
        return "".join(re.findall(fence.as_request(".*"), given))

    def call(number, method, **params):
        print(json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}), file=server.stdin)
        server.stdin.flush()
        return json.loads(server.stdout.readline())["result"]

    command, pipe = [program("everwhen"), "mcp", "--project", project], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=daemon.env, cwd=tmp_path, encoding="utf-8") as server:
        client_info = {"name": "claude-code", "version": "1"}
        call(1, "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client_info)
        call(2, "tools/list")
        assert not has_tools(daemon.home, "codex", project) and not has_tools(daemon.home, "claude-code", "another")

        # A hook does not wait for a busy daemon, so ask until it is quick enough.
        session = next(sessions)
        # Each time the old fact is stated anew, since the judge may have let the last prompt end it.
        requests = [wait_for(lambda: client.remember(project, [FactDraft(old)]) and send(session)) for _ in range(3)]
        assert send(session) == send(next(sessions), inject="start") == send(next(sessions), "run the tests") == ""
        arguments = dict(re.findall(r'(\w+)="(\w+)"', requests[-1]))
        assert old in requests[-1] and "supersedes" in arguments
        assert not call(3, "tools/call", name="remember", arguments={"text": new, **arguments}).get("isError")
    assert new in current() and old not in current()
    assert send(next(sessions)) == ""


def test_a_restatement_takes_the_place_of_its_guess_alone_and_changes_no_past_answer(
    client, project, current, talk, restate
):
    client.observe(project, [ObservationDraft("We use Poetry.", at=days_ago(9))], wait=True)
    receipt = talk("we moved from poetry to uv. Never commit generated files.")
    before, sentence = current(), "Python dependencies are installed by uv, and no longer by Poetry."
    assert before == ["Never commit generated files.", "We moved from poetry to uv."]

    restate(receipt.ids[0], sentence)
    client.execute("mutation($p: String!) { reextract(project: $p, wait: true) { observations } }", p=project)
    assert current() == ["Never commit generated files.", sentence]
    assert current(known_at=receipt.recorded_at) == before
    asked = "query($p: String!) { brief(project: $p) { text } facts(project: $p) { nodes { trust evidence { id } } } }"
    found = client.execute(asked, p=project)
    assert sentence in found["brief"]["text"]
    assert found["facts"]["nodes"] == [{"trust": "USER", "evidence": [{"id": receipt.ids[0]}]}] * 2


def test_a_yes_is_read_with_its_proposal_and_forgetting_the_sentence_reaches_both(
    client, project, current, talk, restate
):
    asked = """query($p: String!, $prompt: PromptInput) { restatementWanted(project: $p, prompt: $prompt) {
        mayReplaceId } }"""
    talk("Where should the invoices be kept?", PROPOSAL, "yes, do that")
    client.observe(project, [ObservationDraft(PROPOSAL, Role.ASSISTANT, session="open")], wait=True)
    wait_for(lambda: client.execute(asked, p=project, prompt={"text": "yes", "session": "open"})["restatementWanted"])
    assert client.execute(asked, p=project, prompt={"text": "yes", "session": "other"})["restatementWanted"] is None

    turns = 'query($p: String!) { observations(project: $p, session: "s") { nodes { id text } } }'
    (reply,) = (each for each in client.execute(turns, p=project)["observations"]["nodes"] if "yes" in each["text"])
    assert len(current()) == 1
    fact = restate(reply["id"], sentence := "Invoices are kept in the versioned Quillon bucket.")
    assert current() == [sentence]
    client.execute(FORGET, p=project, id=fact)
    assert current() == []
    assert "Quillon" not in str(client.execute(turns, p=project))


def test_only_a_turn_of_the_users_can_be_restated_and_forgetting_it_reaches_the_sentence(
    client, project, current, talk, restate
):
    said, reply = talk("Fertig.", "请求以后都要带上追踪编号").ids
    for turn, failure in ((said, BadInput), ("obs_none", NotFound)):
        with pytest.raises(failure):
            restate(turn, "Every request carries a trace id.")
    restate(reply, sentence := "每个请求都必须带上追踪编号。")
    assert sentence in client.execute("query($p: String!) { brief(project: $p) { text } }", p=project)["brief"]["text"]
    assert current() == [sentence]
    client.execute(FORGET, p=project, id=reply)
    assert current() == []
