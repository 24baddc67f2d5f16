from hypothesis import given, settings
from hypothesis import strategies as st

from everwhen.extractors.exchanges.excerpts import Turn, Wanted, excerpts
from everwhen.extractors.exchanges.words import subject_terms
from everwhen.extractors.tokens import count_tokens

NARRATION = " ".join(f"Looking at part {number} of the build." for number in range(60))


def talk(*texts):
    return [Turn(f"t{number}", ("USER", "ASSISTANT")[number % 2], text) for number, text in enumerate(texts)]


def quoted(turns, matched, words, budget):
    wanted = Wanted(turns, 0, [(f"t{matched}", 0, len(turns[matched].text), 0)])
    return [quote.text for quote in excerpts([wanted], dict.fromkeys(subject_terms(words), 1), budget)[0]]


def test_a_proposal_comes_with_its_answer_or_not_at_all():
    turns = talk("Where should the queue live?", f"I would put the queue in Redis. {NARRATION}", "No, use SQS.")
    seen = [" ".join(quoted(turns, 1, "queue Redis", budget)) for budget in range(0, 120, 5)]
    assert {("Redis" in text, "SQS" in text) for text in seen} == {(False, False), (True, True)}


def test_a_choice_by_number_comes_with_the_options():
    options = f"{NARRATION}\n\n1. Round half up. It is simple.\n2. Round half even. Banks do.\n\nWhich one?"
    text = " ".join(quoted(talk("How do we round?", options, "the second, for invoices"), 2, "invoices", 70))
    assert "1. Round half up." in text and "2. Round half even." in text and "the second, for invoices" in text


def test_a_list_item_keeps_the_line_that_gives_it_its_sense():
    turns = [Turn("t0", "DOCUMENT", f"# Team\n\n{NARRATION}\n\n## Never\n- Skip review\n- Force-push to main\n")]
    told = {text for budget in range(5, 30) for text in quoted(turns, 0, "force-push main", budget)}
    assert min((text for text in told if "Force" in text), key=len) == "# Team … ## Never … - Force-push to main"


def test_a_wrapped_sentence_is_quoted_whole():
    wrapped = "As the report from last week shows, an empty prefix must not make\nmatchRoute() return all."
    message = f"Fix routes\n\n{NARRATION}\n\n{wrapped}"
    assert "must not make matchRoute() return all." in quoted([Turn("t0", "DOCUMENT", message)], 0, "matchRoute", 40)[0]


def test_grammar_is_no_subject():
    assert not set(subject_terms("これはどうしますか、お願いします")) & set(subject_terms("これはキューにします"))
    assert subject_terms("Kannst du bitte die Rechnung prüfen?") == subject_terms("Rechnung prüfen")


PARTS = ["Use the queue.", "No", "?", "\n", "\n- ", "\n```\n", "## Rules:", " ", "队列。", "1. a", "yes", "x" * 600]


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.lists(st.sampled_from(PARTS), max_size=12).map("".join), min_size=1, max_size=6), st.integers(0, 300)
)
def test_an_excerpt_is_verbatim_in_order_and_within_its_budget(texts, budget):
    turns = talk(*texts)
    (quotes,) = excerpts([Wanted(turns, 1, [("t0", 0, 99, 0)])], {"queue": 1}, budget)
    assert [quote.turn for quote in quotes] == [turn for turn in turns if turn in [each.turn for each in quotes]]
    for quote in quotes:
        stretches = [" ".join(quote.turn.text[start:end].split()) for start, end in quote.spans]
        assert quote.text.strip("… ") == " … ".join(stretches) and list(quote.spans) == sorted(quote.spans)
    assert (
        sum(count_tokens(quote.turn.text[a:b].split("\n")[0]) > budget for quote in quotes for a, b in quote.spans) == 0
    )
