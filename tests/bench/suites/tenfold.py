"""Recall and memory at 100,000 observations, beside a store of 10,000."""

from ..harness import Skip
from ..latency import report_recall
from ..loading import fill, questions_of, report_resident, turns

# Longer texts would take hours to embed, and a vector costs the same whatever its text.
_TURN_CHARS = 200
_MOST_MB = {10_000: 1_000, 100_000: 1_600}


def run(bench) -> None:
    if bench.quick:
        raise Skip("it has no quick form")
    for size, most_mb in _MOST_MB.items():
        with bench.private_home(f"tenfold-{size}", keep=True) as home:
            if fill(bench, home.up(), turns(bench, size, _TURN_CHARS)):
                report_resident(bench, home, f"after taking in {size:,}", most_mb)
    medians = []
    # Each starts afresh, so that Java is no warmer for one than for the other.
    for size, most_mb in _MOST_MB.items():
        with bench.private_home(f"tenfold-{size}", keep=True) as home:
            medians.append(report_recall(bench, home.up().client, questions_of(bench), size))
            report_resident(bench, home, f"after those, at {size:,}", most_mb)
    bench.report("recall p50 at 100,000 / at 10,000", medians[1] / medians[0], "x", at_most=2)
