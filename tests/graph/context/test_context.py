from pathlib import Path

import pytest

from everwhen.extractors.tokens import count_tokens
from everwhen.graph.context.ready import read_brief
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.errors import BadInput
from everwhen.schema.kinds import FactKind, Role
from everwhen.schema.times import SECOND, parse_instant
from support.proxy import Proxy
from support.sites import Site
from support.waiting import wait_for

JANUARY = parse_instant("2026-01-05T12:00:00Z")
_CONTEXT = """query($project: String!, $query: String, $file: String, $budget: Int! = 2000, $asOf: AsOf) {
  context(project: $project, query: $query, file: $file, budgetTokens: $budget, asOf: $asOf) { text tokens ids } }"""


@pytest.fixture
def context(client, project):
    return lambda query=None, **more: client.execute(_CONTEXT, project=project, query=query, **more)["context"]


@pytest.fixture(scope="module")
def site(neo4j, tmp_path_factory):
    """A second machine on the same server."""
    with Proxy(neo4j) as proxy, Site(tmp_path_factory.mktemp("site"), proxy) as started:
        yield started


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


def test_a_reversed_decision_is_shown_only_in_its_new_form(daemon, client, project, context):
    converse(
        client, project, "one", JANUARY, "We decided to use MySQL for billing", "Good, MySQL it is for billing then."
    )
    client.remember(project, [FactDraft("Billing is on Postgres", supersedes=client.facts(project)[0]["id"])])

    for text in (context()["text"], context("do we use MySQL for billing?")["text"], ready(daemon, project)):
        assert "Postgres" in text and "MySQL" not in text


def test_a_question_in_other_words_finds_the_fact_and_small_talk_finds_nothing(client, project, context):
    converse(client, project, "s", JANUARY, "we use pnpm here", "ok, sounds good", "yes, go ahead", "Done.")
    assert "pnpm" in client.recall(project, "which package manager").hits[0].text
    assert "pnpm" in context("which package manager")["text"]
    for prompt in ("yes, go ahead", "thanks!", "how long do I boil an egg?", "", "/"):
        assert context(prompt) == {"text": "", "tokens": 0, "ids": []}, prompt


def test_300_long_memories_give_whole_items_within_the_budget_and_the_hosts_cap(daemon, client, project, context):
    texts = [f"Rule {number}: " + "keep the queue consumers idempotent " * 8 + "END" for number in range(300)]
    client.remember(project, [FactDraft(text, kind=FactKind.RULE) for text in texts])

    for budget in (0, 60, 500, 2000):
        for answer in (context(budget=budget), context("idempotent queue consumers", budget=budget)):
            assert count_tokens(answer["text"]) == answer["tokens"] <= budget
            assert answer["text"].count("END") == len(answer["ids"]) and bool(answer["ids"]) == (budget > 60)
    assert 1_000 < len(ready(daemon, project)) < 10_000


def test_a_file_gets_the_facts_about_it_and_not_about_its_namesake(client, project, context):
    facts = ["Never edit gen/api.ts by hand", "Keep web/api.ts free of state", "Regenerate after a schema change"]
    drafts = [FactDraft(facts[0]), FactDraft(facts[1]), FactDraft(facts[2], about=("src/gen/api.ts",))]
    generated, _, affecting = client.remember(project, drafts).ids
    assert set(context(file="src/gen/api.ts")["ids"]) == {generated, affecting}
    assert context(file="README.md")["text"] == ""


def test_what_is_forgotten_is_off_the_disk_when_forget_answers(daemon, client, project):
    secret, _ = client.remember(
        project, [FactDraft("Orion's codename is PLUM-73"), FactDraft("Orion ships weekly")]
    ).ids
    assert "PLUM-73" in ready(daemon, project)
    client.execute(
        "mutation($p: String!, $id: ID!) { forget(project: $p, ids: [$id]) { state } }", p=project, id=secret
    )
    assert "PLUM-73" not in read_brief(daemon.home, project)
    assert "ships weekly" in ready(daemon, project)

    client.execute("mutation($p: String!) { forgetProject(project: $p) { state } }", p=project)
    client.wait_until_applied()
    assert not any(project in path.read_text() for path in Path(daemon.home.file("briefs")).glob("*.json"))


def test_another_machines_writes_and_the_users_preferences_reach_the_brief_on_disk(daemon, site, project):
    site.client.remember(project, [FactDraft("Deploys happen on Tuesdays")])
    site.client.remember("@user", [FactDraft("I prefer short answers", kind=FactKind.PREFERENCE)])
    assert "short answers" in ready(site, project) and "short answers" in ready(site, "a new project")
    assert "short answers" not in ready(daemon, project)

    daemon.client.remember(project, [FactDraft("Staging is in Frankfurt")])
    wait_for(lambda: "Frankfurt" in read_brief(site.home, project))


def test_bad_arguments_are_refused(context):
    with pytest.raises(BadInput, match="budgetTokens"):
        context(budget=-1)
    with pytest.raises(BadInput, match="not both"):
        context("x", file="y")


def test_the_command_prints_the_same(cli, client, project, context):
    client.remember(project, [FactDraft("Staging is in Frankfurt")])
    assert cli("context", "--project", project).stdout == context()["text"] + "\n"


def test_in_an_outage_context_and_the_brief_on_disk_follow_the_queued_writes(site, project):
    def database(name):
        return FactDraft(subject="billing", predicate="database", object=name, exclusive=True)

    facts = [database("MySQL"), FactDraft("Releases are frozen"), FactDraft("Staging is in Frankfurt")]
    mysql, frozen, _ = site.client.remember(project, facts).ids
    site.client.execute("mutation($p: String!, $id: ID!) { pin(project: $p, id: $id) { state } }", p=project, id=mysql)
    assert "MySQL" in ready(site, project)
    site.disconnect()
    site.client.execute(
        "mutation($p: String!, $id: ID!) { endFact(project: $p, id: $id) { state } }", p=project, id=frozen
    )
    assert "frozen" not in read_brief(site.home, project)
    site.client.remember(project, [database("Postgres")])

    both = "query($p: String!) { brief: context(project: $p) { text degraded } "
    both += 'found: context(project: $p, query: "billing database") { text degraded } }'
    for answer in site.client.execute(both, p=project).values():
        assert answer["degraded"] and "Postgres" in answer["text"]
        assert "MySQL" not in answer["text"] and "frozen" not in answer["text"]
    wait_for(lambda: "Postgres" in read_brief(site.home, project))
    assert "Frankfurt" in read_brief(site.home, project) and "MySQL" not in read_brief(site.home, project)
    site.reconnect()


def test_a_pasted_error_brings_the_same_error_and_not_another_run_of_the_command(client, project, context):
    run = "$ shipit publish --channel nightly bundle.tar\nerror: publish: upload bundle: {}\nexit status 1\n\n{}"
    cause = "The nightly channel wants a signed manifest, so shipit publish needs the flag --sign."
    converse(client, project, "s", JANUARY, run.format("manifest signature missing", "what is this?"), cause)
    again = "my nightly publish is broken again, any idea what the reason might be today?"
    assert cause in context(run.format("manifest signature missing", again))["text"]
    assert context(run.format("quota exceeded", again))["text"] == ""
