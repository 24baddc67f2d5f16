"""Retrieval on the coding sessions alone, and again once another project has filled the store.

BENCH_QUESTIONS names another file of questions. Run it by itself, so that the store starts empty.
"""

from ..agents import named_by
from ..loading import ingest_text, turns
from ..retrieval_sets import coding_questions
from .retrieval import measure

_TARGETS = {"hit@5": 70, "hit@10": 80}


def run(bench) -> None:
    path = named_by("BENCH_QUESTIONS") or bench.data("coding", "recall.jsonl")
    questions = [(bench.git_sync(), question) for question in coding_questions(path)]
    bench.client.wait_until_applied()
    alone = measure(bench.client, questions)
    status = bench.client.execute("{ status { notices parked } }")["status"]
    assert not status["notices"] and not status["parked"], status
    for metric, value in alone.items():
        bench.report(f"coding {metric}", value, "%", f"{len(questions)} questions", at_least=_TARGETS[metric])
    # Only its words can sway the ranking, so its vectors are not waited for.
    ingest_text(bench.client, bench.project("others"), turns(bench, 600 if bench.quick else 10_000))
    for metric, value in measure(bench.client, questions).items():
        change = abs(value - alone[metric])
        bench.report(f"  change in {metric} beside another project", change, "points", f"now {value:.1f}", at_most=2)
