"""Refused writes, `everwhen sync`, `everwhen doctor`, /health and /metrics."""

import contextlib
import json
import os
import sqlite3
from pathlib import Path

import pytest

from everwhen.api.client import Client
from everwhen.api.control.state import take_home
from everwhen.graph.outbox.append import append_events, append_observations, now
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.errors import Forbidden, NotFound
from everwhen.schema.events import Event
from support.sessions import fire
from support.sites import files_holding, settle, status
from support.waiting import wait_for

PARKED = "{ sync { parkedEvents { id kind code reason } } }"
TRACE = "query($p: String!, $t: String!) { trace(project: $p, text: $t) { name status detail } }"


def metrics(site) -> dict[str, float]:
    with site.http() as http:
        lines = http.get("/metrics").raise_for_status().text.splitlines()
    return {line.split()[0].removeprefix("everwhen_"): float(line.split()[1]) for line in lines if line[0] != "#"}


def health(site) -> tuple[int, list[str]]:
    with site.http("") as http:
        response = http.get("/health")
    assert "notices" not in response.json()
    return response.status_code, response.json()["failing"]


def failures(site, *options: str) -> dict[str, dict]:
    finished = site.cli("doctor", "--json", *options, check=False)
    report = json.loads(finished.stdout)
    assert (finished.returncode == 0) == report["healthy"]
    return {check["name"]: check for check in report["checks"] if check["status"] == "failed"}


@pytest.fixture
def nothing_stays_parked(site):
    yield
    site.client.execute("mutation { dropParked }")


@pytest.mark.usefixtures("nothing_stays_parked")
def test_a_refused_event_is_kept_shown_retried_and_holds_nothing_up(site, project):
    broken = Event(f"obs_{project}", "observe", project, {"text": "bad", "tags": [["nested"]]}, now())
    newer = Event(f"evt_{project}", "observe", project, {"text": "from the future"}, now(), version=99)
    append_events(site.home, [broken, newer])
    site.client.observe(project, [ObservationDraft("good one"), ObservationDraft("good two")])
    settle(site.client)
    assert len(site.client.recall(project, "good").hits) == 2
    parked = site.json("sync", "parked")
    assert [(each["id"], each["code"]) for each in parked] == [(broken.id, "INTERNAL"), (newer.id, "STORE_TOO_NEW")]
    assert health(site) == (503, ["parked"]) and metrics(site)["parked"] == 2
    assert list(failures(site)) == ["parked"]
    assert site.client.execute(TRACE, p=project, t="from the future")["trace"][-1]["name"] == "queue"

    with contextlib.closing(sqlite3.connect(site.home.outbox_path)) as sql, sql:
        sql.execute("UPDATE events SET version = 1 WHERE id = ?", (newer.id,))
    retried = site.cli("sync", "retry", "--all", check=False)
    assert (retried.returncode, retried.stdout) == (1, "Retried 2; 1 refused again.\n")
    assert site.client.recall(project, "future").hits[0].id == newer.id
    with pytest.raises(NotFound):
        site.client.execute("mutation($ids: [ID!]) { dropParked(ids: $ids) }", ids=[newer.id])
    assert site.json("sync", "drop", broken.id) == {"dropped": 1}
    assert health(site) == (200, [])


def test_every_door_tells_of_an_outage(site, project):
    assert failures(site) == {}
    site.disconnect()
    site.client.observe(project, [ObservationDraft("written in the dark")])
    assert health(site) == (503, ["graph"])
    figures = metrics(site)
    assert (figures["healthy"], figures["graph_up"], figures["outbox_queued"]) == (0, 0, 1)
    assert figures["outbox_lag_seconds"] > 0
    assert list(failures(site)) == ["graph"]
    assert site.json("sync", "status")["queued"] == 1
    assert list(failures(site, "--trace", "in the dark", "-p", project)) == ["queue"]
    site.proxy.heal()
    replayed = site.json("sync", "replay")
    assert replayed["queued"] == 0 and [each["name"] for each in replayed["machines"] if each["this"]]
    assert (health(site), metrics(site)["healthy"]) == ((200, []), 1)


def test_a_commit_whose_reply_is_lost_is_not_repeated(site, project):
    before = site.proxy.lost_replies
    site.proxy.lose_commit_replies(1)
    site.client.remember(project, [FactDraft("Deploys happen on Tuesdays.")], wait=False)
    wait_for(lambda: site.proxy.lost_replies > before)
    settle(site.client)
    found = site.client.execute("query($p: String!) { facts(project: $p) { nodes { statements { id } } } }", p=project)
    assert [len(fact["statements"]) for fact in found["facts"]["nodes"]] == [1]
    assert status(site.client)["parked"] == 0


def test_a_trace_names_the_stage(site, project):
    def stop(text: str, where: str = project) -> tuple[str, str]:
        last = site.client.execute(TRACE, p=where, t=text)["trace"][-1]
        return last["name"], last["status"]

    word = project[-8:]
    ids = site.client.remember(project, [FactDraft(f"Tram {word} runs at noon."), FactDraft(f"Bus {word} is red.")]).ids
    site.client.execute(
        "mutation($p: String!, $id: ID!) { endFact(project: $p, id: $id) { state } }", p=project, id=ids[1]
    )
    assert stop(f"tram {word} RUNS") == ("budget", "ok")
    assert stop(f"Tram {word} runs", "elsewhere") == ("project", "failed")
    assert stop(f"Bus {word} is red") == ("index", "failed")


def test_a_trace_looks_into_transcripts_for_what_never_arrived(site, project):
    path = site.user_folder / ".claude" / "projects" / "demo" / "session.jsonl"
    path.parent.mkdir(parents=True)
    common = {"sessionId": "s", "cwd": str(site.user_folder), "timestamp": "2026-01-05T10:00:00Z", "parentUuid": None}
    thought = {"role": "assistant", "content": [{"type": "thinking", "thinking": f"pondering {project}"}]}
    lines = [
        common | {"type": "user", "uuid": "1", "message": {"role": "user", "content": f"Please rename {project}"}},
        common | {"type": "assistant", "uuid": "2", "message": thought},
    ]
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert str(path) in failures(site, "--trace", f"rename {project}")["capture"]["fix"]
    assert list(failures(site, "--trace", f"pondering {project}")) == ["filter"]
    assert "no record" in failures(site, "--trace", f"unsaid {project}")["capture"]["detail"]


def test_issued_tokens_cannot_see_or_steer_the_outbox(site):
    guest = Client(site.home, token=site.json("token", "issue", "guest")["token"])
    for operation in (
        PARKED,
        '{ trace(project: "p", text: "t") { name } }',
        *(f"mutation {{ {field} }}" for field in ("dropParked", "retryParked", "reembed", "migrate { after }")),
        "mutation { checkStore { name } }",
    ):
        with pytest.raises(Forbidden):
            guest.execute(operation)
    with site.http("") as http:
        assert http.get("/metrics").status_code == 401


def test_doctor_fix_salvages_an_outbox_that_was_cut_in_half_and_nothing_readable_is_lost(make_home, project):
    scratch = make_home()
    outbox, said = Path(scratch.home.outbox_path), [f"note {number} " + "word " * 150 for number in range(60)]
    append_observations(scratch.home, project, [{"key": text[:8], "text": text, "extract": False} for text in said])
    os.truncate(outbox, outbox.stat().st_size // 2)
    readable = {text for text in said if text.encode() in outbox.read_bytes()}
    lock = take_home(scratch.home)  # So that the hook starts no daemon.
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "after the damage"}
    told = json.loads(fire(scratch, prompt, env={"EVERWHEN_PROJECT": project}))
    os.close(lock)
    assert f"{outbox} is damaged" in told["systemMessage"]
    assert f"{outbox} is damaged" in scratch.cli("status").stdout
    scratch.cli("pause", "--all")
    checks = {check["name"]: check for check in scratch.json("doctor", check=False)["checks"]}
    assert (checks["damage"]["status"], checks["damage"]["fix"]) == ("failed", "everwhen doctor --fix")
    assert checks["capture"]["fix"] == "everwhen resume --all"

    checks = {check["name"]: check for check in scratch.json("doctor", "--fix")["checks"]}
    (aside,) = Path(scratch.home.file("damaged")).glob("*.sqlite")
    assert f"set aside in {aside.parent}" in checks["lost"]["detail"]
    query = "query($p: String!) { observations(project: $p, first: 100) { nodes { id text } } }"
    stored = {each["text"]: each["id"] for each in scratch.client.execute(query, p=project)["observations"]["nodes"]}
    assert "after the damage" in stored and len(readable) > 5 and readable <= stored.keys()
    assert any("set aside" in notice for notice in status(scratch.client)["notices"])
    scratch.cli("sync", "dismiss")
    assert not any("set aside" in notice for notice in status(scratch.client)["notices"])
    scratch.cli("forget", stored[said[0]], "--project", project)
    assert files_holding(scratch, said[0]) == []


def test_dismissing_says_when_there_was_nothing_to_dismiss(cli):
    assert cli("sync", "dismiss").stdout == "No lost writes were being reported.\n"
