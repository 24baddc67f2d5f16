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


def load(bench, home, stores) -> list[tuple[str, sets.Question]]:
    asked = []
    for store in stores:
        project = bench.project(store.name)
        loaded = home.folder / f"{project}.loaded"
        if not loaded.exists():
            for batch in batched(store.drafts):
                home.client.observe(project, batch, bulk=True)
            home.client.wait_until_applied()
            loaded.touch()
        asked += [(project, question) for question in store.questions]
    return asked


def loaded_sets(bench):
    """Each set's name, a client of its store, and its questions.

    How rare a word is depends on all of a store's projects, so a store is filled before anything is asked of it.
    """
    conversations = list(sets.locomo(bench.data("locomo", "conversations.json.gz")))
    shared = {"locomo": load(bench, bench.home, conversations[: 1 if bench.quick else None])}
    if not bench.quick:
        project, questions = bench.git_sync(), sets.coding_questions(bench.data("coding", "recall.jsonl"))
        shared["coding"] = [(project, question) for question in questions]
        for name in ("musique", "hotpotqa", "2wiki"):
            shared[name] = load(bench, bench.home, [sets.multihop(bench.data("multihop", name))])
    for name, questions in shared.items():
        yield name, bench.client, questions
    # Each question brings a history of 500 turns, so the whole sample takes most of an hour on two cores.
    most = int(os.environ["LONGMEMEVAL_QUESTIONS"]) if "LONGMEMEVAL_QUESTIONS" in os.environ else None
    if most != 0 and not bench.quick:
        histories = sets.longmemeval(bench.data("longmemeval_s"), most)
        with bench.private_home("longmemeval", bench.settings, keep=True) as home:
            yield "longmemeval", home.up().client, load(bench, home, histories)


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
    for name, client, questions in loaded_sets(bench):
        whole = measure(client, questions)
        # Recall goes on without a model that failed, and these would then be the scores of something else.
        notices = client.execute("{ status { notices } }")["status"]["notices"]
        assert not notices, notices
        for metric, value in whole.items():
            bench.report(f"{name} {metric}", value, "%", f"{len(questions)} questions", at_least=TARGETS[name][metric])
        if bench.quick:
            continue
        answered[name] = [
            (question, hits_for(client, project, question.text, max(question.limit, _HITS_TO_REORDER)))
            for project, question in questions
        ]
        for ablation, lanes in ABLATIONS.items():
            metric, value = next(iter(measure(client, questions, lanes).items()))
            bench.report(f"{name} {metric}, {ablation}", value, "%")
            if (name, ablation) == ("musique", "no graph"):
                bench.report("musique gain from the graph lane", whole[metric] - value, "points", at_least=10)
    for name, scores in held_out_scores(answered).items() if answered else ():
        for metric, value in scores.items():
            bench.report(f"{name} {metric}, cross-validated", value, "%")
