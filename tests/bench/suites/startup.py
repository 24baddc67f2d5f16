"""The time to a first full answer beside Neo4j's own start, and what an idle daemon costs."""

import statistics
import time

import psutil

from everwhen.graph.server.managed import ManagedNeo4j
from everwhen.graph.server.ports import accepts_connections, kept_port
from everwhen.graph.server.probe import answers_a_read
from everwhen.schema.drafts import ObservationDraft
from support.waiting import wait_for

from ..loading import PROJECT, fill, turns
from .speed import size_of

QUESTION = "which database did we choose?"


def run(bench) -> None:
    with bench.private_home("speed", keep=True) as scratch:
        scratch.cli("fetch", "--allow-missing-models")
        fill(bench, scratch.up(), turns(bench, size_of(bench)))
        _report_start(bench, scratch, rounds=1 if bench.quick else 3)
        if not bench.quick:
            _report_idle_cpu(bench, scratch, seconds=60)
            _report_asleep(bench, scratch)


def _report_idle_cpu(bench, scratch, seconds: int) -> None:
    processes = [psutil.Process(pid) for pid in (scratch.pid, scratch.neo4j_pid)]
    time.sleep(seconds)  # Java is still compiling what the start used.
    before = [sum(process.cpu_times()[:2]) for process in processes]
    time.sleep(seconds)
    for name, process, earlier in zip(("the daemon", "Neo4j"), processes, before, strict=True):
        used = 100 * (sum(process.cpu_times()[:2]) - earlier) / seconds
        bench.report(f"idle CPU of {name}", used, "%", f"of one core, {seconds} s")


def _report_start(bench, scratch, rounds: int) -> None:
    without_cache = {"EVERWHEN_NEO4J_JAVA_OPTIONS": "-XX:AOTMode=off"}
    measures = {
        "Neo4j alone, to its first read": lambda: neo4j_alone(scratch, start_cache=False),
        "everwhen recall from stopped, to a full answer": lambda: _first_answer(scratch, {}),
    }
    if not bench.quick:
        measures["Neo4j alone, with our start cache"] = lambda: neo4j_alone(scratch, start_cache=True)
        measures["everwhen recall from stopped, without the start cache"] = lambda: _first_answer(
            scratch, without_cache
        )
    seconds = {name: [] for name in measures}
    for _ in range(rounds):
        for name, measure in measures.items():
            scratch.down()
            seconds[name].append(measure())
    medians = {name: statistics.median(values) for name, values in seconds.items()}
    for name, median in medians.items():
        bench.report(name, median, "s", f"median of {rounds}")
    alone, ours, *others = medians.values()
    bench.report("start with a full cache / Neo4j's own", ours / alone, "x", at_most=1.3)
    if others:
        bench.report("the same, both with the start cache", ours / others[0], "x")
        bench.report("the same, both without it", others[1] / alone, "x")


def neo4j_alone(scratch, start_cache: bool) -> float:
    server = ManagedNeo4j(scratch.home)
    options, port = server.installation.start_cache_options() if start_cache else [], kept_port(scratch.home, "bolt")
    began = time.perf_counter()
    with server.installation.launch(*options) as process:
        try:
            wait_for(lambda: accepts_connections(port) and answers_a_read(server.address, seconds=120))
            return time.perf_counter() - began
        finally:
            process.terminate()


def _first_answer(scratch, env: dict[str, str]) -> float:
    """An answer without the vector lane, given while the model still loads, does not stop the clock."""

    def is_full() -> bool:
        recall = scratch.json("recall", QUESTION, "--project", PROJECT, env=env)
        return not recall["degraded"] and any("VECTOR" in hit["lanes"] for hit in recall["hits"])

    began = time.perf_counter()
    wait_for(is_full, seconds=300, what="a full answer")
    return time.perf_counter() - began


def _report_asleep(bench, scratch) -> None:
    scratch.cli("restart", env={"EVERWHEN_DAEMON_IDLE_MINUTES": "0.1"})
    scratch.client.observe("idle", [ObservationDraft("We chose Postgres as the database.")], wait=True)
    wait_for(lambda: scratch.neo4j_pid is None)
    time.sleep(2)
    bench.report("resident once idle and released", psutil.Process(scratch.pid).memory_info().rss / 1e6, "MB")
    bench.report("everwhen recall from released, to a full answer", _first_answer(scratch, {}), "s")
