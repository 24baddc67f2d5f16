"""Recall and memory at 100,000 observations, beside 10,000. Embedding them takes most of an hour on two cores."""

from dataclasses import replace
from itertools import chain, islice
from statistics import median

from ..harness import Skip, percentile
from .speed import ingest, questions_of, resident_gb, turns, warm_recall_times


def run(bench) -> None:
    if bench.quick:
        raise Skip("it has no quick form")
    # The set has 79,597 turns, so its first ones come again under other keys.
    again = (replace(draft, key=f"again {draft.key}", session=f"again {draft.session}") for draft in turns(bench))
    drafts, questions = chain(turns(bench), again), questions_of(bench)
    with bench.private_home("tenfold", keep=True) as home:
        ingest(home.up().client, islice(drafts, 10_000))
        small = bench.folder / "tenfold" / "p50-at-10000"
        if not small.exists():
            small.write_text(str(median(warm_recall_times(home.client, questions))))
        ingest(home.client, islice(drafts, 90_000))
        times = warm_recall_times(home.client, questions)
        bench.report(
            "recall p50 at 100,000 / at 10,000",
            median(times) / float(small.read_text()),
            "x",
            f"{median(times):.0f} ms",
            at_most=2,
        )
        bench.report("recall p95 / p50 at 100,000", percentile(times, 95) / median(times), "x", at_most=2)
        bench.report("daemon and Neo4j at 100,000, resident", resident_gb(home), "GB", at_most=1.6)
