"""What a reply makes of the agent's turn, and what a later rule makes of an earlier one, through the daemon."""

import pytest

from everwhen.extractors.facts.judge.verdicts import Reply
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.kinds import Role
from everwhen.schema.times import DAY
from support.scenarios import FIRST_DAY

ASKED = "thumbnails make the upload request slow. options?"
OPTIONS = """Three ways to handle it:

1. **Resize thumbnails in a Celery worker** after the upload returns. It needs a broker.
2. **Serve thumbnails through imgproxy**, resized on demand and cached at the CDN.
3. **Resize in the browser** before uploading. Old phones will struggle.

Which do you prefer?"""
CHOSEN = "Chosen: Serve thumbnails through imgproxy, resized on demand and cached at the CDN."
PROPOSAL = "I'd store all prices as integer cents instead of floats, so that totals never drift. Shall I do that?"
CAUSE = "The real cause is that the CI image has no tzdata, so every zone silently falls back to UTC."
RULE, AMENDED = (
    "overdue invoices get a reminder email every 3 days",
    "customers complained, so overdue invoices only get one reminder email per month now",
)
CONFLICTS = "{ conflicts(project: $project) { cause earlier { text } later { text } } }"
TOLD = "query($project: String!, $query: String) { context(project: $project, query: $query) { text } }"


def turns(*texts):
    roles = [Role.USER, Role.ASSISTANT] * len(texts)
    return [ObservationDraft(text, roles[n], session="s", at=FIRST_DAY + n) for n, text in enumerate(texts)]


def agreed(extractor, said, reply):
    return [each.text for each in extractor.answer(ASKED, said, reply).agreed]


@pytest.mark.parametrize(
    "reply", ["2", "the second one", "go with imgproxy", "option 2, not 1", "no, 2. phones are slow", "nimm die 2"]
)
def test_an_option_is_picked_by_number_place_or_name(extractor, reply):
    assert agreed(extractor, OPTIONS, reply) == [CHOSEN]


@pytest.mark.parametrize("reply", ["yes", "none of those", "what does 2 cost?", "now fix the footer"])
def test_no_option_is_picked_by_a_reply_that_names_none_or_only_asks(extractor, reply):
    assert agreed(extractor, OPTIONS, reply) == []


@pytest.mark.parametrize("reply", ["let's take the last one", "go with the other option", "I'll pass, thanks."])
def test_a_lone_proposal_is_not_agreed_by_a_pick_of_something_else_or_a_doubtful_reply(extractor, reply):
    assert agreed(extractor, PROPOSAL, "yes") and agreed(extractor, PROPOSAL, reply) == []


def test_options_may_have_letters(extractor):
    assert agreed(extractor, OPTIONS.replace("1.", "A.").replace("2.", "B.").replace("3.", "C."), "B") == [CHOSEN]


def test_an_option_is_picked_from_a_table_by_its_label(extractor):
    table = "| | Option | Cost |\n|---|---|---|\n| A | Resize in a Celery worker | a broker |\n"
    table += "| B | Serve thumbnails through imgproxy, resized on demand | a service |\n\nWhich one?"
    assert agreed(extractor, table, "B") == ["Chosen: Serve thumbnails through imgproxy, resized on demand."]
    assert agreed(extractor, table.replace("Option", "How").removesuffix("Which one?"), "b") == agreed(
        extractor, table, "B"
    )
    assert agreed(extractor, table, "what does B cost?") == []


def test_a_pick_between_two_things_in_one_sentence_is_quoted_with_it(extractor):
    said = "We could resize thumbnails in a Celery worker or serve them through imgproxy. The first needs a broker."
    (text,) = agreed(extractor, said, "the latter")
    assert "worker or serve them through imgproxy" in text and text.endswith("The answer was “the latter”.")


@pytest.mark.parametrize("batches", [[(0, 1, 2, 3, 4)], [(0,), (2,), (3,), (4,), (1,)], [(0, 1, 2), (3,), (4,)]])
def test_an_offer_stays_open_over_a_question_about_it(client, memory, batches):
    said = turns(ASKED, OPTIONS, "is the second one expensive to run?", "About ten dollars a month.", "ok, do that")
    for batch in batches:
        client.observe(memory.project, [said[place] for place in batch], wait=True)
    expected = [{"text": CHOSEN, "evidence": [{"text": OPTIONS}, {"text": "ok, do that"}]}]
    assert memory.facts("text evidence { text }") == expected
    memory.ask("mutation { reextract(project: $project, wait: true) { observations } }")
    assert memory.facts("text evidence { text }") == expected


@pytest.mark.parametrize(
    ("aside", "answered", "reply"),
    [
        ("how long would that take?", "About a day.", "ok thanks"),
        ("are the tests green?", "Yes, all 40 pass.", "good, go ahead"),
        ("how long would that take?", "About a day. Want me to fix the footer first?", "yes"),
    ],
)
def test_a_yes_to_something_else_does_not_reach_back(extractor, aside, answered, reply):
    assert extractor.is_still_open(PROPOSAL, "how long would that take?", "About a day.", "go for it")
    assert not extractor.is_still_open(PROPOSAL, aside, answered, reply)


def test_a_plain_yes_takes_what_was_recommended(extractor):
    assert agreed(extractor, OPTIONS.replace("Which do you prefer?", "I'd go with 2."), "sounds good") == [CHOSEN]


def test_a_proposal_counts_only_once_accepted_and_keeps_an_amendment(extractor):
    assert agreed(extractor, PROPOSAL, "nah, floats are fine") == []
    assert agreed(extractor, PROPOSAL, "yes do it") == [f"Agreed: {PROPOSAL.partition(' Shall')[0]}"]
    assert "only for new tables" in agreed(extractor, PROPOSAL, "yes, but only for new tables")[0]
    assert agreed(extractor, "The tests pass. Want me to commit?", "yes") == []


@pytest.mark.parametrize("batches", [[(0, 1, 2)], [(0,), (1,), (2,)], [(2,), (0,), (1,)]])
def test_a_choice_is_one_fact_with_both_turns_as_evidence_in_any_order(client, memory, batches):
    said = turns(ASKED, OPTIONS, "2")
    for batch in batches:
        client.observe(memory.project, [said[place] for place in batch], wait=True)
    assert memory.facts("text kind alternatives evidence { text }") == [
        {
            "text": CHOSEN,
            "kind": "DECISION",
            "alternatives": [
                "Resize in the browser before uploading",
                "Resize thumbnails in a Celery worker after the upload",
            ],
            "evidence": [{"text": OPTIONS}, {"text": "2"}],
        }
    ]


@pytest.mark.parametrize("place", [1, 2])
def test_forgetting_either_turn_takes_the_choice(client, memory, place):
    ids = client.observe(memory.project, turns(ASKED, OPTIONS, "2"), wait=True).ids
    memory.mutate("forget", ids=[ids[place]])
    assert memory.stored_anywhere("Chosen:") == []


def test_reading_again_leaves_a_choice_as_it_is(client, memory):
    client.observe(memory.project, turns(ASKED, OPTIONS, "2"), wait=True)
    before = memory.facts("id text recordedFrom")
    memory.ask("mutation { reextract(project: $project, wait: true) { observations } }")
    assert memory.facts("id text recordedFrom") == before != []


@pytest.mark.parametrize(("reply", "statements"), [("yes, that was it", [2]), ("no, that's not it", [])])
def test_a_cause_is_confirmed_or_retracted_by_the_reply(client, memory, reply, statements):
    for turn in turns("why are dates off by an hour in CI?", CAUSE, reply):
        client.observe(memory.project, [turn], wait=True)
    assert [len(fact["statements"]) for fact in memory.facts("statements { role }")] == statements


@pytest.mark.parametrize("batches", [[(0, 1, 2)], [(0,), (1,), (2,)], [(1, 2), (0,)]])
@pytest.mark.parametrize(("between", "facts"), [(Role.TOOL, []), (Role.USER, [CAUSE])])
def test_what_an_agent_says_between_two_steps_of_its_work_is_no_fact(client, memory, batches, between, facts):
    steps = ((CAUSE, Role.ASSISTANT), ("git status", between), ("The tree is clean.", Role.ASSISTANT))
    said = [ObservationDraft(*step, session="s", at=FIRST_DAY + n) for n, step in enumerate(steps)]
    for batch in batches:
        client.observe(memory.project, [said[place] for place in batch], wait=True)
    assert memory.texts() == facts


@pytest.mark.parametrize("batches", [[(0, 1, 2, 3)], [(0,), (1,), (2,), (3,)], [(3,), (2,), (0, 1)]])
@pytest.mark.parametrize(("afterthought", "facts"), [("wait, no. don't", 0), ("and update the docs too", 1)])
def test_a_yes_is_taken_back_by_a_no_before_the_agent_answers(client, memory, batches, afterthought, facts):
    said = turns("totals are off by a cent", PROPOSAL, "yes")
    said.append(ObservationDraft(afterthought, session="s", at=FIRST_DAY + 3))
    for batch in batches:
        client.observe(memory.project, [said[place] for place in batch], wait=True)
    assert len(memory.texts()) == facts
    memory.ask("mutation { reextract(project: $project, wait: true) { observations } }")
    assert len(memory.texts()) == facts


@pytest.mark.parametrize("batches", [[(0, 1, 2)], [(0,), (1,), (2,)], [(1,), (0,), (2,)]])
def test_an_agents_retelling_of_a_pasted_text_is_no_fact(client, memory, batches):
    pasted = "Summarise this post from another company:\n\nOur CI image has no tzdata. We never convert time zones."
    said = turns(pasted, CAUSE, "yes, that's it")
    for batch in batches:
        client.observe(memory.project, [said[place] for place in batch], wait=True)
    assert memory.texts() == []


def test_a_reply_is_read_with_what_it_answers(extractor):
    reply = "green now"
    assert extractor.answer(ASKED, CAUSE, reply).on_findings == Reply.ACCEPTS
    assert agreed(extractor, "I reran the job. I'd also move all our builds to Bazel.", reply) == []


def test_a_reply_agrees_to_the_one_point_of_a_report_that_it_names(extractor):
    point = "Invoices are never deleted: a wrong one is cancelled by a credit note."
    report = f"Done.\n\n- Renamed two helpers\n- {point}\n- Fixed a typo in the footer\n\nAll 31 tests pass."
    assert agreed(extractor, report, "yes, agreed about the invoices. push it") == [f"Agreed: {point}"]
    assert agreed(extractor, report, "yes, good catch on the footer. push it") == []
    assert agreed(extractor, report, "no, you are wrong about the invoices") == []


def test_a_proposal_within_an_item_is_told_with_the_item(extractor):
    point = "Webhook handlers check the signature before parsing. I'd require that of every handler we add."
    report = f"Done.\n\n1. Renamed two helpers.\n2. {point}\n3. Fixed a typo in the footer.\n\nAll 31 tests pass."
    assert agreed(extractor, report, "agreed on 2") == [f"Agreed: {point}"]


def test_a_proposal_that_does_not_name_its_subject_is_told_with_the_question(extractor):
    said = "I'd publish it as a signed Debian package in our own apt repository, built by the release job."
    (text,) = extractor.answer("how should Linux users install the agent?", said, "sure").agreed
    assert text.text == f"Agreed for “how should Linux users install the agent?”: {said}"


@pytest.mark.parametrize("batches", [[(0, 1)], [(0,), (1,)], [(1,), (0,)]])
def test_a_later_rule_replaces_the_earlier_in_other_words_and_any_order(client, memory, batches):
    said = [ObservationDraft(text, at=FIRST_DAY + n * 30 * DAY) for n, text in enumerate((RULE, AMENDED))]
    for batch in batches:
        client.observe(memory.project, [said[place] for place in batch], wait=True)
    (fact,) = memory.facts("id text replaces { text }")
    assert (fact["text"].lower(), fact["replaces"][0]["text"].lower()) == (f"{AMENDED}.", f"{RULE}.")
    memory.mutate("retractFact", id=fact["id"])
    assert [text.lower() for text in memory.texts()] == [f"{RULE}."]


def test_a_remembered_sentence_only_raises_a_conflict(client, memory):
    for text in (RULE, AMENDED):
        client.remember(memory.project, [FactDraft(text)])
    assert memory.texts() == [AMENDED, RULE]
    assert [each["cause"] for each in memory.ask(CONFLICTS)] == ["RIVALS"]


@pytest.mark.parametrize("query", [None, "how often do overdue invoices get a reminder email?"])
def test_an_agent_is_told_what_may_have_replaced_a_fact_until_both_are_kept(client, memory, query):
    def lines():
        text = client.execute(TOLD, project=memory.project, query=query)["context"]["text"]
        return [line for line in text.splitlines() if line.startswith(f"- {RULE}")]

    for text in (RULE, AMENDED):
        client.remember(memory.project, [FactDraft(text)])
    assert [f"may be outdated by the later “{AMENDED}”" in line for line in lines()] == [True]
    (conflict,) = memory.ask("{ conflicts(project: $project) { id } }")
    memory.ask(
        f'mutation {{ resolveConflict(project: $project, id: "{conflict["id"]}", keep: BOTH) {{ __typename }} }}'
    )
    client.wait_until_applied()
    assert ["outdated" in line for line in lines()] == [False]


def test_a_change_to_one_of_several_like_things_ends_none_of_the_others(memory, say):
    sizes = ("The dev warehouse is size XS.", "The reporting warehouse is size L.", "Bumped the ml warehouse to XL.")
    for day, text in enumerate(sizes):
        say(text, day)
    assert set(sizes[:2]) <= set(memory.texts())


@pytest.mark.parametrize("reply", ["ok but make it 240", "agreed, with 240"])
def test_a_yes_with_another_number_is_kept_with_that_number(extractor, reply):
    said = "I'd limit each API key to 100 requests a minute, enforced at the gateway."
    assert agreed(extractor, said, reply) == [f"Agreed: {said} The answer was “{reply}”."]


def test_a_finding_is_confirmed_unless_the_turn_ends_in_an_offer(extractor):
    def confirmed(text):
        return [fact.draft.text for fact in extractor.confirmed(ObservationDraft(text, Role.ASSISTANT, at=0))]

    assert confirmed(f"A stale cache, then? No, it is empty. {CAUSE} I added the package.") == [CAUSE]
    assert confirmed(f"{CAUSE} Shall I add the package?") == []


def test_a_switch_in_one_place_leaves_the_tool_in_another(memory, say):
    said = ("The partner portal is written in Angular.", "Ported the intranet from Angular to Vue.")
    for day, text in enumerate(said):
        say(text, day)
    assert set(memory.texts()) == set(said)


def test_things_that_differ_by_their_number_are_no_rivals(memory, say):
    for number in (1, 2):
        say(f"Region {number} always uses encrypted backups.", number)
    assert len(memory.texts()) == 2 and memory.ask(CONFLICTS) == []


def test_a_commit_that_contradicts_the_user_is_a_conflict(memory, say):
    say(RULE)
    say(
        "Limit reminders\n\nOverdue invoices get one reminder email per month, because of complaints.", 1, Role.DOCUMENT
    )
    assert len(memory.texts()) == 2
    assert [each["cause"] for each in memory.ask(CONFLICTS)] == ["TRUST"]


def test_a_denial_retracts(memory, say):
    say("We use Memcached")
    say("That's wrong, we never used Memcached", 1)
    assert memory.texts(valid_at="2026-05-06T12:00:00Z") == []
