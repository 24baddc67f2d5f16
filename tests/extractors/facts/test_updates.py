"""What is current after a series of statements, through the daemon."""

import json

import pytest

from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.errors import NotFound
from everwhen.schema.kinds import Role
from everwhen.schema.times import DAY
from support.scenarios import current_statements

# Statements in the order they were said. "+" must hold at the end, and "-" must not.
LINES = [
    "- our CI is Travis | + migrated CI from travis to buildkite last week, the queue times were killing us",
    "- code is formatted with black | + linting uses pylint | + ditched black in favour of ruff",
    "- the worker uses kafka | + billing uses kafka | + the worker no longer uses kafka",
    "- errors are reported to rollbar | + errors go to sentry",
    "- uploads are stored in S3 | + backups are stored in S3 | + uploads go to GCS these days",
    "- max upload size is 10MB | + bumped the max upload size to 25MB",
    "- we use postgres 14 | + bumped postgres from 14 to 16",
    "+ staging logs are kept for 7 days | + prod logs are kept for 90 days",
    "- always squash commits before merging | + stop squashing commits",
    "+ we use Kafka | - Kafka -> ClickHouse",
    "+ we use pnpm | - Just this once, use npm instead of pnpm",
]
SCENARIOS = [[(each[0], each[2:]) for each in line.split(" | ")] for line in LINES]
CONFLICTS = """query($p: String!, $k: DateTime) { conflicts(project: $p, asOf: {knownAt: $k}) { id cause earlier
    { text } later { text } } }"""
RESOLVE = (
    "mutation($p: String!, $id: ID!, $keep: Keep!) { resolveConflict(project: $p, id: $id, keep: $keep) { state } }"
)


def expected(scenario):
    return {index for index, (mark, _) in enumerate(scenario) if mark == "+"}


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario[-1][1][:50])
def test_the_right_statements_hold_in_either_order_of_arrival(client, project, scenario, backwards):
    assert current_statements(client, project, [text for _, text in scenario], backwards) == expected(scenario)


def test_a_change_to_one_of_two_like_settings_leaves_the_other(client, project):
    said = [f"The {part} budget for the landing page is {size} kB." for part, size in (("JS", 170), ("image", 400))]
    assert current_statements(client, project, [*said, "Landing page JS budget tightened to 120 kB."], False) == {1, 2}


def test_a_switch_retires_the_old_fact_and_keeps_its_history(client, project, say, current):
    say("dependencies are managed with poetry")
    say("we moved from poetry to uv, locking was taking forever", day=10)
    assert current() == ["We moved from poetry to uv, locking was taking forever."]
    assert current(valid_at="2026-05-10") == ["Dependencies are managed with poetry."]
    query = "query($p: String!) { facts(project: $p) { nodes { replaces { text } affects { name } } } }"
    assert client.execute(query, p=project)["facts"]["nodes"] == [
        {
            "replaces": [{"text": "Dependencies are managed with poetry."}],
            "affects": [{"name": "Poetry"}, {"name": "uv"}],
        }
    ]


def test_remembered_text_goes_through_the_same_steps(client, project, current):
    for text in ("billing uses Postgres", "the request timeout is 30 seconds", "the request timeout is 60 seconds"):
        client.remember(project, [FactDraft(text)])
    assert current() == ["billing uses Postgres", "the request timeout is 60 seconds"]
    assert [fact["text"] for fact in client.facts(project, object="postgres")] == ["billing uses Postgres"]


@pytest.mark.parametrize(
    ("first", "second", "role", "cause"),
    [
        ("Billing uses Postgres.", "Billing uses MySQL.", Role.USER, "RIVALS"),
        ("We use Redis.", "We dropped Redis from the API.", Role.USER, "SCOPE"),
        ("We use npm.", "We use pnpm.", Role.ASSISTANT, "TRUST"),
        ("We use Redis.", "We no longer use Redis.", Role.ASSISTANT, "TRUST"),
        ("The worker uses Celery.", "We moved from Celery to Dramatiq.", Role.ASSISTANT, "TRUST"),
    ],
)
def test_in_doubt_both_are_kept_and_listed(client, project, say, current, first, second, role, cause):
    say(first)
    say(second, 1, role)
    assert current() == sorted([first, second])
    (conflict,) = client.execute(CONFLICTS, p=project)["conflicts"]
    assert (conflict["cause"], conflict["earlier"]["text"], conflict["later"]["text"]) == (cause, first, second)


def test_facts_that_sit_well_together_are_no_conflict(client, project, say):
    for day, text in enumerate(
        ["billing uses Postgres", "billing uses Redis", "billing also uses MySQL", "we use lodash"]
    ):
        say(text, day)
    assert len(client.facts(project)) == 4
    assert client.execute(CONFLICTS, p=project)["conflicts"] == []


@pytest.mark.parametrize(("keep", "left"), [("EARLIER", ["npm"]), ("LATER", ["pnpm"]), ("BOTH", ["npm", "pnpm"])])
def test_resolving_changes_the_present_and_not_the_past(client, project, say, current, keep, left):
    say("We use npm.")
    before = say("We use pnpm.", 1, Role.ASSISTANT).recorded_at
    (conflict,) = client.execute(CONFLICTS, p=project)["conflicts"]
    client.execute(RESOLVE, p=project, id=conflict["id"], keep=keep)
    assert current() == [f"We use {name}." for name in left]
    assert client.execute(CONFLICTS, p=project)["conflicts"] == []
    assert client.execute(CONFLICTS, p=project, k=before)["conflicts"] == [conflict]
    with pytest.raises(NotFound):
        client.execute(RESOLVE, p=project, id=conflict["id"], keep=keep)


def test_conflicts_from_the_command_line(daemon, project, say, current):
    say("Billing uses Postgres.")
    say("Billing uses MySQL.", 1)
    listing = daemon.cli("conflicts", "-p", project).stdout
    assert "Billing uses MySQL." in listing
    assert json.loads(daemon.cli("status", "--json", "-p", project).stdout)["project"]["conflicts"] == 1
    assert "everwhen conflicts" in daemon.cli("review", "-p", project).stderr
    daemon.cli("conflicts", listing.partition(":")[0], "--keep", "later", "-p", project)
    assert current() == ["Billing uses MySQL."]
    assert "everwhen conflicts" not in daemon.cli("review", "-p", project).stderr


@pytest.mark.parametrize("ending", ["here", "now", "here now", "these days", "tho", "for now", "everywhere", "atm"])
@pytest.mark.parametrize(("tool", "name"), [("poetry", "Poetry"), ("quuxly", "quuxly")])
def test_trailing_words_stay_out_of_the_object(extractor, tool, name, ending):
    for text in (f"we use {tool} {ending}", f"the api uses {tool} {ending}", f"we switched to {tool} {ending}"):
        assert extractor.interpret(text, 0).draft.object == name, text


@pytest.mark.parametrize("ending", ["here", "now", "these days", "tho", "everywhere", "atm"])
def test_a_tool_in_use_is_found_whatever_trails_it(found, ending):
    assert [fact.draft.object for fact in found(f"we use poetry {ending}").facts] == ["Poetry"]


@pytest.mark.parametrize(
    "statements",
    [
        ("responses are gzipped", "responses are no longer gzipped"),
        ("billing calls the tax service", "billing stopped calling the tax service"),
        ("nightly builds are enabled", "nightly builds are disabled now"),
        ("error tracking is done with rollbar", "we've gone over to sentry, rollbar got too pricey"),
    ],
)
def test_the_graph_ends_plain_statements_too(client, project, statements):
    assert current_statements(client, project, statements) == {1}


def test_an_agents_acknowledgement_is_no_second_fact(say, current):
    say("I prefer tabs")
    say("Noted: always use tabs instead of spaces.", 1, Role.ASSISTANT)
    assert current() == ["I prefer tabs."]


def test_echoes_add_no_fact_and_no_evidence(client, project):
    client.remember(project, [FactDraft("Always use pnpm in this repo. Never commit lockfiles by hand.")])
    client.observe(project, [ObservationDraft("the gateway timeout is 30s")], wait=True)
    echo = "Always use pnpm. Never commit lockfiles by hand.\nThe gateway timeout is 30s."
    for numbers in (range(1), range(1, 20)):
        client.observe(project, [ObservationDraft(echo, Role.ASSISTANT, session=str(n)) for n in numbers], wait=True)
    query = "query($p: String!) { facts(project: $p) { nodes { statements { role } } } }"
    assert client.execute(query, p=project)["facts"]["nodes"] == [{"statements": [{"role": "USER"}]}] * 2


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (2, 0, 1)])
def test_a_stale_echo_does_not_revive_a_fact_in_any_order(client, project, current, order):
    said = [("We use npm.", Role.USER), ("We use pnpm.", Role.USER), ("We use npm.", Role.ASSISTANT)]
    for index in order:
        client.observe(project, [ObservationDraft(*said[index], at=(20_000 + index) * DAY)], wait=True)
    assert current() == ["We use pnpm."]
