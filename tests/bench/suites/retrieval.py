"""Retrieval quality on every set with the one default ranking, and with each lane left out."""

import os
from collections import defaultdict
from statistics import fmean

from .. import retrieval_sets as sets
from ..harness import batched

RECALL = """query($project: String!, $query: String!, $limit: Int!, $lanes: [Lane!]) {
  recall(project: $project, query: $query, limit: $limit, lanes: $lanes) {
    hits { text observation { key session } } } }"""
ABLATIONS = {"no text": ["VECTOR", "GRAPH"], "no vectors": ["TEXT", "GRAPH"], "no graph": ["TEXT", "VECTOR"]}
TARGETS = {
    "coding": {"hit@5": 63, "hit@10": 72},
    "locomo": {"R@5": 73, "R@10": 82},
    "longmemeval": {"recall_any@5": 98, "recall_all@5": 92},
    "2wiki": {"R@5": 92},
    "hotpotqa": {"R@5": 93},
    "musique": {"R@5": 75},
}


def load(bench, store) -> list[tuple[str, sets.Question]]:
    project = bench.project(store.name)
    for batch in batched(store.drafts):
        bench.client.observe(project, batch, bulk=True)
    bench.client.wait_until_applied()
    return [(project, question) for question in store.questions]


def stores(bench):
    """Each set's name with its questions, loaded when it is reached."""
    conversations = list(sets.locomo(bench.data("locomo", "conversations.json.gz")))
    yield "locomo", [asked for store in conversations[: 1 if bench.quick else None] for asked in load(bench, store)]
    project = bench.git_sync()
    yield "coding", [(project, question) for question in sets.coding_questions(bench.data("coding", "recall.jsonl"))]
    if bench.quick:
        return
    for name in ("musique", "hotpotqa", "2wiki"):
        yield name, load(bench, sets.multihop(bench.data("multihop", name)))
    # Each question brings a history of 500 turns, so the whole sample takes most of an hour on two cores.
    most = int(os.environ["LONGMEMEVAL_QUESTIONS"]) if "LONGMEMEVAL_QUESTIONS" in os.environ else None
    yield (
        "longmemeval",
        [asked for store in sets.longmemeval(bench.data("longmemeval_s"), most) for asked in load(bench, store)],
    )


def measure(client, questions, lanes=None) -> dict[str, float]:
    values = defaultdict(list)
    for project, question in questions:
        found = client.execute(RECALL, project=project, query=question.text, limit=question.limit, lanes=lanes)
        for name, value in question.score(found["recall"]["hits"]).items():
            values[name].append(value)
    return {name: 100 * fmean(each) for name, each in values.items()}


def run(bench) -> None:
    for name, questions in stores(bench):
        whole = measure(bench.client, questions)
        for metric, value in whole.items():
            bench.report(f"{name} {metric}", value, "%", f"{len(questions)} questions", at_least=TARGETS[name][metric])
        for ablation, lanes in () if bench.quick else ABLATIONS.items():
            metric, value = next(iter(measure(bench.client, questions, lanes).items()))
            bench.report(f"{name} {metric}, {ablation}", value, "%")
            if (name, ablation) == ("musique", "no graph"):
                bench.report("musique gain from the graph lane", whole[metric] - value, "points", at_least=10)
