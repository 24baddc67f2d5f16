"""What recall makes of a session's turns, from the graph and from the fallback alike."""

from dataclasses import replace

import pytest

from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role
from support.memory import Memory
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


@pytest.mark.parametrize("outage", [False, True])
def test_a_proposal_and_its_answer_are_shown_together(site, project, outage):
    proposal, answer = "Thumbnails could go in Redis or on disk. Which one?", "no, memcached"
    report = "The thumbnails are cached now."
    turns = [
        ObservationDraft(proposal, Role.ASSISTANT),
        ObservationDraft("$ ls", Role.TOOL),
        ObservationDraft("Nothing else was found.", Role.ASSISTANT, author="subagent"),
        ObservationDraft(answer),
        ObservationDraft(report, Role.ASSISTANT),
        ObservationDraft("Translate the checkout page and its error messages into Portuguese."),
    ]
    turns = [replace(turn, session="s", extract=False) for turn in turns]
    if outage:
        site.disconnect()
    before = site.client.observe(project, turns[:3], wait=True).recorded_at
    site.client.observe(project, turns[3:], wait=True)

    def beside(**as_of):
        hits = Memory(site.client, project).hits(
            "thumbnails memcached", "text reply { text } replyTo { text }", **as_of
        )
        return {(hit["text"], name, hit[name]["text"]) for hit in hits for name in ("reply", "replyTo") if hit[name]}

    assert beside() == {(proposal, "reply", answer), (answer, "replyTo", proposal)}
    assert outage or beside(known_at=before) == set()
    assert f"The user replied: {answer}" in site.cli("recall", "Redis", "--project", project).stdout
