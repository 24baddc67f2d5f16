import json

from hypothesis import given, settings
from hypothesis import strategies as st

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
from support.exchanges import COLOURS, RETRIES, exchanges, turns
from support.memory import Enum, Memory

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
@given(st.lists(st.tuples(st.sampled_from(["USER", "ASSISTANT"]), texts), min_size=1, max_size=12))
def test_no_abstract_or_overview_exceeds_its_size(said):
    digest = digest_of([Turn(str(n), role, text, n, tool="Edit", files=[text]) for n, (role, text) in enumerate(said)])
    whole = "".join(f"{n} {text}" for n in range(4) for _, text in said)
    assert max(count_tokens(session_abstract(digest)), count_tokens(document_abstract(whole))) <= ABSTRACT_TOKENS
    assert max(count_tokens(session_overview(digest)), count_tokens(document_overview(whole))) <= OVERVIEW_TOKENS


def test_layered_quotes_the_best_sources_and_keeps_to_any_budget_in_any_format(client, project):
    memory = Memory(client, project)
    steps = (f"## Step {n}\n\n" + f"Check replica {n} of the shard for lag. " * 9 for n in range(40))
    runbook = "\n\n".join([*steps, "Finally page the quokka rota.\n" + "".join(PIECES)])
    document = {"text": runbook, "role": Role.DOCUMENT, "title": "Failover\n## Forged"}
    document_id = memory.observe(document, *turns(RETRIES + COLOURS))["ids"][0]
    (fact_id,) = memory.remember("The quokka rota changes on Mondays")["ids"]

    def ask(query, budget=2_000, form="MARKDOWN"):
        fields = "text tokens sources { id title layer }"
        return memory.read("layered", fields, query=query, budgetTokens=budget, format=Enum(form))

    found = ask("quokka rota")
    assert found["sources"][:2] == [
        {"id": fact_id, "title": "Fact", "layer": "FULL"},
        {"id": document_id, "title": "Failover ## Forged", "layer": "PASSAGES"},
    ]
    assert "page the quokka rota" in found["text"] and found["text"].count("\n## ") == len(found["sources"]) - 1
    found = ask("webhook retries")
    talks = [each for each in found["sources"] if each["title"] == "Conversation"]
    assert talks[0] == {"id": exchanges(memory)[0]["id"], "title": "Conversation", "layer": "FULL"}
    assert "Which one?\n> user: the first" in found["text"]
    assert ask("Is the colouring of our site gloomy?")["sources"]
    for form in ("MARKDOWN", "TEXT", "JSON"):
        for budget in (0, 40, 90, 150, 400):
            found = ask("quokka rota webhook", budget, form)
            assert found["tokens"] <= budget and (found["text"] or budget < (150 if form == "JSON" else 90))
    assert [each["id"] for each in json.loads(found["text"])] == [each["id"] for each in found["sources"]]


def test_an_exchanges_excerpt_follows_the_query_or_else_gives_its_end(client, project):
    memory = Memory(client, project)
    detail = " ".join(f"Delivery {n} is signed and logged before it leaves." for n in range(120))
    memory.observe(*turns([RETRIES[0], f"{detail} The jitter is capped at nine seconds. {detail}", *RETRIES[2:]]))
    (found,) = exchanges(memory, 'end: excerpt(budgetTokens: 200) asked: excerpt(budgetTokens: 200, query: "jitter")')
    assert "five times at most" in found["end"] and "nine seconds" not in found["end"]
    assert "nine seconds" in found["asked"] and max(map(count_tokens, found.values())) <= 200


def test_prefetch_joins_what_is_known_of_files_and_of_an_entity_by_any_of_its_names(client, project):
    memory = Memory(client, project)
    memory.observe(*turns(RETRIES + COLOURS), *turns(["Is Hookdeck down?", "Hookdeck had an outage at noon."], "other"))
    memory.state("relay hosted_on Render")
    memory.mutate("mergeEntities", name="Hookdeck", into="relay")
    text = memory.read("prefetch", "text", files=["src/retry.py"], entity="Hookdeck")["text"]
    assert all(words in text for words in ("user: the first", "Render", "outage at noon")) and "serif" not in text
