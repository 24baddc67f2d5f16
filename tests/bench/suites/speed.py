"""Ingest, recall, writes and memory at 10,000 observations, beside the peers."""

import json
from dataclasses import replace
from statistics import median

from everwhen.extractors.embed import Embedder
from everwhen.schema.settings import Embedding

from ..harness import milliseconds
from ..installed import Installed
from ..latency import recall_times, report_recall
from ..loading import PROJECT, fill, questions_of, report_resident, turns


def size_of(bench) -> int:
    return 600 if bench.quick else 10_000


def run(bench) -> None:
    drafts, questions = list(turns(bench, size_of(bench))), questions_of(bench)
    with bench.private_home("speed", keep=True) as home:
        _report_ingest(bench, home.up(), drafts)
        idle = report_recall(bench, home.client, questions, len(drafts))
        report_resident(bench, home, f"at {len(drafts):,}", 900)
        _report_command(bench, home, questions)
        writes = _report_writes(bench, home.client, drafts, questions, idle)
    _compare_with_peers(bench, idle, writes)


def _report_ingest(bench, home, drafts) -> None:
    if ingest := fill(bench, home, drafts):
        embedder, sample = Embedder(home.home.cache, Embedding()), [each.text for each in drafts[:: len(drafts) // 300]]
        rate, own_rate = (
            len(drafts) / ingest.whole,
            len(sample) / milliseconds(lambda: embedder.passages(sample)) * 1_000,
        )
        rates = f"{rate:.0f} and {own_rate:.0f} a second"
        bench.report(
            "ingest with vectors and facts / the embedder alone", 100 * rate / own_rate, "%", rates, at_least=40
        )
        share, sample = ingest.by_words * own_rate / len(drafts), f"{ingest.by_words:.0f} s"
        bench.report("time until words find all of it / the time to embed it", share, "x", sample, at_most=1 / 3)


def _report_command(bench, home, questions) -> None:
    command = Installed(bench.folder / "command-environment", "everwhen.api.cli.main")
    ratios = [command.ratio(home, "recall", question, "--project", PROJECT) for question in questions[:30]]
    bench.report("`everwhen recall` / `python -c pass`", median(ratios), "x", f"{len(ratios)} runs", at_most=12)


def _report_writes(bench, client, drafts, questions, idle: float) -> float:
    singles, project = [replace(draft, key=None) for draft in drafts[:500]], bench.new_project("singles")
    rates = []
    # A round takes two seconds, so one slow flush of the disk would decide it.
    for _ in range(1 if bench.quick else 3):
        rates.append(len(singles) / milliseconds(lambda: [client.observe(project, [each]) for each in singles]) * 1_000)
        client.wait_until_applied()
    rate, rounds = median(rates), ", ".join(f"{each:.0f}" for each in rates)
    bench.report("acknowledged single writes", rate, "/s", f"median of rounds of {len(singles)}: {rounds}")
    client.observe(bench.new_project("bulk"), drafts[:600], bulk=True)
    busy = recall_times(client, questions[:50])
    assert client.execute("{ status { pending } }")["status"]["pending"], "The import ended before the questions did."
    bench.report("recall during a bulk import / p50", median(busy) / idle, "x", at_most=3)
    client.wait_until_applied()
    return rate


def _compare_with_peers(bench, idle: float, writes: float) -> None:
    """Each file holds what one run of the peers' harness printed, on this machine."""
    for path in sorted(bench.peers.glob("*.json")) if bench.peers else ():
        peer = json.loads(path.read_text())
        name = peer["peer"]
        # The first mode is the one that the targets name; "again" marks its second pass.
        p50 = next(times["p50"] for mode, times in peer.items() if mode.endswith(" again"))
        target = {"graphiti": 4, "neo4j-agent-memory": 1.25}.get(name)
        bench.report(f"{name}'s search / recall", p50 / idle, "x", f"{p50} ms", at_least=target)
        theirs, target = peer["writes_per_s"], 10 if name == "graphiti" else None
        bench.report(f"single writes / {name}'s", writes / theirs, "x", f"{theirs} a second", at_least=target)
