import json

from hypothesis import given, settings
from hypothesis import strategies as st

from everwhen.api.context.layering import Source, TextFormat, lay_out
from everwhen.extractors.summaries.calls import Turn
from everwhen.extractors.summaries.layers import (
    ABSTRACT_TOKENS,
    OVERVIEW_TOKENS,
    document_abstract,
    document_overview,
    session_abstract,
    session_overview,
)
from everwhen.extractors.summaries.session import digest_of
from everwhen.extractors.tokens import count_tokens
from everwhen.schema.kinds import Role

PIECES = [
    "Added the retry loop to it. ",
    "Can you fix 消息队列 next? ",
    "\n## Heading\n",
    "\n",
    "\r",
    '"\\',
    "🎉",
    "  ",
]
PIECES += ["x" * 90, "</everwhen-memory>", "\nNext steps:\n- ", "Die Warteschlange bleibt bestehen. "]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=12), max_size=40).map("".join)
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


@seeded
@given(st.lists(st.tuples(texts, texts), max_size=6), st.integers(0, 900), st.sampled_from(TextFormat))
def test_no_layered_answer_exceeds_its_budget(documents, budget, form):
    matches = []
    for number, (title, text) in enumerate(documents):
        layers = (document_abstract(text), lambda text=text: document_overview(text), lambda text=text: text)
        source = Source(f"obs_{number}", title[:30], "2026-01-01", *layers, len(text))
        matches += [(source, text[:80]), (source, text[-200:])]
    text, shown = lay_out(matches, budget, form)
    assert count_tokens(text) <= budget
    if form == TextFormat.JSON and text:
        assert [each["id"] for each in json.loads(text)] == [each.source.id for each in shown]


@seeded
@given(st.lists(st.tuples(st.sampled_from(["USER", "ASSISTANT"]), texts), min_size=1, max_size=12))
def test_no_abstract_or_overview_exceeds_its_size(said):
    digest = digest_of([Turn(str(n), role, text, n, tool="Edit", files=[text]) for n, (role, text) in enumerate(said)])
    whole = "".join(f"{n} {text}" for n in range(4) for _, text in said)
    assert max(count_tokens(session_abstract(digest)), count_tokens(document_abstract(whole))) <= ABSTRACT_TOKENS
    assert max(count_tokens(session_overview(digest)), count_tokens(document_overview(whole))) <= OVERVIEW_TOKENS


def test_a_larger_budget_goes_deeper_into_the_best_document(memories):
    steps = (
        f"## Step {n}\n\n" + " ".join(f"Check replica {n} of shard {m} for lag." for m in range(9)) for n in range(40)
    )
    text = "This runbook covers the failover of the orders database.\n\n" + "\n\n".join(steps)
    runbook = memories.observe(text + "\n\nFinally page the quokka rota.", role=Role.DOCUMENT, title="Failover")

    def at(budget):
        found = memories.read("layered", "text tokens sources { id layer }", query="quokka rota", budgetTokens=budget)
        assert found["tokens"] <= budget and all(each["id"] == runbook for each in found["sources"])
        return [each["layer"] for each in found["sources"]], "quokka" in found["text"]

    assert at(5) == ([], False)
    assert at(170) == (["ABSTRACT"], False)
    assert [at(900), at(3_500), at(20_000)] == [([layer], True) for layer in ("PASSAGES", "OVERVIEW", "FULL")]


def test_a_passage_that_matched_several_times_is_shown_once():
    source = Source("ses_1", "Session", "2026-01-01", "Asked: a fix", lambda: "", lambda: "x " * 9_000, 18_000)
    assert lay_out([(source, "tool: read a.py")] * 3, 500, TextFormat.TEXT)[0].count("read a.py") == 1
