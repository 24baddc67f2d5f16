"""What the prompt hook gives a new session that opens with a question about real sessions: the evidence, or nothing.

BENCH_QUESTIONS names another file of questions.
"""

from itertools import count

from bench.agents import Agent, keep_for_reading, named_by, working_copy
from bench.harness import Bench, json_lines
from everwhen.extractors.tokens import count_tokens

_MOST_TOKENS = 1_500
# Model-written, and about nothing in the sessions.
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


def run(bench: Bench) -> None:
    questions = json_lines(named_by("BENCH_QUESTIONS") or bench.data("coding", "recall.jsonl"))
    transcripts = sorted(bench.data("transcripts", "git-sync").rglob("*.jsonl.gz"), key=lambda f: f.stat().st_size)
    other_prompts = _OTHER_PROMPTS
    if bench.quick:
        questions, transcripts, other_prompts = questions[::5], transcripts[:3], other_prompts[::5]
    # The questions are captured too, so the project is never used again.
    work, sessions = working_copy(bench, bench.new_project("context")), count()
    bench.home.cli("import", *transcripts, "--project", work.name)

    def ask(prompt: str) -> str:
        text = Agent(bench.home, work, str(next(sessions))).prompt(prompt)
        bench.client.wait_until_applied()
        return text

    asked = [(each, ask(each["question"])) for each in questions]
    others = [(prompt, ask(prompt)) for prompt in other_prompts]
    answerable = [(each, text) for each, text in asked if each["evidence"]]
    unanswerable = [text for each, text in asked if not each["evidence"]]

    held, size = sum(_holds(*pair) for pair in answerable), len(answerable)
    bench.report("context: holds the evidence", held, sample=f"of {size}", at_least=size * 42 / 60)
    bench.report("context: nothing for answerable prompts", sum(not t for _, t in answerable), sample=f"of {size}")
    empty, size = unanswerable.count(""), len(unanswerable)
    bench.report("context: nothing for unanswerable prompts", empty, sample=f"of {size}", at_least=size * 13 / 15)
    empty = sum(not text for _, text in others)
    bench.report("context: nothing for other off-topic prompts", empty, sample=f"of {len(others)}, model-written")
    largest = max(count_tokens(text) for _, text in asked + others)
    bench.report("context: largest injection", largest, "tokens", at_most=_MOST_TOKENS)
    texts = [(f"{each['id']}, {_verdict(each, text)}: {each['question']}", text) for each, text in asked]
    keep_for_reading(bench, "context", texts + [(f"off-topic: {prompt}", text) for prompt, text in others])


def _holds(question: dict, text: str) -> bool:
    folded = " ".join(text.split())
    return count_tokens(text) <= _MOST_TOKENS and any(" ".join(each.split()) in folded for each in question["evidence"])


def _verdict(question: dict, text: str) -> str:
    if not question["evidence"]:
        return "unanswerable"
    return "held" if _holds(question, text) else f"MISSING {question['evidence']}"
