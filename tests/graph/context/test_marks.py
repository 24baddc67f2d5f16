"""What is marked as wrong or unhelpful is not told again. The outage is in `test_delivery.py`."""

from everwhen.extractors.fence import wrap
from everwhen.graph.context.kept_out import item_id
from everwhen.graph.context.told_items import items_of
from support.memory import Enum, Memory, refused

RULE = "We always use pnpm in this repo."
PROMPT = "Should I install the packages of this repo with pnpm or with npm?"


def told(memory, **arguments):
    listed = "".join(f", {name}: ${name}" for name in arguments)
    declared = "($prompt: String)" if arguments else ""
    query = f"query{declared} {{ toldPreview(project: $project{listed}) {{ text items {{ id }} }} }}"
    return memory.ask(query, **arguments)


def mark(memory, item, verdict=None):
    receipt = memory.mutate("markTold", id=item, verdict=verdict and Enum(verdict))
    memory.client.wait_until_applied()
    return receipt


def test_a_marked_item_does_not_come_back_in_another_form_until_it_is_unmarked(client, project):
    memory, talk = Memory(client, project), {"session": "s", "host": "codex"}
    answer = {"text": "Understood. I will install the packages of this repo that way.", "role": "ASSISTANT"}
    memory.observe({"text": RULE, "role": "USER", **talk}, answer | talk)
    client.wait_until_applied()
    (fact,) = (each["id"] for each in memory.facts("id"))
    (exchange,) = (each["id"] for each in memory.read("exchanges", "nodes { id }")["nodes"])

    def says_it():
        return RULE in told(memory, prompt=PROMPT)["text"], RULE in told(memory)["text"].partition("Last session")[0]

    assert says_it() == (True, True)
    before = mark(memory, exchange, "UNHELPFUL")["recordedAt"]
    assert says_it() == (False, True)
    mark(memory, exchange, "WRONG")
    assert says_it() == (False, False)
    mark(memory, exchange)
    assert says_it() == (True, True)
    assert memory.read("context", "text", query=PROMPT, known_at=before)["text"] == ""

    mark(memory, fact, "UNHELPFUL")
    assert (says_it(), memory.texts()) == ((False, False), [RULE])
    assert RULE in memory.recalled("pnpm")
    mark(memory, fact, "WRONG")
    assert (says_it(), memory.texts()) == ((False, False), [])
    mark(memory, fact)
    assert (says_it(), memory.texts()) == ((True, True), [RULE])

    mark(memory, fact, "WRONG")
    memory.remember({"text": RULE, "kind": "RULE"})
    assert memory.ask("{ marked(project: $project) { id } }") == []
    memory.mutate("retractFact", id=fact)
    refused(lambda: mark(memory, fact, "WRONG"), "CONFLICT")


def test_a_text_comes_apart_into_facts_excerpts_and_other_lines():
    fact, talk, task = "fact_" + "a" * 20, "exc_" + "b" * 20, "Ship it [P2, task_1]"
    lines = [f"Rules:\n- Tabs. [2026-01-01, {fact}]", f"Conversation [{talk}]:\n- user: see [{fact}]\n- agent: yes"]
    advice = wrap("It went away after editing a.py.")
    text = f"everwhen: You are going in circles.\n{advice}\n" + wrap("\n".join([*lines, f"Ready tasks:\n- {task}"]))
    items = items_of(text, "prompt", [f"{talk} is shown: it scores 2.0."])
    assert [(each.id, len(each.lines)) for each in items] == [
        (item_id(advice), 1),
        (fact, 1),
        (talk, 2),
        (item_id(task), 1),
    ]
    assert items[2].why == "It bears on the prompt: it scores 2.0."
