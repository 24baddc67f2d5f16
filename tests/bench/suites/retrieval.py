"""Retrieval quality on every set with the one default ranking, with each lane left out, and cross-validated."""

import os
from collections import defaultdict
from statistics import fmean

from .. import retrieval_sets as sets
from ..cross_validation import held_out_scores
from ..harness import batched

RECALL = """query($project: String!, $query: String!, $limit: Int!, $lanes: [Lane!]) {
  recall(project: $project, query: $query, limit: $limit, lanes: $lanes) {
    hits { text observation { key session } parts { name value } } } }"""
ABLATIONS = {"no text": ["VECTOR", "GRAPH"], "no vectors": ["TEXT", "GRAPH"], "no graph": ["TEXT", "VECTOR"]}
# The most that can be asked for without making the lanes search deeper.
_HITS_TO_REORDER = 20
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
    loaded = bench.home.folder / f"{project}.loaded"
    if not loaded.exists():
        for batch in batched(store.drafts):
            bench.client.observe(project, batch, bulk=True)
        bench.client.wait_until_applied()
        loaded.touch()
    return [(project, question) for question in store.questions]


def stores(bench):
    """Each set's name with its questions, loaded when it is reached."""
    conversations = list(sets.locomo(bench.data("locomo", "conversations.json.gz")))
    yield "locomo", [asked for store in conversations[: 1 if bench.quick else None] for asked in load(bench, store)]
    if bench.quick:
        return
    project = bench.git_sync()
    yield "coding", [(project, question) for question in sets.coding_questions(bench.data("coding", "recall.jsonl"))]
    for name in ("musique", "hotpotqa", "2wiki"):
        yield name, load(bench, sets.multihop(bench.data("multihop", name)))
    # Each question brings a history of 500 turns, so the whole sample takes most of an hour on two cores.
    most = int(os.environ["LONGMEMEVAL_QUESTIONS"]) if "LONGMEMEVAL_QUESTIONS" in os.environ else None
    if most != 0:
        histories = sets.longmemeval(bench.data("longmemeval_s"), most)
        yield "longmemeval", [asked for store in histories for asked in load(bench, store)]


def hits_for(client, project: str, query: str, limit: int, lanes=None) -> list[dict]:
    return client.execute(RECALL, project=project, query=query, limit=limit, lanes=lanes)["recall"]["hits"]


def measure(client, questions, lanes=None) -> dict[str, float]:
    values = defaultdict(list)
    for project, question in questions:
        for name, value in question.score(hits_for(client, project, question.text, question.limit, lanes)).items():
            values[name].append(value)
    return {name: 100 * fmean(each) for name, each in values.items()}


def run(bench) -> None:
    answered = {}
    for name, questions in stores(bench):
        whole = measure(bench.client, questions)
        for metric, value in whole.items():
            bench.report(f"{name} {metric}", value, "%", f"{len(questions)} questions", at_least=TARGETS[name][metric])
        if bench.quick:
            continue
        answered[name] = [
            (question, hits_for(bench.client, project, question.text, max(question.limit, _HITS_TO_REORDER)))
            for project, question in questions
        ]
        for ablation, lanes in ABLATIONS.items():
            metric, value = next(iter(measure(bench.client, questions, lanes).items()))
            bench.report(f"{name} {metric}, {ablation}", value, "%")
            if (name, ablation) == ("musique", "no graph"):
                bench.report("musique gain from the graph lane", whole[metric] - value, "points", at_least=10)
    for name, scores in held_out_scores(answered).items() if answered else ():
        for metric, value in scores.items():
            bench.report(f"{name} {metric}, cross-validated", value, "%")
