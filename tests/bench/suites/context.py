"""Whether `context` holds the evidence for questions about real sessions, and is empty for other prompts."""

import json

_CONTEXT = "query($project: String!, $query: String) { context(project: $project, query: $query) { text tokens } }"
# Model-written after the relevance test was fixed, so unlike the data set's they played no part in shaping it.
_OTHER_PROMPTS = (
    "cheers, that did it",
    "alright, carry on",
    "hang on, phone call",
    "no idea, you pick",
    "danke, mach weiter",
    "what should I cook tonight?",
    "explain the offside rule",
    "draft a birthday message for my aunt",
    "Why does the SwiftUI list lose its scroll position?",
    "Which Grafana dashboard shows checkout latency?",
    "How do we paginate the Salesforce contacts export?",
    "Bump the Gradle wrapper and fix the ProGuard rules",
    "what font size did we settle on for the pricing page?",
    "the invoice pdf shows the wrong tax rate",
    "add a unit test for the shopping cart discount",
    "how is the recommendation model retrained?",
    "Move the cron jobs to Airflow",
    "make the navbar sticky on mobile",
    "which bluetooth firmware version do the sensors run?",
    "How are user avatars resized?",
)


def run(bench):
    lines = bench.data("coding", "recall.jsonl").read_text(encoding="utf-8").splitlines()
    questions = [json.loads(line) for line in lines]
    project = bench.git_sync()

    def context(query=None):
        return bench.client.execute(_CONTEXT, project=project, query=query)["context"]

    answerable = [(each["evidence"], context(each["question"])) for each in questions if each["evidence"]]
    unanswerable = [context(each["question"]) for each in questions if not each["evidence"]]
    # An item is one line, so line breaks in the evidence have become spaces.
    held = sum(
        any(" ".join(quote.split()) in " ".join(found["text"].split()) for quote in evidence)
        for evidence, found in answerable
    )
    empty = sum(not found["text"] for found in unanswerable)
    of_answerable = f"of {len(answerable)}"
    bench.report("context: empty for unanswerable prompts", empty, sample=f"of {len(unanswerable)}", at_least=12)
    bench.report("context: holds the evidence", held, sample=of_answerable, at_least=len(answerable) / 2)
    bench.report(
        "context: empty for answerable prompts", sum(not f["text"] for _, f in answerable), sample=of_answerable
    )
    others = sum(not context(prompt)["text"] for prompt in _OTHER_PROMPTS)
    bench.report(
        "context: empty for other off-topic prompts", others, sample=f"of {len(_OTHER_PROMPTS)}, model-written"
    )
    largest = max(found["tokens"] for found in [context(), *(found for _, found in answerable)])
    bench.report("context: largest answer", largest, "tokens", at_most=2000)
