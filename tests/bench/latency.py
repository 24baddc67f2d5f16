"""Timing recall over HTTP, on a store from `loading`."""

import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from .harness import milliseconds, percentile
from .loading import PROJECT, SMALL_PROJECT

_RECALL = """query($project: String!, $query: String!, $asOf: AsOf) {
  recall(project: $project, query: $query, asOf: $asOf) { degraded hits { id text score } } }"""
_EARLY = """query($project: String!) {
  observations(project: $project, session: "30", first: 1) { nodes { recordedAt } } }"""
_CLIENTS = 8


def recall_times(client, questions, project=PROJECT, as_of=None) -> list[float]:
    def ask(question):
        found = client.execute(_RECALL, project=project, query=question, asOf=as_of)["recall"]
        assert len(found["hits"]) == 10
        assert not found["degraded"]

    return [milliseconds(lambda question=question: ask(question)) for question in questions]


def warm_recall_times(client, questions, **how) -> list[float]:
    """The third pass, as Java compiles what is hot."""
    return recall_times(client, questions * 3, **how)[-len(questions) :]


def report_recall(bench, client, questions, size: int) -> float:
    """Returns the median for one client. Every answer must be whole, also in the past and in the small project."""
    times = warm_recall_times(client, questions)
    idle = median(times)
    bench.report(f"recall p50 at {size:,}", idle, "ms", f"{len(questions)} questions")
    bench.report("  p95 / p50", percentile(times, 95) / idle, "x", at_most=2)
    past = {"knownAt": client.execute(_EARLY, project=PROJECT)["observations"]["nodes"][0]["recordedAt"]}
    for name, how in (("as known early on", {"as_of": past}), ("in a project of 50", {"project": SMALL_PROJECT})):
        bench.report(f"  {name} / p50", median(warm_recall_times(client, questions[:30], **how)) / idle, "x")
    started = time.perf_counter()
    with ThreadPoolExecutor(_CLIENTS) as pool:
        parts = list(pool.map(lambda number: recall_times(client, questions[number % 3 :: 3]), range(_CLIENTS)))
    together = [each for part in parts for each in part]
    rate = len(together) / (time.perf_counter() - started)
    bench.report(f"  with {_CLIENTS} clients / p50", median(together) / idle, "x", f"{rate:.0f} answers a second")
    return idle
