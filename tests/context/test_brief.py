import json
import subprocess

import pytest

from everwhen.api.context.ready import read_brief
from everwhen.extractors.tokens import count_tokens
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.kinds import FactKind, Role
from everwhen.schema.times import DAY, SECOND, parse_instant
from support.sessions import ClaudeSession, fire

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


def test_the_start_brief_tells_what_changed_since_the_last_checkpoint_within_its_budget(
    daemon, client, project, tmp_path
):
    rules = [FactDraft(f"Rule {number}: keep consumers idempotent", rule="test") for number in range(90)]
    client.remember(project, rules)
    (old,) = client.remember(project, [FactDraft("Billing is on MySQL")]).ids
    client.execute('mutation($p: String!) { checkpoint(project: $p, checkpoint: {summary: "x"}) { ids } }', p=project)
    (interim,) = client.remember(project, [FactDraft("Billing is on Oracle", supersedes=old)]).ids
    (new,) = client.remember(project, [FactDraft("Billing is on Postgres", supersedes=interim)]).ids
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
    assert f"Learned: {new}." in brief and f"Ended: {interim}, {old}." in brief and "MySQL" not in brief
    assert "- Add the parser [" in brief and "- Set DB_PASSWORD=[REDACTED] [" in brief and "Long ago" not in brief
    assert count_tokens(brief) <= 2_000 and 10 < brief.count("- Rule ") < kept.count("- Rule ")
