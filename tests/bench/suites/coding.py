"""Retrieval on the coding sessions alone, which is quick enough to compare two releases of Neo4j."""

from ..retrieval_sets import coding_questions
from .retrieval import measure


def run(bench) -> None:
    project, questions = bench.git_sync(), coding_questions(bench.data("coding", "recall.jsonl"))
    bench.client.wait_until_applied()
    scores = measure(bench.client, [(project, question) for question in questions])
    status = bench.client.execute("{ status { notices parked } }")["status"]
    assert not status["notices"] and not status["parked"], status
    for metric, value in scores.items():
        bench.report(f"coding {metric}", value, "%", f"{len(questions)} questions")
