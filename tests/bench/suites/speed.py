"""Ingest, recall and memory at 10,000 observations: the first turns of LongMemEval, as the peers are given them."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count, islice
from statistics import median

import psutil

from everwhen.extractors.embed import Embedder
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role
from everwhen.schema.settings.embedding import Embedding

from ..harness import batched, median_ms, milliseconds, percentile
from ..retrieval_sets import longmemeval_records

RECALL = """query($project: String!, $query: String!, $asOf: AsOf) {
  recall(project: $project, query: $query, asOf: $asOf) { degraded hits { id text score } } }"""
PROJECT = "speed"
_TURN_CHARS = 1_000


def turns(bench):
    numbers = count()
    for history, record in enumerate(longmemeval_records(bench.data("longmemeval_s"))):
        for session, said in enumerate(record["haystack_sessions"]):
            for turn in said:
                if turn["content"].strip():
                    role = Role(turn["role"].upper())
                    yield ObservationDraft(
                        turn["content"][:_TURN_CHARS], role, str(next(numbers)), f"s{history}_{session}"
                    )


def questions_of(bench) -> list[str]:
    return [
        record["question"]
        for record in islice(longmemeval_records(bench.data("longmemeval_s")), 30 if bench.quick else 110)
    ]


def ingest(client, drafts, project=PROJECT) -> None:
    for batch in batched(drafts):
        client.observe(project, batch, bulk=True)
    client.wait_until_applied()


def recall_times(client, questions, project=PROJECT, as_of=None) -> list[float]:
    def ask(question):
        found = client.execute(RECALL, project=project, query=question, asOf=as_of)["recall"]
        assert len(found["hits"]) == 10
        assert not found["degraded"]

    return [milliseconds(lambda: ask(question)) for question in questions]  # noqa: B023


def warm_recall_times(client, questions, **how) -> list[float]:
    """The third pass, as Java compiles what is hot."""
    return recall_times(client, questions * 3, **how)[-len(questions) :]


def resident_gb(home) -> float:
    return sum(psutil.Process(pid).memory_info().rss for pid in (home.pid, home.neo4j_pid)) / 2**30


def measure_ingest(bench, home, drafts) -> None:
    ingest(home.client, drafts[:50], "small")
    embedder, sample = Embedder(home.home.cache, Embedding()), [draft.text for draft in drafts[:: len(drafts) // 200]]
    own_rate = len(sample) / milliseconds(lambda: embedder.passages(sample)) * 1_000
    rate = len(drafts) / milliseconds(lambda: ingest(home.client, drafts)) * 1_000
    bench.report(
        "ingest until searchable / the embedder alone",
        100 * rate / own_rate,
        "%",
        f"{rate:.0f} and {own_rate:.0f} a second",
        at_least=40,
    )


def measure_recall(bench, home, questions, size) -> float:
    client = home.client
    times = warm_recall_times(client, questions)
    idle = median(times)
    bench.report("recall p50", idle, "ms", f"{size:,} observations, {len(questions)} questions")
    bench.report("recall p95 / p50", percentile(times, 95) / idle, "x", at_most=2)
    halfway = client.execute('{ observations(project: "speed", session: "s0_30", first: 1) { nodes { recordedAt } } }')
    past = {"knownAt": halfway["observations"]["nodes"][0]["recordedAt"]}
    for name, how in (("at an early knownAt", {"as_of": past}), ("in a project of 50 beside it", {"project": "small"})):
        bench.report(f"recall {name} / p50", median(warm_recall_times(client, questions[:30], **how)) / idle, "x")
    started = time.perf_counter()
    with ThreadPoolExecutor(8) as pool:
        together = [
            each for part in pool.map(lambda n: recall_times(client, questions[n % 2 :: 2]), range(8)) for each in part
        ]
    rate = len(together) / (time.perf_counter() - started)
    bench.report("recall p50 with 8 clients / one", median(together) / idle, "x", f"{rate:.0f} answers a second")
    bare = median_ms(lambda: subprocess.run([sys.executable, "-c", "pass"], check=True), 15, 3)
    command = median_ms(lambda: home.cli("recall", questions[0], "--project", PROJECT), 15, 3)
    bench.report("`everwhen recall` / `python -c pass`", command / bare, "x", f"{command:.0f} ms", at_most=12)
    return idle


def measure_writes(bench, home, drafts, questions, idle) -> float:
    client = home.client
    singles = [replace(draft, key=None) for draft in drafts[:400]]
    rate = len(singles) / milliseconds(lambda: [client.observe("singles", [draft]) for draft in singles]) * 1_000
    bench.report("acknowledged single writes", rate, "/s")
    client.observe("bulk", drafts[: 300 if bench.quick else 600], bulk=True)
    busy = recall_times(client, questions[:50])
    assert client.execute("{ status { pending } }")["status"]["pending"], "The import ended before the questions did."
    bench.report("recall during a bulk import / p50", median(busy) / idle, "x", at_most=3)
    client.wait_until_applied()
    return rate


def compare_with_peers(bench, idle, writes) -> None:
    """Each file holds what one run of the peers' harness printed, on this machine."""
    for path in sorted(bench.peers.glob("*.json")) if bench.peers else ():
        peer = json.loads(path.read_text())
        for mode in (name for name in peer if name.endswith(" again")):
            p50 = peer[mode]["p50"]
            target = {"graphiti": 4, "neo4j-agent-memory": 1}.get(peer["peer"])
            bench.report(
                f"{peer['peer']} search ({mode.removesuffix(' again')}) / recall",
                p50 / idle,
                "x",
                f"{p50} ms",
                at_least=target,
            )
        target = 10 if peer["peer"] == "graphiti" else None
        bench.report(
            f"single writes / {peer['peer']}'s",
            writes / peer["writes_per_s"],
            "x",
            f"{peer['writes_per_s']} a second",
            at_least=target,
        )


def run(bench) -> None:
    drafts, questions = list(islice(turns(bench), 600 if bench.quick else 10_000)), questions_of(bench)
    with bench.private_home("speed") as home:
        measure_ingest(bench, home.up(), drafts)
        idle = measure_recall(bench, home, questions, len(drafts))
        bench.report("daemon and Neo4j, resident", resident_gb(home), "GB", at_most=1)
        writes = measure_writes(bench, home, drafts, questions, idle)
        compare_with_peers(bench, idle, writes)
