"""What follows a commit is not lost, and what was stored is not reported as failed."""

import json
from collections.abc import Iterator

import pytest
from click.testing import CliRunner

from everwhen.api.cli.main import cli
from everwhen.api.client import Client
from everwhen.api.daemon.services.service import Shift
from everwhen.api.daemon.services.writes import link_fixes
from everwhen.api.graphql.operations import tasks
from everwhen.graph.apply.handlers.table import HANDLERS
from everwhen.graph.recall.answer import answer
from everwhen.graph.store.database import TimedOut
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.errors import DaemonUnavailable, GraphUnavailable
from everwhen.schema.kinds import Role
from support.embedded import EmbeddedClient, embedded
from support.homes import ScratchHome
from support.proxy import Proxy
from support.sites import settle, status
from support.work import Work

TOO_SLOW = "Neo4j did not answer within its time limit."


@pytest.fixture(scope="module")
def proxy(neo4j) -> Iterator[Proxy]:
    with Proxy(neo4j) as proxy:
        yield proxy


@pytest.fixture(scope="module")
def _inside(proxy, tmp_path_factory) -> Iterator[EmbeddedClient]:
    home = ScratchHome(tmp_path_factory.mktemp("inside"), proxy.address, {"embedding": {"enabled": False}})
    with embedded(home, proxy.address) as client:
        yield client


@pytest.fixture
def inside(_inside, proxy) -> EmbeddedClient:
    proxy.heal()
    settle(_inside)
    return _inside


@pytest.fixture
def run(inside, project, monkeypatch):
    """Runs a command in this process, against that runtime."""
    monkeypatch.setenv("EVERWHEN_HOME", inside.home.path)
    monkeypatch.setattr(Client, "request", lambda self, query, variables=None: inside.request(query, variables))

    def run(*arguments: object) -> str:
        result = CliRunner().invoke(cli, [*map(str, arguments), "--project", project], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_a_fix_is_linked_although_the_graph_was_lost_just_after_the_commit(inside, proxy, project):
    runtime, cuts = inside.runtime, [proxy.cut]
    steps = [("pytest", "ModuleNotFoundError: No module named 'yaml'"), ("pip install pyyaml", ""), ("pytest", "")]
    drafts = [
        ObservationDraft(
            f"$ {command}" + f"\nFailed: {error}" * bool(error),
            Role.TOOL,
            session="s",
            tool="Bash",
            command=command,
            failed=bool(error),
            at=1_780_000_000_000_000 + number,
        )
        for number, (command, error) in enumerate(steps)
    ]
    with Shift() as shift:
        shift.enlist(runtime.applier.listeners, lambda events, at: cuts and cuts.pop()())
        link_fixes(runtime, shift)
        inside.observe(project, drafts, wait=True)
        proxy.heal()
        settle(inside)
    assert len(Work(inside, project).read(f'fixes(error: "{steps[0][1]}", asOf: $asOf) {{ id }}')) == 1


def test_a_fault_after_the_store_or_the_commit_is_no_refusal(inside, project, monkeypatch):
    def broken(*arguments):
        raise RuntimeError

    failures = [TimedOut(TOO_SLOW)] * 3
    purge = HANDLERS["forget"].committed

    def slow_purge(backend, events):
        if failures:
            raise failures.pop()
        purge(backend, events)

    monkeypatch.setattr(HANDLERS["forget"], "committed", slow_purge)
    with Shift() as shift:
        shift.enlist(inside.runtime.writer.listeners, broken)
        shift.enlist(inside.runtime.applier.listeners, broken)
        receipt = inside.remember(project, [FactDraft("Backups run at night.")])
    assert receipt.state == Work(inside, project).forget(*receipt.ids)["state"] == "APPLIED"
    assert (failures, status(inside)["parked"]) == ([], 0)


def test_on_a_busy_machine_stored_writes_are_reported_as_stored(inside, run, project, monkeypatch, tmp_path):
    def too_slow(*arguments):
        raise TimedOut(TOO_SLOW)

    (tmp_path / "notes.md").write_text("# Notes\n\nThe invoices are sent on Mondays.\n")
    with monkeypatch.context() as patch:
        patch.setattr("everwhen.graph.context.ask.open_view", too_slow)
        assert run("remember", "Backups run at night.").startswith("Remembered:\n  fact_")
        assert json.loads(run("task", "add", "Tidy up", "--json"))["state"] == "APPLIED"
        assert run("goal", "start", "Make it fast").startswith("Stored: goal_")
        assert "Imported 1 observation" in run("import", tmp_path / "notes.md")
    assert all(inside.recall(project, words).hits for words in ("backups", "invoices"))


def test_a_recall_that_loses_the_graph_before_its_details_is_answered_from_the_fallback(
    inside, proxy, project, monkeypatch
):
    inside.remember(project, [FactDraft("Backups run at night.")])

    def then_cut(backend, question):
        found = answer(backend, question)
        proxy.cut()
        return found

    monkeypatch.setattr("everwhen.api.graphql.operations.search.answer", then_cut)
    found = inside.recall(project, "backups")
    assert (found.degraded, [hit.text for hit in found.hits]) == (True, ["Backups run at night."])


def test_a_claim_whose_reply_is_lost_is_reported_as_held(inside, run, proxy, project, monkeypatch):
    work = Work(inside, project)
    work.add("a")
    work.add("b")
    proxy.lose_commit_replies(1)
    assert (work.claim("a", "ann")["claimedBy"], proxy.lost_replies) == ("ann", 1)

    losses = [DaemonUnavailable("The daemon did not answer.")]

    def losing_an_answer(self, query, variables=None):
        answer = inside.request(query, variables)
        if losses:
            raise losses.pop()
        return answer

    monkeypatch.setattr(Client, "request", losing_an_answer)
    assert "claimed by bob" in run("task", "claim", "b", "--as", "bob")


def test_a_claim_that_got_through_but_was_reported_as_failed_is_given_up(inside, proxy, project, monkeypatch):
    work, cuts = Work(inside, project), [proxy.cut]
    work.add("a")
    monkeypatch.setattr(tasks, "_CLAIM_SECONDS", 0.2)
    with Shift() as shift:
        shift.enlist(inside.runtime.applier.listeners, lambda events, at: cuts and cuts.pop()())
        with pytest.raises(GraphUnavailable, match="You do not hold the task"):
            work.claim("a", "ann")
    proxy.heal()
    settle(inside)
    assert [each["status"] for each in work.task("a", "history { status }")["history"]][1:] == ["IN_PROGRESS", "OPEN"]
    assert work.claim("a", "bob")["claimedBy"] == "bob"
