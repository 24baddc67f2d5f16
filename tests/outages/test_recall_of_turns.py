"""What recall makes of a session's turns, from the graph and from the fallback alike."""

import pytest

from everwhen.schema.drafts import ObservationDraft
from support.sessions import ClaudeSession, fire

PROMPT = "We use Postgres for billing. Why do invoice exports time out on large accounts?"
EARLIER = "Invoice exports time out when the billing index is missing."


@pytest.mark.parametrize("outage", [False, True])
def test_the_prompt_that_is_being_answered_is_no_hit(site, project, tmp_path, outage):
    def send(*payloads):
        for payload in payloads:
            fire(site, payload, env={"EVERWHEN_PROJECT": project})
        if not outage:
            site.client.wait_until_applied()

    def found(query):
        answer = site.client.recall(project, query)
        assert answer.degraded == outage
        return {hit.observation["text"] for hit in answer.hits}

    if outage:
        site.disconnect()
    site.client.observe(project, [ObservationDraft(EARLIER, session="other")])
    session = ClaudeSession(tmp_path, project).prompt(PROMPT).tool("Bash", {"command": "ls"})
    send(*session.payloads)
    for query in (PROMPT, "why do invoice exports time out", "Postgres billing: slow invoice export, large account"):
        assert found(query) & {PROMPT, EARLIER} == {EARLIER}
    assert EARLIER in found(EARLIER)
    assert PROMPT in found("Postgres")
    send(session.reply("I will look.").payloads[-1])
    assert PROMPT in found(PROMPT)
