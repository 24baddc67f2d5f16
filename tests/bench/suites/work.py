"""`ready` among 10,000 tasks against a trivial query, and the beads set against a plain scan of its file."""

import gzip
import json
import random

from bench.harness import batched, median_ms, milliseconds, trivial_cypher_ms
from support.beads import Scan, differences

_ADD = "mutation($project: String!, $tasks: [TaskInput!]!) { addTasks(project: $project, tasks: $tasks) { state } }"
_READY = "query($project: String!) { readyTasks(project: $project) { id title priority type status } }"
_COUNTS = "query($project: String!) { taskCounts(project: $project) { ready } }"
_MOMENTS = [f"{day}T00:00:00+00:00" for day in ("2025-11-05", "2025-11-25", "2025-12-20", "2026-01-05")]


def run(bench):
    _ready(bench, 1_000 if bench.quick else 10_000)
    _beads(bench)


def _ready(bench, count):
    chance, project = random.Random(0), bench.new_project("tasks")
    tasks = [
        {
            "title": f"Task {number}",
            "key": f"t{number}",
            "priority": chance.randrange(5),
            "blockers": [f"t{chance.randrange(number)}" for _ in range(chance.randrange(3) if number else 0)],
            "parents": [f"t{chance.randrange(number)}"] if number and chance.random() < 0.3 else [],
        }
        for number in range(count)
    ]
    for batch in batched(tasks):
        bench.client.execute(_ADD, project=project, tasks=batch)
    ready = bench.client.execute(_COUNTS, project=project)["taskCounts"]["ready"]
    took = median_ms(lambda: bench.client.execute(_READY, project=project), runs=100, warm_up=100)
    sample = f"first 20 of {ready:,} ready, {count:,} tasks, {took:.1f} ms"
    bench.report("ready / trivial Cypher", took / trivial_cypher_ms(bench.client), "x", sample, at_most=10)


def _beads(bench):
    path, project = bench.data("beads", "issues.jsonl.gz"), bench.new_project("beads")
    with gzip.open(path, "rt", encoding="utf-8") as file:
        lines = file.readlines()
    if bench.quick:
        lines, path = lines[:400], bench.folder / "issues.jsonl"
        path.write_text("".join(lines), encoding="utf-8")
    scan = Scan(map(json.loads, lines))
    took = milliseconds(lambda: bench.home.cli("import", path, "--project", project))
    sample = f"{len(scan.issues):,} tasks, {len(scan.links)} links, {len(scan.ready())} ready"
    bench.report("beads import", took / 1000, "s", sample)
    for question, count in differences(scan, bench.home, project, _MOMENTS).items():
        bench.report(f"beads, differences from a plain scan: {question}", count, at_most=0)
