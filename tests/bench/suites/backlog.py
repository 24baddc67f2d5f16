"""An outage from start to end: noticing it, writing and asking during it, and draining what piled up."""

import random
import statistics
import time

import psutil

from bench.harness import batched, median_ms, milliseconds
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role
from support.sites import settle, status

_IDLE_SECONDS = 5
_WORDS = """the a of to in and after before when because test build deploy cache queue worker retry timeout index schema
branch merge commit request response handler token session config logger parser fails passes returns reads writes
slow stale empty missing large Postgres Redis Docker pytest src/net/retry.py api/routes.py""".split()  # noqa: SIM905


def _drafts(seed: str, count: int) -> list[ObservationDraft]:
    chooser = random.Random(seed)
    return [
        ObservationDraft(
            " ".join(chooser.choices(_WORDS, k=chooser.randint(8, 50))).capitalize() + ".",
            chooser.choice((Role.USER, Role.ASSISTANT, Role.TOOL)),
            session=f"session-{number // 100}",
        )
        for number in range(count)
    ]


def _send(client, project: str, count: int) -> None:
    for batch in batched(_drafts(project, count)):
        client.observe(project, batch)


def _idle_percent(process: psutil.Process) -> float:
    process.cpu_percent()
    time.sleep(_IDLE_SECONDS)
    return process.cpu_percent()


def _live_write_seconds(client, project: str, number: int) -> float:
    word, began = f"marker{number}", time.perf_counter()
    client.observe(project, [ObservationDraft(f"A live note about {word}.")])
    while not any(word in hit.text for hit in client.recall(project, word).hits):
        time.sleep(0.05)
    return time.perf_counter() - began


def run(bench):
    count = 1_000 if bench.quick else 10_000
    sample = f"{count:,} generated observations"
    with bench.private_home("backlog", {"outages": {"notice_seconds": 2}}) as home:
        client = home.up().client
        _send(client, "warm-up", count // 2)
        settle(client, 3_600)
        normal_ms = milliseconds(lambda: (_send(client, "normal", count), settle(client, 3_600)))
        bench.report("backlog: normal ingest", count / normal_ms * 1_000, "/s", sample)
        _live_write_seconds(client, "normal", 0)

        def acknowledge():
            return client.observe("single", [ObservationDraft("one more line")])

        usual_ms = median_ms(acknowledge)
        settle(client)
        time.sleep(_IDLE_SECONDS)
        bench.report("outage: the daemon's CPU while it only watches", _idle_percent(psutil.Process(home.pid)), "%")

        neo4j = psutil.Process(home.neo4j_pid)
        neo4j.suspend()
        try:
            _report_outage(bench, client, acknowledge, usual_ms)
            _send(client, "backlog", count)
        finally:
            neo4j.resume()
        _report_drain(bench, client, normal_ms, sample)


def _report_outage(bench, client, acknowledge, usual_ms: float) -> None:
    def recall():
        assert client.recall("normal", "stale cache").degraded

    bench.report("outage: first recall after Neo4j froze", milliseconds(recall) / 1_000, "s", at_most=2)
    bench.report("outage: later recalls, p50", median_ms(recall, 20, 2), "ms")
    bench.report("outage: time to acknowledge a write / usual", median_ms(acknowledge) / usual_ms, "x", at_most=1.5)


def _report_drain(bench, client, normal_ms: float, sample: str) -> None:
    while not status(client)["graphUp"]:
        time.sleep(0.02)
    began, delays, next_write_at = time.perf_counter(), [], 0.0
    while status(client)["pending"]:
        if time.perf_counter() > next_write_at:
            delays.append(_live_write_seconds(client, "backlog", len(delays) + 1))
            next_write_at = time.perf_counter() + 3
        time.sleep(0.1)
    drain_ms = 1_000 * (time.perf_counter() - began)
    bench.report("backlog: drain speed / normal ingest", 100 * normal_ms / drain_ms, "%", sample, at_least=80)
    writes = f"{len(delays)} writes, median {statistics.median(delays):.2f} s"
    bench.report("backlog: slowest live write until searchable", max(delays), "s", writes, at_most=2)
