"""The hook's side of injection, against a real daemon."""

import itertools
import json

import pytest

from everwhen.graph.context.ready import read_brief
from everwhen.schema.drafts import FactDraft
from everwhen.schema.kinds import FactKind
from support.sessions import ClaudeSession, fire
from support.waiting import wait_for


@pytest.fixture
def send(daemon, project):
    """Fires a session's latest event, and returns what the agent was given."""

    def send(session, inject="prompt"):
        env = {"EVERWHEN_PROJECT": project, "EVERWHEN_CAPTURE_INJECT": inject}
        printed = fire(daemon, session.payloads[-1], env=env)
        return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""

    return send


def test_a_prompt_and_the_first_touch_of_a_file_bring_what_bears_on_them(client, project, send, tmp_path):
    question, file = "why does the checkout retry payments three times?", "src/billing/retry.py"
    text = f"The checkout retries payments three times in {file} because the gateway drops requests."
    client.remember(project, [FactDraft(text, kind=FactKind.DECISION, about=(file,))])
    sessions = (ClaudeSession(tmp_path, f"{project}-{number}") for number in itertools.count())

    def touch_twice():
        session = next(sessions)
        first, second = (send(session.tool("Read", {"file_path": str(tmp_path / file)})) for _ in range(2))
        assert second == ""
        return first

    # A hook does not wait for a busy daemon, so ask in new sessions until it is quick enough.
    wait_for(lambda: "gateway drops requests" in touch_twice())
    wait_for(lambda: "gateway drops requests" in send(next(sessions).prompt(question)))
    assert send(next(sessions).prompt(question), inject="start") == ""


def test_a_preference_that_is_injected_and_repeated_stays_one_memory_with_no_more_evidence(
    daemon, client, project, send, tmp_path
):
    def memories():
        client.wait_until_applied()
        query = "query($p: String!) { facts(project: $p) { nodes { id text confidence evidence { id } } } }"
        return client.execute(query, p=project)["facts"]["nodes"]

    preference = "We always use pnpm in this repo."
    send(ClaudeSession(tmp_path, project).prompt(preference), "start")
    before = memories()
    wait_for(lambda: "pnpm" in read_brief(daemon.home, project))
    for number in range(5):
        session = ClaudeSession(tmp_path, f"{project}-{number}")
        session.event("SessionStart", source="startup")
        brief = send(session, "start")
        assert "pnpm" in brief
        send(session.reply(f"{brief}\n{preference}"), "start")
        send(session.tool("mcp__everwhen__recall", {"query": "pnpm"}, preference), "start")
    assert len(before) == 1
    assert memories() == before
