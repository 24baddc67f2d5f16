import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from everwhen.schema.drafts import FactDraft
from everwhen.schema.errors import BadInput, Conflict, NotFound
from support.sites import files_holding, settle
from support.waiting import wait_for


def test_ready_leaves_out_the_blocked_their_descendants_and_the_deferred(work):
    work.add("base", priority=3)
    work.add("epic", blockers=["base"])
    work.add("part", parents=["epic"])
    work.add("detail", parents=["part"], priority=0)
    work.add("later", deferUntil="2999-01-01")
    work.add("due", deferUntil="2001-01-01", priority=4)
    assert work.ready() == ["base", "due"]
    assert work.task("detail", "blockedBy { key }") == {"blockedBy": [{"key": "base"}]}
    work.update("base", status="CLOSED")
    assert work.ready() == ["detail", "epic", "part", "due"]
    work.update("part", status="BLOCKED")
    assert work.ready() == ["epic", "due"]


def test_a_cycle_is_refused_and_shown(work):
    work.add("a")
    work.add("b", blockers=["a"])
    work.add("c", parents=["b"])
    with pytest.raises(Conflict, match=r"a \(Task a\) -> c \(Task c\) -> b \(Task b\) -> a"):
        work.update("a", add={"blockers": ["c"]})
    with pytest.raises(Conflict, match=r"a \(Task a\) -> a"):
        work.update("a", add={"parents": ["a"]})
    assert work.ready() == ["a"]


def test_illegal_changes_and_unknown_ids_name_the_choices(work):
    work.add("a")
    work.add("b")
    work.update("a", status="CLOSED")
    with pytest.raises(BadInput, match=r"closed and cannot become in_progress\. It can become: open"):
        work.update("a", status="IN_PROGRESS")
    with pytest.raises(NotFound, match=r"include: b \(Task b\)"):
        work.update("b", add={"blockers": ["nope"]})
    with pytest.raises(BadInput, match=r"0 \(most urgent\), 1, 2, 3 or 4"):
        work.add("c", priority=5)


def test_what_was_open_on_a_date_is_kept_on_both_clocks(work):
    before = work.add("a", at="2025-01-10")["recordedAt"]
    work.update("a", status="CLOSED", at="2025-03-01")
    assert work.ready(validAt="2025-01-01") == []
    assert work.ready(validAt="2025-02-01") == ["a"]
    assert work.ready(validAt="2025-04-01") == []
    assert work.ready(validAt="2025-04-01", knownAt=before) == ["a"]


def test_the_stored_present_agrees_with_the_fold_of_the_changes(work):
    chance, keys = random.Random(7), [f"t{number}" for number in range(8)]
    for key in keys:
        work.add(key, priority=chance.randrange(5))
    answers = {}
    for _ in range(30):
        link = {chance.choice(["blockers", "parents"]): [chance.choice(keys)]}
        status = {"status": chance.choice(["OPEN", "CLOSED", "BLOCKED", "IN_PROGRESS"])}
        with suppress(BadInput, Conflict):
            receipt = work.update(chance.choice(keys), **chance.choice([{"add": link}, {"remove": link}, status]))
            answers[receipt["recordedAt"]] = work.ready()
    assert len(set(map(tuple, answers.values()))) > 5
    assert {at: work.ready(knownAt=at, validAt="2999-01-01") for at in answers} == answers


def test_twenty_racing_claims_have_one_winner(work):
    work.add("a")

    def claim(number):
        with suppress(Conflict):
            return work.claim("a", f"agent {number % 10}")["claimedBy"]

    with ThreadPoolExecutor(20) as threads:
        winners = list(filter(None, threads.map(claim, range(20))))
    assert winners == [work.task("a", "claimedBy")["claimedBy"]]


def test_a_lease_runs_out_and_only_its_holder_renews_it(work):
    work.add("a")
    work.add("b", blockers=["a"])
    with pytest.raises(Conflict, match="waits for a"):
        work.claim("b", "ann")
    work.claim("a", "ann")
    with pytest.raises(Conflict, match="claimed by ann"):
        work.claim("a", "bob", renew=True)
    work.claim("a", "ann", seconds=1, renew=True)
    wait_for(lambda: work.ready() == ["a"], what="the lease to run out")
    assert work.claim("a", "bob")["claimedBy"] == "bob"


def test_a_task_on_a_replaced_decision_is_flagged(work, client, project):
    old = client.remember(project, [FactDraft("The queue is RabbitMQ", rule="test")]).ids[0]
    work.add("a", facts=[old])
    assert not work.task("a", "stale")["stale"]
    client.remember(project, [FactDraft("The queue is SQS", supersedes=old, rule="test")])
    assert work.task("a", "stale facts { replacedBy { text } }") == {
        "stale": True,
        "facts": [{"replacedBy": [{"text": "The queue is SQS"}]}],
    }
    assert "no longer holds" in work.brief()


def test_forgetting_a_task_erases_its_history_and_frees_what_waited(work, daemon):
    doomed = work.add("a", title="Rename PLUM-7301", description="DB_PASSWORD=made-up-4471")["ids"][0]
    work.add("b", blockers=["a"])
    work.update("a", note="PLUM-7301 is half done")
    work.step(work.start("Rename PLUM-7301", task="a"), "ACT", "Searched for PLUM-7301")
    assert not work.nodes_holding("made-up-4471")
    assert work.nodes_holding("PLUM-7301")
    work.forget(doomed)
    settle(work.client)
    assert work.ready() == ["b"]
    assert not work.nodes_holding("PLUM-7301")
    assert not files_holding(daemon, "PLUM-7301")


def test_the_command_line(daemon, project):
    def task(*arguments):
        return daemon.json("task", *arguments, "--project", project)

    first = task("add", "Write the parser", "--label", "core", "-P", "1")["id"]
    second = task("add", "Ship it", "--parent", first)["id"]
    third = task("add", "Announce it")["id"]
    task("block", third, "--on", second.removeprefix("task_")[:8])
    assert [each["id"] for each in task("blocked")] == [third]
    assert task("claim", first, "--as", "ann")["claimedBy"] == "ann"
    lost = daemon.cli("task", "claim", first, "--as", "bob", "--project", project, check=False)
    assert lost.returncode == 1
    assert "claimed by ann" in lost.stderr
    assert task("close", second, "--reason", "shipped")["closeReason"] == "shipped"
    assert [each["id"] for each in task("ready")] == [third]
    assert f"└─ {second}" in daemon.cli("task", "tree", first, "--project", project).stdout
    assert "Ship it (closed)" in daemon.cli("task", "show", first, "--project", project).stdout
