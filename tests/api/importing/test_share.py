"""Decisions travel with a repository, between homes that have nothing else in common."""

import copy
import json
import os
import subprocess
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner

from everwhen.api.cli.main import cli as command_line
from everwhen.api.control.state import take_home
from everwhen.api.reviewer import decide, propose, reviewer_client
from everwhen.graph.context.ready import overruled_keys
from everwhen.graph.folders import note_folder, note_history_due
from everwhen.graph.outbox.append import now
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.kinds import FactKind, Role
from support.homes import ScratchHome
from support.sessions import fire
from support.waiting import wait_for

FACTS = """query($p: String!, $asOf: AsOf) { facts(project: $p, asOf: $asOf, first: 500) {
  nodes { id text trust rule reason replaces { text } project } } }"""
CONFLICTS = "query($p: String!) { conflicts(project: $p) { earlier { text } } }"
POSTGRES = "We use Postgres as our database, because we need transactions."
MONGO = "We moved from Postgres to MongoDB."
CENTS, UTC_ONLY = "Money is stored as integer cents.", "Timestamps are stored in UTC."
SESSIONS = count()


class Member:
    """Somebody with a home and a clone."""

    def __init__(self, scratch, clone, project):
        self.scratch, self.clone, self.project = scratch, clone, project
        self._joined_at = now()
        clone.git("config", "everwhen.project", project)

    def git(self, *arguments, day=None):
        return self.clone.git(*arguments, day=day or datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"))

    def say(self, *turns):
        session = f"s{next(SESSIONS)}"
        for text, role in zip(turns, (Role.USER, Role.ASSISTANT) * len(turns), strict=False):
            self.scratch.client.observe(self.project, [ObservationDraft(text, role, session=session)])

    def remember(self, text, kind=FactKind.RULE, project=None, **more):
        """As if in one breath, so that none is taken to replace another."""
        draft = FactDraft(text, kind=kind, said_at=self._joined_at, **more)
        return self.scratch.client.remember(project or self.project, [draft]).ids[0]

    def change(self, operation, argument):
        query = f"mutation($p: String!) {{ {operation}(project: $p, {argument}) {{ state }} }}"
        self.scratch.client.execute(query, p=self.project)

    def share(self, *arguments, answers=None):
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(self.clone.path)
            env = {"EVERWHEN_HOME": self.scratch.home.path}
            return CliRunner().invoke(command_line, ["share", *arguments], answers, env, catch_exceptions=False).stdout

    def plan(self, *ids):
        return json.loads(self.share("--dry-run", "--json", *ids))

    def publish(self):
        self.git("add", "--all")
        self.git("commit", "--message", "Share")
        self.git("fetch")
        self.git("merge", "--no-edit", "origin/main")
        self.git("push", "origin", "main")

    def facts(self, **as_of):
        """Once the daemon has read what is committed."""
        note_folder(self.scratch.home, self.project, str(self.clone.path))
        note_history_due(self.scratch.home, self.project, str(self.clone.path))
        self.scratch.client.wait_until_applied()
        return self.stored(**as_of)

    def stored(self, **as_of):
        found = self.scratch.client.execute(FACTS, p=self.project, asOf=as_of)["facts"]["nodes"]
        return {
            fact["text"]: fact for fact in found if fact["rule"] != "git history" and fact["project"] == self.project
        }

    def told(self, event="SessionStart", session=None, **fields):
        payload = {"hook_event_name": event, "session_id": session or f"s{next(SESSIONS)}", "cwd": str(self.clone.path)}
        printed = fire(self.scratch, payload | fields)
        return json.loads(printed)["hookSpecificOutput"]["additionalContext"] if printed else ""

    def files(self):
        return "\n".join(path.read_text() for path in sorted(self.clone.path.glob(".everwhen/[!R]*.md")))


@pytest.fixture
def join(repository, project):
    repository.commit("2025-01-01", "Start", {"a.py": "a\n"})
    remote = repository.path.with_name("remote.git")
    repository.git("clone", "--bare", ".", str(remote))

    def run(name, scratch):
        clone = copy.copy(repository)
        clone.path = repository.path.with_name(name)
        repository.git("clone", remote.as_uri(), str(clone.path))
        return Member(scratch, clone, f"{project}-{name}")

    return run


@pytest.fixture
def bare_home(tmp_path):
    """It has no daemon, which holding the lock sees to, and no store or cache."""
    scratch = ScratchHome(tmp_path, env={"EVERWHEN_CACHE": str(tmp_path / "no cache")})
    lock = take_home(scratch.home)
    yield scratch
    os.close(lock)


@pytest.mark.slow
def test_two_homes_and_one_without_a_daemon_share_change_and_merge(join, daemon, make_home, bare_home):
    ann, bob, ci = join("ann", daemon), join("bob", make_home().up()), join("ci", bare_home)
    prompts = [
        f"{POSTGRES} Now look at the flaky zebra test for my landlord.",
        "I prefer tabs over spaces.",
        "Why does the giraffe report time out on Fridays?",
    ]
    for prompt in prompts:
        ann.say(prompt, "I looked, and the okapi fixture is slow.")
    cents = ann.remember(CENTS, reason="Floats lost a cent in March")
    bob.remember("Never run the walrus script twice.", project="@user")
    bob.remember(UTC_ONLY)
    bob.remember(CENTS)

    # Both add at once, and git merges that.
    assert "Nothing was written" in ann.share(answers="\n") and not ann.files()
    shown = ann.share(answers="a\n")
    assert all(line in shown for line in ann.files().splitlines()) and "a sentence of a prompt" in shown
    bob.share("--yes")
    ann.publish()
    bob.publish()
    ci.git("pull")
    brief = ci.told()
    assert all(each in brief for each in (POSTGRES, UTC_ONLY)) and brief.count(CENTS) == 1
    assert not Path(bare_home.env["EVERWHEN_CACHE"]).exists()
    assert bob.facts()[POSTGRES]["trust"] == "AGENT"
    # With no hook and no command, the running daemon notices the pull.
    ann.git("pull")
    wait_for(lambda: UTC_ONLY in ann.stored())
    assert [text for text in ann.facts() if "Postgres" in text] == [POSTGRES]
    assert ann.told().count(POSTGRES) == 1
    assert "nothing new" in ann.share("--yes") and "nothing new" in bob.share("--yes")

    # Ann changes her mind. Her own agent hears of that before the files do.
    ann.say(MONGO)
    wait_for(lambda: overruled_keys(daemon.home, ann.project))
    assert POSTGRES not in ann.told()
    ann.share("--yes")
    assert f"Replaces: {POSTGRES}" in ann.files() and ann.files().count(POSTGRES) == 1
    ann.publish()
    # Meanwhile, with no everwhen at all, somebody rewrites the rule that both of them stated.
    for path in ci.clone.path.glob(".everwhen/money-*.md"):
        path.unlink()
    edited = f"## Rules\n\n* Money is stored as decimals.\n  * **Replaces:** {CENTS} [{cents}]\n"
    (ci.clone.path / ".everwhen/decimals.md").write_text(edited, newline="\r\n")
    ci.publish()
    brief = ci.told()
    assert f"- {MONGO}" in brief and f"- {POSTGRES}" not in brief and "- Money is stored as decimals." in brief
    for member in (ann, bob):
        member.git("pull")
        facts = member.facts()
        assert MONGO in facts and POSTGRES not in facts
        # A file retires nothing that this user said, and sharing does not undo what a review removed.
        assert facts[CENTS]["trust"] == "USER" and facts["Money is stored as decimals."]["trust"] == "AGENT"
        assert member.plan()["additions"] == []
        conflicts = member.scratch.client.execute(CONFLICTS, p=member.project)["conflicts"]
        assert [each["earlier"]["text"] for each in conflicts] == [CENTS]
    assert bob.stored()[MONGO]["replaces"] == [{"text": POSTGRES}]

    everything = ["git", "cat-file", "--batch-all-objects", "--batch"]
    found = subprocess.run(everything, cwd=ci.clone.path.with_name("remote.git"), capture_output=True, check=True)
    searched = found.stdout.decode(errors="replace").lower()
    assert POSTGRES.lower() in searched
    for private in (*prompts, "landlord", "zebra", "tabs", "giraffe", "okapi", "walrus", str(ann.clone.path.parent)):
        assert private.lower() not in searched


def test_only_what_is_the_projects_goes_and_what_was_declined_stays(join, daemon):
    ann = join("ann", daemon)
    kept_back = {
        ann.remember("Answers are short.", FactKind.PREFERENCE): "PREFERENCE",
        ann.remember("Always ask me before a commit."): "FIRST_PERSON",
        ann.remember("Fixtures come from /home/ann/fixtures."): "MACHINE_PATH",
        ann.remember("Agreed for “is Kim being let go?”: Redis.", FactKind.DECISION): "QUOTES_PROMPT",
        ann.remember("Agreed: Cache every response. The answer was “yes, but not for Kim”."): "QUOTES_PROMPT",
        ann.remember("The build took nine minutes.", FactKind.FACT): "NOT_LASTING",
    }
    ann.remember("Chosen for “Kim asked: “why so slow”: fix it”: Keep sessions in signed cookies.", FactKind.DECISION)
    migrations = ann.remember(
        f"Migrations live in {ann.clone.path}/db and never in /api/v1.", reason="See ~/notes/kim.txt"
    )
    declined = ann.remember("The Kim account is never billed.")
    client = reviewer_client(daemon.home)
    decide(
        client, ann.project, propose(client, ann.project, text=CENTS, topic="pitfalls", reason="Cents")["ids"][0], True
    )
    assert {each["fact"]["id"]: each["because"] for each in ann.plan()["withheld"]} == kept_back
    assert [each["text"] for each in ann.plan(*kept_back)["additions"]] == [
        *("Always ask me before a commit.", "The build took nine minutes.")
    ]
    ann.share(answers="p\n" + "".join("n\n" if each["id"] == declined else "y\n" for each in ann.plan()["additions"]))
    assert "nothing new" in ann.share("--yes")
    ann.remember("The Kim account is billed yearly.", supersedes=declined)
    assert "Replaces" not in ann.plan()["additions"][0]["markdown"]
    written = ann.files()
    assert "Kim" not in written and "kim" not in written and "## pitfalls" in written
    assert "  Keep sessions in signed cookies." in written and "live in db and never in /api/v1." in written

    # What was forgotten leaves the folder, and does not come back from it.
    ann.publish()
    ann.change("forget", f'ids: ["{migrations}"]')
    assert not [text for text in ann.facts() if "Migrations" in text]
    ann.share("--yes")
    assert "Migrations" not in ann.files()


def test_what_was_decided_on_a_branch_is_shared_from_that_branch_alone(join, daemon):
    ann = join("ann", daemon)
    ann.say(POSTGRES)
    ann.share("--yes")
    ann.publish()
    daemon.client.observe(ann.project, [ObservationDraft(MONGO, branch="mongo", unlanded=True)])
    plan = ann.plan()
    assert plan["additions"] == plan["removals"] == []
    ann.git("switch", "--create", "mongo")
    ann.share("--yes")
    assert MONGO in ann.files() and f"Replaces: {POSTGRES}" in ann.files() and ann.files().count(POSTGRES) == 1


def test_the_daemon_follows_commits_and_branches(join, daemon):
    bob = join("bob", daemon)
    old, new, other = "Jobs run on cron.", "Jobs run on a queue.", "Logs are JSON."
    bob.clone.commit("2025-02-01", "Decide", {".everwhen/jobs.md": f"- {old}\n"})
    (bob.clone.path / ".everwhen/draft.md").write_text("- Not committed.\n")
    assert set(bob.facts()) == {old} and bob.stored(validAt="2025-01-20") == {}
    (bob.clone.path / ".everwhen/draft.md").unlink()

    bob.git("switch", "--create", "queue")
    bob.clone.commit("2025-03-01", "Try", {".everwhen/jobs.md": f"- {new}\n  - Replaces: {old}\n"})
    assert set(bob.facts()) == {new}
    bob.git("switch", "main")
    bob.clone.commit("2025-03-02", "Log", {".everwhen/logs.md": f"- {other}\n"})
    assert set(bob.facts()) == {old, other}
    bob.git("merge", "--no-edit", "queue", day="2025-04-01")
    assert set(bob.facts()) == {new, other} and set(bob.stored(validAt="2025-02-15")) == {old}

    # An old branch brings back nothing that the main line has dropped, and a revert does.
    bob.git("switch", "--create", "stale", "main~2")
    assert set(bob.facts()) == {new, other}
    bob.git("switch", "main")
    bob.git("revert", "--no-edit", "--mainline=1", "HEAD", day="2025-05-01")
    assert set(bob.facts()) == {old, other} and set(bob.stored(validAt="2025-04-15")) == {new, other}

    bob.clone.commit("2025-06-01", "Why", {".everwhen/logs.md": f"- {other}\n  - Reason: grep\n"})
    bob.clone.commit("2025-06-02", "Oops", {".everwhen/jobs.md": "<<<<<<< HEAD\n- A\n=======\n- B\n>>>>>>> x\n"})
    facts = bob.facts()
    assert set(facts) == {old, other} and facts[other]["reason"] == "grep"
    bob.change("retractFact", f'id: "{facts[other]["id"]}"')
    bob.clone.commit("2025-06-03", "Why", {".everwhen/logs.md": f"- {other}\n  - Reason: jq\n"})
    assert set(bob.facts()) == {old}


def test_a_large_folder_is_told_within_the_budget_and_the_rest_when_a_prompt_bears_on_it(repository, bare_home):
    ci = Member(bare_home, repository, "shop")
    rules = {
        f".everwhen/{n}.md": f"- Service number {n} has a database of its own.\n  - Since: 2026-02-01\n"
        for n in range(90)
    }
    repository.commit("2026-01-01", "Decide", rules | {".everwhen/old.md": f"- {CENTS}\n  - Since: 2020-01-01\n"})
    brief = ci.told(session="one")
    assert 10 < brief.count("Service") < 90 and "more in .everwhen/" in brief and CENTS not in brief
    assert CENTS in ci.told("UserPromptSubmit", "one", prompt="Add a money column to the invoices, in cents")
    assert ci.told("UserPromptSubmit", "one", prompt="And the money in refunds, are those cents too?") == ""
    assert ci.told("UserPromptSubmit", "two", prompt="Make the login button blue") == ""
    bare_home.configure({"neo4j": {"uri": "bolt://127.0.0.1:9", "private_uri": ""}})
    assert "Service" in ci.told()
    bare_home.configure({"capture": {"inject": "off"}})
    assert ci.told() == ""
