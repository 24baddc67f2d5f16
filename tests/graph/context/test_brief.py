import json
import subprocess

import pytest

from everwhen.extractors.summaries.standalone import stands_alone, tells_git_state
from everwhen.extractors.tokens import count_tokens
from everwhen.graph.context.ready import read_brief
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.kinds import FactKind, Role
from everwhen.schema.times import DAY, SECOND, parse_instant
from support.memories import Memories, agent, edit, user
from support.sessions import ClaudeSession, fire
from support.waiting import wait_for
from support.work import Work

JANUARY = parse_instant("2026-01-05T12:00:00Z")
_CONTEXT = """query($project: String!, $query: String, $file: String, $budget: Int! = 2000, $asOf: AsOf) {
  context(project: $project, query: $query, file: $file, budgetTokens: $budget, asOf: $asOf) { text tokens ids } }"""


@pytest.fixture
def context(client, project):
    return lambda query=None, **more: client.execute(_CONTEXT, project=project, query=query, **more)["context"]


def converse(client, project, session, start, *turns):
    drafts = [
        ObservationDraft(
            text, (Role.USER, Role.ASSISTANT)[number % 2], session=session, at=start + number * SECOND, host="codex"
        )
        for number, text in enumerate(turns)
    ]
    return client.observe(project, drafts, wait=True).ids


def ready(daemon, project):
    daemon.client.wait_until_applied()
    return read_brief(daemon.home, project)


def test_the_brief_has_what_holds_with_dates_sources_and_ids_and_is_on_disk(daemon, client, project, context):
    rule = FactDraft("Never push to main", kind=FactKind.RULE, valid_from=JANUARY, host="cursor", reason="it deploys")
    ended = FactDraft("Releases are frozen", valid_from=JANUARY, valid_to=JANUARY + DAY)
    rule_id, _ = client.remember(project, [rule, ended]).ids
    converse(
        client, project, "s", JANUARY, "Can you look at the flaky upload test?", "It fails when the clock moves back."
    )

    brief = context()["text"]
    assert f"- Never push to main (reason: it deploys) [2026-01-05, cursor, {rule_id}]" in brief
    assert "flaky upload test" in brief and "frozen" not in brief
    assert ready(daemon, project) == brief
    assert "frozen" in context(asOf={"validAt": "2026-01-05T18:00:00Z"})["text"]


def test_the_last_session_is_told_without_an_unanswered_request_or_an_answered_proposal(client, project, context):
    asked = "Checkout fails when the payment gateway is busy."
    converse(client, project, "one", JANUARY, asked)
    assert context()["text"] == ""
    converse(client, project, "two", JANUARY + DAY, asked, "I can retry a failed payment or queue it. Which?", "1")
    assert lines_of(context()["text"]) == [asked]


def test_the_start_brief_tells_the_commits_since_work_stopped_within_its_budget(daemon, client, project, tmp_path):
    rules = [FactDraft(f"Rule {number}: keep consumers idempotent", rule="test") for number in range(90)]
    client.remember(project, rules)
    (old,) = client.remember(project, [FactDraft("Billing is on MySQL")]).ids
    client.execute('mutation($p: String!) { checkpoint(project: $p, checkpoint: {summary: "x"}) { ids } }', p=project)
    client.remember(project, [FactDraft("Billing is on Postgres", supersedes=old, kind=FactKind.DECISION)])
    git = ["git", "-C", tmp_path, "-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    for subject, year in (("Long ago", 2001), ("Set DB_PASSWORD=hunter2xyz9", 2098), ("Add the parser", 2099)):
        dated = daemon.env | {"GIT_COMMITTER_DATE": f"{year}-01-01T00:00:00Z"}
        subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", subject], check=True, env=dated)
    kept = ready(daemon, project)

    start = ClaudeSession(tmp_path, project).event("SessionStart", source="startup")
    brief = json.loads(fire(daemon, start, env={"EVERWHEN_PROJECT": project}))["hookSpecificOutput"][
        "additionalContext"
    ]
    assert "Postgres" in brief and "MySQL" not in brief and old not in brief
    assert "- Add the parser [" in brief and "- Set DB_PASSWORD=[REDACTED] [" in brief and "Long ago" not in brief
    assert count_tokens(brief) <= 1_000 and 5 < brief.count("- Rule ") < kept.count("- Rule ")


def lines_of(text):
    return [line[2:].rpartition(" [")[0] for line in text.split("\n") if line.startswith("- ")]


@pytest.mark.parametrize(
    ("sentence", "alone"),
    [
        ("Never edit `this.ts` by hand.", True),
        ("We always use pnpm in this repo.", True),
        ("Write the test first when it makes sense.", True),
        ("It must never be cached.", False),
        ("Always keep it behind a flag.", False),
        ("These must stay sorted.", False),
        ("We go with option 2 for the cache.", False),
        ("The queue must drain before ...", False),
        ('The heading is "Good', False),
    ],
)
def test_a_sentence_that_needs_its_conversation_does_not_stand_alone(sentence, alone):
    assert stands_alone(sentence) == alone


def test_the_state_of_a_working_copy_is_told_from_talk_about_code():
    states = ("Not pushed yet.", "I haven't pushed.", "The branch is 2 commits ahead.", "We still need to merge.")
    assert all(map(tells_git_state, states))
    assert not any(map(tells_git_state, ("The push handler retries twice.", "`git push` now asks for a token.")))


def test_a_fact_earns_its_line_by_who_said_it_and_whether_it_lasts(client, project, context):
    memories = Memories(client, project)
    loaded = ("Always run the linter before a release.", "Use npm for scripts.")
    for text in loaded:
        memories.remember(text, rule="instructions")
    memories.remember("old.py was deleted in commit abc1234.", rule="git history", host="git")
    memories.remember('The decision record "Queues" is accepted.', rule="decision record")
    decision = {"subject": "1.md", "predicate": "decides", "value": "Use SQS", "kind": FactKind.DECISION}
    memories.remember("Use SQS: Use SQS", rule="decision record", **decision)
    memories.remember("It is 7, for now")
    recurring, praised = "Never call the ledger from a worker.", "Never delete rows from the archive."
    memories.session(
        "one",
        3,
        user("Always run the linter before a release please."),
        user("Never use npm for scripts."),
        user("Never log card numbers."),
        user("Always keep it behind a flag."),
        user("ok, let's do the fallback with the joined error"),
        agent("Never retry a refund automatically."),
        agent(praised),
        user("ok"),
    )
    for days, source in enumerate(("ledger.md", "workers.md")):
        memories.observe(recurring, days, role=Role.DOCUMENT, source=source)
    memories.observe("Never ship on a Friday.", role=Role.DOCUMENT, source="README.md")
    facts = {fact["text"]: fact["id"] for fact in client.facts(project)}
    assert {"Never retry a refund automatically.", "Never ship on a Friday.", "Always keep it behind a flag."} < {
        *facts
    }
    memories.write("feedback", id=facts[praised], score=1.0)

    lines = lines_of(context()["text"].partition("Last session:")[0])
    assert set(lines[:3]) == {"Never use npm for scripts.", "Never log card numbers.", "It is 7, for now"}
    assert lines[3] == "Use SQS" and set(lines[4:]) == {recurring, praised}


def test_the_brief_rehydrate_and_a_checkpoint_agree_on_where_work_stopped(daemon, client, project, context, tmp_path):
    asked, outcome = "Add retries to the webhook sender", "The webhook sender now retries with backoff."
    reply = f"{outcome} Commit 1a2b3c4 is not yet pushed.\n\nNext steps:\n- Document the retry limit\n- Push the branch"
    earlier = [
        turn
        for subject in ("invoice export", "sidebar theme", "kernel module")
        for turn in (user(f"Please repair the {subject}"), edit(f"{subject}.py"), agent(f"The {subject} is repaired."))
    ]
    Memories(client, project).session(project, 1, *earlier, user(asked), edit("sender.py"), agent(reply))
    end = ClaudeSession(tmp_path, project).event("SessionEnd", reason="other")
    fire(daemon, end, env={"EVERWHEN_PROJECT": project})
    work = Work(client, project)
    (checkpoint,) = wait_for(lambda: work.read("checkpoints(asOf: $asOf) { nodes { asked answered files } }")["nodes"])

    files = ["sender.py", "kernel module.py", "sidebar theme.py", "invoice export.py"]
    assert checkpoint == {"asked": asked, "answered": outcome, "files": files}
    assert lines_of(context()["text"]) == ["Document the retry limit", asked, outcome]
    found = work.rehydrate()
    assert [item["text"] for item in found["left"]] == ["Document the retry limit"]
    assert "Document the retry limit" in found["next"]["text"]
    assert "push" not in work.read("rehydrate(asOf: $asOf) { text }")["text"].lower()
