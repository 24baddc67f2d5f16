"""The private Neo4j. Starts are slow, so these tests share one home, and each leaves its fact readable."""

import os
import shutil
import sys
from pathlib import Path

import neo4j
import psutil
import pytest

from everwhen.api.control.state import read_state
from everwhen.api.control.wake import wake
from everwhen.graph.outbox.append import append_observations
from everwhen.graph.server.installation import Installation, find_servers
from everwhen.graph.server.managed import LONGEST_PAUSE_SECONDS, pause_after
from everwhen.graph.server.processes import is_alive
from everwhen.schema.drafts import FactDraft
from everwhen.schema.settings import Neo4j
from support.homes import ScratchHome
from support.waiting import wait_for

pytestmark = pytest.mark.neo4j


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    awkward = {"LC_ALL": "C", "JAVA_TOOL_OPTIONS": "-bad"}
    scratch = ScratchHome(tmp_path_factory.mktemp("my café $x 100%"), env=awkward)
    try:
        scratch.up().client.remember("kept", [FactDraft(subject="api", predicate="port", value="8080")])
        yield scratch
    finally:
        scratch.down()


def has_its_fact(scratch):
    scratch.client.close()
    return [fact["value"] for fact in scratch.client.facts("kept")] == ["8080"]


def kill(pid):
    process = psutil.Process(pid)
    process.kill()
    wait_for(lambda: not is_alive(process))


def test_bolt_on_loopback_is_its_only_socket_and_needs_the_password(scratch):
    bolt = scratch.json("bolt")
    server = psutil.Process(scratch.json("status")["neo4j_pid"])
    listening = [found.laddr for found in server.net_connections() if not found.raddr]
    assert [f"bolt://{address.ip.removeprefix('::ffff:')}:{address.port}" for address in listening] == [bolt["uri"]]
    assert bolt["password"] not in " ".join(server.cmdline())
    with neo4j.GraphDatabase.driver(bolt["uri"], auth=(bolt["user"], bolt["password"])) as driver:
        assert driver.execute_query("MATCH (n {project: 'kept'}) RETURN count(n)").records[0][0] > 0
    for auth in (None, ("neo4j", "neo4j")):
        with neo4j.GraphDatabase.driver(bolt["uri"], auth=auth) as driver, pytest.raises(neo4j.exceptions.AuthError):
            driver.verify_connectivity()


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the process's memory map")
def test_the_recorded_start_is_used(scratch):
    recorded = Installation(scratch.home, Neo4j(), port=0).start_cache
    if not (recorded and recorded.exists()):
        pytest.skip("`everwhen fetch` has not recorded one")
    assert str(recorded.resolve()) in [mapped.path for mapped in psutil.Process(scratch.neo4j_pid).memory_maps()]


def test_ten_killed_daemons_leave_one_neo4j(scratch):
    neo4j_pid = scratch.neo4j_pid
    for round_number in range(10):
        killed = scratch.pid
        kill(killed)
        wake(scratch.home)
        wait_for(lambda killed=killed: scratch.pid not in (None, killed))
        if round_number % 5 == 4:  # The others are killed while they start.
            scratch.up()
        assert [server.pid for server in find_servers(scratch.home)] == [neo4j_pid]
    assert has_its_fact(scratch)


def test_a_killed_neo4j_comes_back_by_itself(scratch):
    daemon_pid, killed = scratch.pid, scratch.neo4j_pid
    kill(killed)
    wait_for(lambda: scratch.neo4j_pid not in (None, killed))
    assert has_its_fact(scratch.up()) and scratch.pid == daemon_pid


@pytest.mark.slow
def test_a_leftover_is_ended_when_the_password_is_lost_and_the_data_stays(scratch):
    leftover = scratch.neo4j_pid
    kill(scratch.pid)
    os.unlink(scratch.home.file("neo4j-password"))
    scratch.configure({"daemon": {"idle_minutes": 0.05}})
    assert has_its_fact(scratch.up())
    assert leftover not in [server.pid for server in find_servers(scratch.home)]


@pytest.mark.slow
def test_an_idle_daemon_releases_neo4j_and_the_next_request_wakes_it(scratch):
    if "idle_minutes" not in Path(scratch.home.file("settings.toml")).read_text():
        scratch.configure({"daemon": {"idle_minutes": 0.05}})
        scratch.cli("restart")
    pid, url = scratch.pid, scratch.url
    wait_for(lambda: read_state(scratch.home).asleep and scratch.neo4j_pid is None)
    assert scratch.http(token="").post("/graphql", json={}).status_code == 401
    assert {"running": True, "asleep": True, "neo4j_pid": None}.items() <= scratch.json("status").items()
    append_observations(scratch.home, "kept", [{"text": "said while it slept", "key": "asleep"}])
    assert has_its_fact(scratch)
    scratch.client.wait_until_applied()
    recall = scratch.client.recall("kept", "said while it slept")
    assert not recall.degraded and recall.hits[0].text == "said while it slept"
    assert (scratch.pid, scratch.url) == (pid, url)


def test_down_ends_the_neo4j_of_a_killed_daemon(scratch):
    assert has_its_fact(scratch)
    kill(scratch.pid)
    assert scratch.json("down") == {"stopped": True}
    assert find_servers(scratch.home) == []


def test_a_server_that_cannot_start_says_why(make_home):
    broken = make_home(private=True, env={"EVERWHEN_NEO4J_JAVA_OPTIONS": "-XX:+NoSuchOption"})
    finished = broken.cli("up", check=False)
    assert finished.returncode == 1 and "NoSuchOption" in finished.stderr


@pytest.mark.skipif(not shutil.which("sh"), reason="It stands in for Java with a script")
def test_an_old_java_is_refused_by_name(make_home, tmp_path):
    java = tmp_path / "java"
    java.write_text("#!/bin/sh\necho 'openjdk version \"1.8.0_402\"' >&2\n")
    java.chmod(0o755)
    finished = make_home(private=True, settings={"neo4j": {"java": str(java)}}).cli("up", check=False)
    assert "is Java 8. Install Java 21 or later" in finished.stderr


def test_the_first_restart_is_immediate_and_later_ones_back_off_to_a_cap():
    assert [pause_after(failures) for failures in range(1, 8)] == [0, 1, 2, 4, 8, 16, LONGEST_PAUSE_SECONDS]
    assert pause_after(10**6) == LONGEST_PAUSE_SECONDS == 30
