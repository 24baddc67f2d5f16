"""Several homes on one Neo4j."""

import shutil
import ssl
import subprocess
from collections.abc import Iterator
from dataclasses import replace

import pytest

from everwhen.graph.outbox.append import append_events, now
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.events import Event
from everwhen.schema.times import DAY
from support.embedded import embedded
from support.homes import ScratchHome
from support.proxy import Proxy
from support.sites import Site, files_holding, settle, status
from support.waiting import wait_for

PLAIN = {"embedding": {"enabled": False}, "extraction": {"spacy_model": "none"}}
ORIGINS = "query($p: String!) { facts(project: $p) { nodes { value machine recordedBy } } }"


@pytest.fixture(scope="module")
def _other(neo4j, tmp_path_factory) -> Iterator[Site]:
    with Proxy(neo4j) as proxy:
        other = Site(tmp_path_factory.mktemp("other"), proxy, {"general": {"author": "dana"}})
        (other.folder / "home" / "machine").write_text("desktop")
        with other:
            yield other


@pytest.fixture
def other(_other: Site) -> Iterator[Site]:
    yield _other
    _other.reconnect()


def timeout(value: str) -> list[FactDraft]:
    return [FactDraft(subject="api", predicate="timeout", value=value, exclusive=True)]


@pytest.mark.parametrize("order", [1, -1])
def test_two_that_were_offline_converge_in_either_order(site, other, project, order):
    site.client.remember(project, timeout("10"))
    for each, value in ((site, "30"), (other, "60")):
        each.disconnect()
        each.client.remember(project, timeout(value))
    for each in (site, other)[::order]:
        each.reconnect()
    for each in (site, other):
        found = each.client.execute(ORIGINS, p=project)["facts"]["nodes"]
        assert found == [{"value": "60", "machine": "desktop", "recordedBy": "dana"}]


def test_an_end_that_arrives_before_its_fact_from_another_machine_is_applied_after_it(site, other, project):
    other.disconnect()
    fact_id = other.client.remember(project, timeout("30")).ids[0]
    end = "mutation($p: String!, $id: ID!) { endFact(project: $p, id: $id, wait: false) { state } }"
    site.client.execute(end, p=project, id=fact_id)
    wait_for(lambda: status(site.client)["parked"])
    other.reconnect()
    wait_for(lambda: not status(site.client)["parked"])
    settle(site.client)
    assert other.client.facts(project) == []


def test_a_wrong_clock_cannot_reorder_recorded_time(site, other, project):
    for number, (each, error) in enumerate(((site, 900 * DAY), (other, -900 * DAY), (site, 0))):
        event = Event(f"obs_{project}{number}", "observe", project, {"text": f"turn {number}"}, now() + error)
        append_events(each.home, [event])
        settle(each.client)
    found = [hit.observation for hit in site.client.recall(project, "turn").hits]
    assert [each["text"] for each in sorted(found, key=lambda each: each["recordedAt"])] == [f"turn {n}" for n in "012"]
    assert [each["text"] for each in sorted(found, key=lambda each: each["at"])] == [f"turn {n}" for n in "120"]


def test_what_one_machine_forgets_is_purged_from_one_that_was_away(site, other, project):
    word = f"plumzq{project[-6:]}"
    secret = other.client.observe(project, [ObservationDraft(f"The codename is {word}.")], wait=True).ids
    wait_for(lambda: "fallback.sqlite" in files_holding(other, word))
    other.disconnect()
    site.client.execute(
        "mutation($p: String!, $ids: [ID!]!) { forget(project: $p, ids: $ids) { state } }", p=project, ids=secret
    )
    assert files_holding(other, word)
    other.reconnect()
    wait_for(lambda: not files_holding(other, word), what="the purge")


def test_a_personal_project_is_neither_read_along_nor_copied_by_teammates(site, other, project):
    word = f"quince{project[-6:]}"
    other.client.remember("@user", [FactDraft(f"I like {word}.")])
    other.client.remember(project, [FactDraft(f"The team likes {project}.")])
    assert [hit.text for hit in site.client.recall(project, f"like {word}").hits] == [f"The team likes {project}."]
    wait_for(lambda: files_holding(site, f"likes {project}"), what="the fallback's copy")
    assert files_holding(site, word) == []


def reads_its_own_writes(folder, address, project) -> None:
    with embedded(ScratchHome(folder, settings=PLAIN | {"outages": {"notice_seconds": 30}}), address) as client:
        settle(client)
        for value in "123":
            assert client.remember(project, timeout(value)).state == "APPLIED"
            assert [fact["value"] for fact in client.facts(project)] == [value]


def test_a_routed_address(neo4j, tmp_path, project):
    reads_its_own_writes(tmp_path, replace(neo4j, uri=neo4j.uri.replace("bolt://", "neo4j://")), project)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_tls_works_and_an_unknown_certificate_is_refused(neo4j, tmp_path, project):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -days 1 -keyout key.pem -out cert.pem"
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    with Proxy(neo4j, tls) as proxy:
        reads_its_own_writes(tmp_path, replace(neo4j, uri=f"bolt+ssc://127.0.0.1:{proxy.port}"), project)
        with embedded(ScratchHome(tmp_path), replace(neo4j, uri=f"bolt+s://127.0.0.1:{proxy.port}")) as client:
            wait_for(lambda: "certificate" in " ".join(status(client)["notices"]).lower(), 30)
            assert client.remember(project, timeout("4")).state == "QUEUED"
