"""What `recall` answers while Neo4j cannot be reached."""

import contextlib
import sqlite3
from pathlib import Path

import pytest

from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.errors import GraphUnavailable
from everwhen.schema.kinds import FactKind, Role
from support.exchanges import COLOURS, RETRIES, cuts, exchanges, settled, turns
from support.memory import Enum, Memory
from support.sites import files_holding, status
from support.waiting import wait_for

CONTEXT = "query($p: String!, $q: String) { context(project: $p, query: $q) { text degraded } }"
END = "mutation($p: String!, $id: ID!) { endFact(project: $p, id: $id) { state } }"
RETRACT = "mutation($p: String!, $id: ID!) { retractFact(project: $p, id: $id) { state } }"
FORGET = "mutation($p: String!, $id: ID!) { forget(project: $p, ids: [$id]) { state } }"


def mirrored(site, record_id: str) -> None:
    def is_there() -> bool:
        with contextlib.closing(sqlite3.connect(site.home.file("fallback.sqlite"))) as sql:
            is_set_up = sql.execute("PRAGMA user_version").fetchone()[0]
            return bool(is_set_up and sql.execute("SELECT 1 FROM links WHERE id = ?", (record_id,)).fetchall())

    wait_for(is_there, what="the fallback's copy")


def texts(site, project: str, query: str, **options) -> list[str]:
    found = site.client.recall(project, query, **options)
    assert found.degraded
    return [hit.text for hit in found.hits]


def port(value: str, **more) -> FactDraft:
    return FactDraft(subject="gateway", predicate="port", value=value, exclusive=True, **more)


def test_a_frozen_server_is_noticed_by_the_first_request_and_its_return_by_nobody(site, project):
    site.client.remember(project, [FactDraft("Invoices are rounded to whole cents.")])
    site.proxy.freeze()
    assert texts(site, project, "rounding of invoices") == ["Invoices are rounded to whole cents."]
    assert not status(site.client)["graphUp"]
    for query in (None, "How are invoices rounded?"):
        context = site.client.execute(CONTEXT, p=project, q=query)["context"]
        assert context["degraded"] and "whole cents" in context["text"]
    assert site.client.remember(project, [port("8080")], wait=True).state == "QUEUED"
    for needs_the_graph in (
        lambda: site.client.facts(project),
        lambda: site.client.recall(project, "invoices", valid_at="2020-01-01"),
    ):
        with pytest.raises(GraphUnavailable):
            needs_the_graph()
    site.reconnect()
    assert not site.client.recall(project, "invoices").degraded
    assert len(site.client.facts(project)) == 2


def test_a_frozen_server_is_noticed_without_any_request(site):
    site.proxy.freeze()
    wait_for(lambda: not status(site.client)["graphUp"])


def test_queued_changes_are_honoured(site, project):
    names = ("ended", "retracted", "forgotten", "superseded", "kept")
    ids = site.client.remember(project, [FactDraft(f"The walrus rule is {name}.") for name in names]).ids
    mirrored(site, site.client.remember(project, [port("8080")]).ids[0])
    site.disconnect()
    for mutation, fact_id in zip((END, RETRACT, FORGET), ids, strict=False):
        site.client.execute(mutation, p=project, id=fact_id)
    site.client.remember(project, [FactDraft("The walrus rule is new.", supersedes=ids[3]), port("9090"), port("9090")])
    site.client.remember(project, [port("7070", valid_from=1, valid_to=2)])
    passing = site.client.remember(project, [FactDraft("The walrus rule is passing.")]).ids[0]
    site.client.execute(RETRACT, p=project, id=passing)
    offline = sorted(texts(site, project, "walrus gateway"))
    assert offline == ["The walrus rule is kept.", "The walrus rule is new.", "gateway port 9090"]
    site.reconnect()
    assert sorted(fact["text"] for fact in site.client.facts(project)) == offline


def test_filters_and_projects_apply_before_the_cut(site, project):
    site.client.observe(project + "-other", [ObservationDraft("otter in another project")], wait=True)
    noise = [ObservationDraft(f"otter otter {number}", Role.TOOL, session="noise", at=10) for number in range(40)]
    mirrored(site, site.client.observe(project, noise, wait=True).ids[0])
    site.disconnect()
    site.client.observe(project, [ObservationDraft("an otter swam by the long pier", session="s", at=5 * 10**14)])
    site.client.remember(project, [FactDraft("Never feed any otter on the pier.", kind=FactKind.RULE)])
    for wanted in ({"session": "s"}, {"roles": ["USER"], "until": "2000-01-01"}):
        assert texts(site, project, "otter", limit=1, filter=wanted) == ["an otter swam by the long pier"]
    for wanted in ({"kinds": ["RULE"]}, {"since": "2000-01-01"}):
        assert texts(site, project, "otter", limit=1, filter=wanted) == ["Never feed any otter on the pier."]
    assert len(texts(site, project, "otter another", limit=100)) == 42


def test_queries_stay_text(site, project):
    site.disconnect()
    stored = [
        "retry logic lives in src/net/retry.py",
        "pre-commit runs ruff",
        "我们决定用消息队列处理订单",
        "今天天气很好",
    ]
    site.client.observe(project, [ObservationDraft(text) for text in stored])
    site.client.observe(project, [ObservationDraft("filler words here. " * 3_000 + "the needle")], bulk=True)
    for query, expected in (("net/retry.py", 0), ('pre-commit AND "ruff* NEAR(', 1), ("消息队列", 2)):
        assert texts(site, project, query) == [stored[expected]]
    assert texts(site, project, "/") == []
    (passage,) = texts(site, project, "needle")
    assert passage.endswith("the needle") and len(passage) <= 1_400


def test_an_observation_whose_fact_was_replaced_is_marked(site, project):
    said = site.client.observe(project, [ObservationDraft("We use npm as our package manager.")], wait=True).ids[0]
    mirrored(site, said)
    (fact,) = site.client.facts(project)
    site.disconnect()
    assert [hit.outdated for hit in site.client.recall(project, "npm").hits] == [False]
    site.client.execute(END, p=project, id=fact["id"])
    assert [hit.outdated for hit in site.client.recall(project, "npm").hits] == [True]


@pytest.mark.parametrize("offline", [False, True])
def test_forgetting_leaves_nothing_in_the_files(site, project, offline):
    word = f"plumzq{project[-6:]}"
    ids = site.client.remember(
        project, [FactDraft(f"Orion's codename is {word}."), FactDraft("Orion ships weekly.")]
    ).ids
    mirrored(site, ids[0])
    assert "fallback.sqlite" in files_holding(site, word)
    if offline:
        site.disconnect()
    site.client.execute(FORGET, p=project, id=ids[0])
    if offline:
        assert texts(site, project, "Orion") == ["Orion ships weekly."]
        assert "fallback.sqlite" not in files_holding(site, word)
        site.reconnect()
    assert files_holding(site, word) == []
    site.disconnect()
    assert texts(site, project, "Orion") == ["Orion ships weekly."]


def test_an_exchange_that_another_machine_cut_is_forgotten_in_an_outage(site, client, project):
    here, source = Memory(site.client, project), Memory(client, f"{project}-source")
    mirrored(site, here.observe("A note")["ids"][0])
    source.observe(*turns(RETRIES + COLOURS))
    source.mutate("mergeProject", into=project)
    doomed = exchanges(settled(Memory(client, project)))[1]["id"]
    mirrored(site, doomed)
    site.disconnect()
    assert here.mutate("forget", ids=[doomed])["state"] == "QUEUED"
    assert texts(site, project, "serif headline") == [] != texts(site, project, "webhook")
    site.reconnect()
    assert cuts(here) == [RETRIES]


def test_a_damaged_fallback_is_made_again(site, project):
    fact_id = site.client.remember(project, [FactDraft("Backups run at night.")]).ids[0]
    site.down()
    Path(site.home.file("fallback.sqlite")).write_bytes(b"not a database" * 1_000)
    site.up().client.close()
    site.client.recall(project, "backups")

    def is_back() -> bool:
        with contextlib.suppress(sqlite3.DatabaseError):
            mirrored(site, fact_id)
            return True
        return False

    wait_for(is_back)


def test_branches_hold_apart_in_an_outage_and_their_outcomes_count_at_once(site, project):
    memory = Memory(site.client, project)

    def ports(branch=None):
        query = "query($asOf: AsOf) { brief(project: $project, asOf: $asOf) { text degraded } }"
        brief = memory.ask(query, asOf={"branch": branch})
        assert brief["degraded"]
        lines = (line.split(" port ")[1] for line in brief["text"].split("\n") if "gateway port" in line)
        return {line[:4]: next((name for name in ("one", "two") if f"branch {name}" in line), None) for line in lines}

    mirrored(site, site.client.remember(project, [port("8080"), port("9090", branch="one", unlanded=True)]).ids[1])
    site.disconnect()
    site.client.remember(project, [port("7070", branch="two", unlanded=True)])
    assert ports() == {"8080": None, "9090": "one", "7070": "two"}
    assert ports("one") == ports("two") == {"9090": "one", "7070": "two"}
    memory.mutate("settleBranch", branch="two", state=Enum("ABANDONED"))
    assert ports("two") == {"8080": None, "9090": "one"}
    assert "gateway port 7070" in texts(site, project, "gateway port")
    memory.mutate("settleBranch", branch="one", state=Enum("LANDED"))
    assert ports() == {"9090": None}
    site.reconnect()
    assert memory.texts() == ["gateway port 9090"]
