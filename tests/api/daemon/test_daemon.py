"""The daemon's life, with real processes on the shared Neo4j."""

import dataclasses
import functools
import json
import logging
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from everwhen.api.control import lifecycle, lock
from everwhen.api.control.last_server import allow_private_server
from everwhen.api.control.state import State, read_failure
from everwhen.api.control.wake import wake
from everwhen.api.daemon import keeper, logs
from everwhen.api.daemon.login_service import login_service
from everwhen.graph.home import Home
from everwhen.graph.outbox.append import append_observations
from everwhen.graph.server import ports
from everwhen.graph.server.probe import answers_a_read
from everwhen.graph.server.processes import is_alive
from everwhen.schema.errors import DaemonUnavailable
from everwhen.schema.version import VERSION
from support.homes import program
from support.waiting import wait_for


def daemons_of(scratch):
    """A daemon works in its home."""
    found = []
    for process in psutil.process_iter(["cmdline", "cwd"]):
        if "everwhen.api.daemon" in (process.info["cmdline"] or ()) and process.info["cwd"] == scratch.home.path:
            found.append(process.pid)
    return found


def pretend_version(scratch, **changes):
    path = Path(scratch.home.file("daemon.json"))
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.fixture(scope="module")
def running(make_module_home):
    return make_module_home()


def test_status_starts_nothing_and_counts_what_waits(make_home, project):
    scratch = make_home()
    append_observations(scratch.home, project, [{"text": "kept for later", "key": "one"}])
    status = scratch.json("status")
    expected = {"running": False, "url": None, "pid": None, "neo4j_pid": None, "pending": 1, "parked": 0}
    assert expected.items() <= status.items()
    assert "stopped" in scratch.cli("status").stdout
    assert daemons_of(scratch) == []


def test_status_names_an_outbox_that_cannot_be_read(make_home):
    scratch = make_home(private=True)
    Path(scratch.home.outbox_path).write_text("This is not a database. " * 10)
    assert "outbox.sqlite is damaged" in scratch.json("status")["problem"]


def test_status_down_and_logs_do_not_make_a_home(make_home, tmp_path):
    for command in ("status", "down", "logs"):
        make_home(private=True).cli(command, env={"EVERWHEN_HOME": str(tmp_path / "none")})
    assert not (tmp_path / "none").exists()


def test_twenty_racing_clients_get_one_daemon_and_none_is_left(running):
    start = "from everwhen.api.client import Client; print(Client().execute('{ __typename }')['__typename'])"
    racers = [subprocess.Popen([sys.executable, "-c", start], env=running.env, stdout=-1) for _ in range(20)]
    assert {racer.communicate()[0].strip() for racer in racers} == {b"Query"}
    assert daemons_of(running) == [running.pid]
    url = running.url
    assert running.json("down") == {"stopped": True}
    assert daemons_of(running) == []
    assert running.json("up")["url"] == f"{url}/graphql"


def test_it_listens_on_loopback_only_and_refuses_a_second_server(running):
    sockets = psutil.Process(running.up().pid).net_connections()
    assert {found.laddr.ip for found in sockets if found.status == psutil.CONN_LISTEN} == {ports.LOOPBACK}
    assert "already runs" in running.cli("serve", check=False).stderr
    assert f"pid {running.pid}" in running.cli("logs").stdout


def test_up_says_when_the_settings_have_changed(running):
    assert "everwhen restart" not in running.cli("up").stderr
    assert "everwhen restart" in running.cli("up", env={"EVERWHEN_GENERAL_AUTHOR": "someone"}).stderr


def test_a_restart_with_broken_settings_leaves_the_daemon_running(running):
    pid = running.up().pid
    assert "whole number" in running.cli("restart", env={"EVERWHEN_DAEMON_PORT": "x"}, check=False).stderr
    assert running.pid == pid


def test_an_older_daemon_is_replaced_and_a_newer_one_is_not(running):
    pid, url = running.up().pid, running.url
    for changes in ({"version": "999.0.0"}, {"version": VERSION, "code": "another installation", "installed_at": 0}):
        pretend_version(running, **changes)
        assert running.up().pid == pid
    pretend_version(running, version="0.0.9")
    assert running.up().pid != pid
    assert (daemons_of(running), running.url) == ([running.pid], url)


def test_hooks_replace_an_older_daemon_too(running):
    pid = running.up().pid
    pretend_version(running, installed_at=0)
    for _ in range(3):
        wake(running.home)
    wait_for(lambda: running.pid not in (pid, None) and lifecycle.running_url(running.home))
    wait_for(lambda: daemons_of(running) == [running.pid])


def test_a_killed_daemon_is_not_mistaken_for_whoever_has_its_port(running):
    process, port = psutil.Process(running.up().pid), ports.kept_port(running.home, "http")
    process.kill()
    wait_for(lambda: not is_alive(process))
    with ports.listen(ports.LOOPBACK, port) as newcomer:
        assert lifecycle.running_url(running.home) is None
        wake(running.home)
        assert wait_for(lambda: lifecycle.running_url(running.home)) != f"http://{ports.LOOPBACK}:{port}"
        newcomer.setblocking(False)
        with pytest.raises(BlockingIOError):
            newcomer.accept()


def test_a_frozen_daemon_can_be_stopped_and_hooks_cannot_start_one_meanwhile(running):
    psutil.Process(running.up().pid).suspend()
    wake(running.home)
    with lifecycle.stopped(running.home):
        wake(running.home)
        assert daemons_of(running) == []


def test_a_daemon_whose_home_is_deleted_leaves(make_home):
    scratch = make_home().up()
    process = psutil.Process(scratch.pid)
    shutil.rmtree(scratch.home.path, ignore_errors=True)
    wait_for(lambda: not is_alive(process))


def test_a_failed_start_is_explained_and_hooks_do_not_repeat_it(make_home):
    with ports.listen(ports.LOOPBACK, 0) as taken:
        scratch = make_home(settings={"daemon": {"port": taken.getsockname()[1]}})
        finished = scratch.cli("up", check=False)
    assert finished.returncode == 1 and "cannot listen" in finished.stderr and "Traceback" not in finished.stderr
    assert "cannot listen" in scratch.json("status")["problem"]
    wake(scratch.home)
    assert read_failure(scratch.home) and not lock.is_held(scratch.home)


def test_a_home_never_falls_back_from_a_named_server_to_a_private_one_unasked(make_home, neo4j):
    scratch = make_home(private=True)
    named = {f"EVERWHEN_NEO4J_{key.upper()}": getattr(neo4j, key) for key in ("uri", "user", "password", "database")}
    assert "private" not in scratch.cli("up", env=named).stderr
    scratch.down()
    assert neo4j.uri in scratch.cli("facts", check=False).stderr
    assert scratch.neo4j_pid is None
    assert allow_private_server(scratch.home) and not allow_private_server(scratch.home)


def test_up_reports_a_wrong_password_and_takes_the_corrected_one(make_home):
    scratch = make_home()
    refused = scratch.cli("up", env={"EVERWHEN_NEO4J_PASSWORD": "mistyped"}, check=False)
    assert refused.returncode == 1 and "password" in refused.stderr and "mistyped" not in refused.stderr
    assert scratch.json("up")["graph_up"]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has all of 127.0.0.0/8")
def test_serve_runs_in_the_foreground_on_the_given_address_until_told_to_stop(make_home):
    scratch = make_home()
    with subprocess.Popen([program("everwhen"), "serve", "--bind", "127.0.0.2"], env=scratch.env) as server:
        try:
            assert wait_for(lambda: lifecycle.running_url(scratch.home)).startswith("http://127.0.0.2:")
            assert scratch.json("status")["pid"] == server.pid
        finally:
            server.terminate()
    assert server.returncode == 0 and scratch.pid is None


@pytest.mark.parametrize("hung", [True, False])
def test_neo4j_is_restarted_only_when_a_real_read_fails_too(neo4j, tmp_path, monkeypatch, hung):
    monkeypatch.setattr(keeper, "_SECONDS_DOWN_BEFORE_RESTART", -1)
    monkeypatch.setattr(keeper, "answers_a_read", functools.partial(answers_a_read, seconds=0.2 if hung else 120))
    restarts = []
    with ports.listen(ports.LOOPBACK, 0) as silent:
        address = (
            dataclasses.replace(neo4j, uri=f"bolt://{ports.LOOPBACK}:{silent.getsockname()[1]}") if hung else neo4j
        )
        server = SimpleNamespace(listening=True, address=address, restart=lambda: restarts.append("restart"))
        runtime = SimpleNamespace(home=Home(tmp_path), server=server, graph_up=False, idle=True)
        keeper.Keeper(runtime, State.of_this_process(), idle_seconds=0).look_after()
    assert bool(restarts) == hung


def test_a_pid_that_is_not_everwhens_is_never_signalled():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        wait_for(lambda: psutil.Process(bystander.pid).cmdline() == ["cat"])
        with pytest.raises(DaemonUnavailable, match="container"):
            lifecycle.end_daemon(State(bystander.pid, VERSION, "", 0))
        assert bystander.poll() is None


def test_the_log_stays_under_its_cap_however_much_is_retried(tmp_path, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    monkeypatch.setattr(logging, "raiseExceptions", True)
    logs.start_logging(Home(tmp_path), to_terminal=False)
    for number in range(10_000):
        logging.getLogger("everwhen").warning("Event %d failed: %s", number, "reason " * 200)
    logging.root.handlers[0].close()
    sizes = [path.stat().st_size for path in (tmp_path / "logs").iterdir()]
    assert len(sizes) == logs.OLDER_FILES + 1 and max(sizes) <= logs.FILE_BYTES


def test_service_files_keep_odd_paths_whole(tmp_path):
    home = "/data/my 100% & <home>"

    def content(platform):
        return login_service(platform, tmp_path, {}, ["/opt/a b/python", "-m", "x"], home, "/cache").content

    assert plistlib.loads(content("darwin"))["EnvironmentVariables"]["EVERWHEN_HOME"] == home
    assert b'Environment="EVERWHEN_HOME=/data/my 100%% & <home>"' in content("linux")
    assert b'ExecStart="/opt/a b/python" "-m" "x"' in content("linux")
    assert b'set "EVERWHEN_HOME=/data/my 100%% & <home>"' in content("win32")


@pytest.mark.skipif(sys.platform != "linux", reason="It stands in for systemctl")
def test_service_install_and_uninstall_tell_the_service_manager(make_home, tmp_path):
    systemctl = tmp_path / "systemctl"
    systemctl.write_text('#!/bin/sh\necho "$2" >> "$0.calls"\n')
    systemctl.chmod(0o755)
    scratch = make_home(private=True, env={"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"})
    unit = Path(scratch.json("service", "install", "--dry-run")["path"])
    assert not unit.exists() and unit.is_relative_to(scratch.user_folder)
    scratch.cli("service", "install")
    assert scratch.home.path in unit.read_text()
    scratch.cli("service", "uninstall")
    assert not unit.exists()
    assert (tmp_path / "systemctl.calls").read_text().split() == ["daemon-reload", "enable", "disable"]
