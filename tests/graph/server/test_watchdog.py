import threading
import time
from types import SimpleNamespace

import pytest

from everwhen.graph.server.watchdog import Watchdog
from everwhen.graph.store.database import Graph
from support.waiting import wait_for

NOTICE_SECONDS = 0.1


@pytest.fixture
def watch(neo4j, request):
    def after_a_long_quiet(server):
        graph, probed = Graph(neo4j), threading.Event()
        graph.up = True
        watchdog = Watchdog(graph, probed.set, NOTICE_SECONDS, lambda: server)
        watchdog.worked_at -= 3_600
        watchdog.start()
        request.addfinalizer(graph.driver.close)
        request.addfinalizer(watchdog.stop)
        return graph, probed

    return after_a_long_quiet


def test_an_unused_managed_server_is_left_alone_until_a_statement_waits_for_it(watch):
    graph, probed = watch(SimpleNamespace(listening=True, pid=None))
    time.sleep(5 * NOTICE_SECONDS)
    assert not probed.is_set()
    with graph.write():
        wait_for(probed.is_set)
    assert not graph.in_use


@pytest.mark.parametrize("server", [None, SimpleNamespace(listening=False, pid=None)], ids=["shared", "dead"])
def test_a_server_that_others_write_to_or_that_has_died_is_probed_all_the_time(watch, server):
    _, probed = watch(server)
    wait_for(probed.is_set, seconds=20)
