import re
from pathlib import Path

import pytest

from everwhen.api.cli.demo.scratch import scratch_home
from everwhen.graph.home import Home
from everwhen.graph.server.installation import find_servers
from everwhen.schema.errors import Conflict


@pytest.mark.slow
def test_the_demo_shows_both_clocks_and_leaves_nothing_running_or_in_the_users_store(make_home, neo4j):
    owner = make_home(private=True, env={"EVERWHEN_NEO4J_URI": neo4j.uri, "EVERWHEN_NEO4J_PASSWORD": "not used"})
    output = owner.cli("demo").stdout
    flaky, now, why, february, april, believed, history = re.split(r"\n\d\. [^\n]+\n\$ [^\n]+\n", output)[1:]
    assert "midnight" in flaky and "2025-02-18" in flaky and "assistant" in flaky
    assert "runs on SQS" in now and "runs on Redis" not in now
    assert "reversing January's decision" in why and "runs on Redis" in why
    assert "runs on Redis" in february and "SQS" not in february
    assert "is 60 seconds" in april and "is 30 seconds" not in april
    assert "is 30 seconds" in believed and "60 seconds" not in believed
    assert "open --playground" in history
    assert find_servers(Home(owner.home.file("demo"))) == []
    assert not Path(owner.home.outbox_path).exists()


def test_a_folder_that_is_not_ours_is_never_emptied(tmp_path):
    (tmp_path / "notes.txt").touch()
    with pytest.raises(Conflict), scratch_home(Home(), str(tmp_path)):
        pass
    assert (tmp_path / "notes.txt").exists()
