"""An idle daemon records Neo4j's start for those who never ran `fetch`."""

import shutil
import sys
from pathlib import Path

import psutil
import pytest

from everwhen.api.daemon import start_recorder
from everwhen.graph.home import Home
from everwhen.graph.server.installation import Installation, find_servers
from everwhen.graph.server.start_cache import needs_start_cache
from everwhen.schema.settings import Neo4j
from support.waiting import wait_for

pytestmark = [pytest.mark.neo4j, pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="It has none")]


def test_it_waits_for_quiet_leaves_nothing_running_when_stopped_and_ends_with_a_cache(tmp_path, monkeypatch):
    shutil.copytree(Home().cache, tmp_path / "cache", ignore=shutil.ignore_patterns("*.aot", "recording*"))
    monkeypatch.setenv("EVERWHEN_CACHE", str(tmp_path / "cache"))
    home, scratch, before = Home(), Home(tmp_path / "cache" / "recording"), psutil.Process().children()
    recorder = start_recorder.StartRecorder()
    for is_idle, quiet_seconds in ((False, 3_600), (True, 10)):
        monkeypatch.setattr(start_recorder, "machine_is_idle", lambda is_idle=is_idle: is_idle)
        recorder.consider(quiet_seconds)
        assert psutil.Process().children() == before

    recorder.consider(3_600)
    wait_for(lambda: find_servers(scratch))
    recorder.stop()
    assert not find_servers(scratch) and needs_start_cache(home)

    recorded = Installation(home, Neo4j(), port=0).start_cache
    start_recorder.StartRecorder().consider(3_600)
    wait_for(lambda: recorded.exists() and not Path(scratch.path).exists(), seconds=600)
    assert not needs_start_cache(home)
