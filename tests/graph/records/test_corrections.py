"""A correction leaves just what it says, or is refused."""

import random
from datetime import date, timedelta

import pytest

from everwhen.schema.errors import BadInput, Conflict
from support.memory import Enum, refused, triple

SHOWN = "id text validFrom validTo"
DAYS = 12


def day(number):
    return None if number is None else f"{date(2025, 1, 1) + timedelta(number)}T00:00:00Z"


def number(time):
    return time and (date.fromisoformat(time[:10]) - date(2025, 1, 1)).days


def correct(memory, fact_id, **change):
    return memory.mutate("correctFact", id=fact_id, **change)["ids"][0]


def by_day(memory, known_at=None):
    """The texts that hold on each day."""
    changed = memory.read("changes", f"nodes {{ after {{ {SHOWN} }} }}", known_at=known_at, since=day(0))["nodes"]
    held = [
        (number(x["validFrom"]), number(x["validTo"]) or DAYS, x["text"]) for each in changed for x in each["after"]
    ]
    return [[text for since, until, text in held if since <= each < until] for each in range(DAYS)]


@pytest.mark.parametrize(
    ("seed", "first", "sentences"),
    [
        (0, triple("app database mysql", exclusive=True), [f"app database {x}" for x in ("mysql", "MySQL", "a", "b")]),
        (1, {"text": "Keep it small."}, ["Keep it small.", "Keep it SMALL.", "Keep it plain.", "Keep it short."]),
        (2, triple("app uses npm", text="Don't use npm.", negated=True), ["Don't use npm.", "Use npm.", "Use pnpm."]),
    ],
)
def test_corrections_ends_and_undos_leave_what_was_last_shown_and_change_no_past_answer(memory, seed, first, sentences):
    rng, receipt = random.Random(seed), memory.remember(first | {"validFrom": day(4)})
    fact_id, past, answers, dialogs = receipt["ids"][0], {}, {}, []
    before = by_day(memory)

    def answer(valid_day, known_at):
        return memory.facts(SHOWN, valid_at=day(valid_day), known_at=known_at)

    for _ in range(14):
        shown = memory.read("why", SHOWN, id=fact_id)
        now = shown["text"], number(shown["validFrom"]), number(shown["validTo"])
        choice, start = rng.random(), rng.choice([now[1], rng.randrange(DAYS - 2)])
        if choice > 0.85:
            retracted_at = memory.mutate("retractFact", id=fact_id)["recordedAt"]
            past[retracted_at] = gone = by_day(memory)
            assert now[0] not in gone[now[1]], now
            memory.mutate("curate", ids=[fact_id], action=Enum("REINSTATE"))
            assert by_day(memory) == before, now
            continue
        if choice < 0.2:
            text, since, until = *now[:2], rng.randrange(now[1], DAYS)
            name, change = "endFact", {"at": day(until)}
            is_idle = until == since or until > (now[2] or DAYS)
        else:
            anew = rng.choice(sentences), start, rng.choice([None, None, rng.randrange(start + 1, DAYS)])
            text, since, until = dialogs.pop() if dialogs and choice < 0.5 else anew
            name, change = "correctFact", {"text": text, "validFrom": day(since), "validTo": day(until)}
            is_idle = (text, since, until) == now
        if is_idle:
            with pytest.raises((BadInput, Conflict)):
                memory.mutate(name, id=fact_id, **change)
            continue
        receipt = memory.mutate(name, id=fact_id, **change)
        fact_id, after, untouched = receipt["ids"][0], by_day(memory), min(since, now[1])
        assert after[since:] == [[text] * (each < (until or DAYS)) for each in range(since, DAYS)], (now, change)
        # An earlier stretch of the same fact that it joins takes its letter case.
        assert str(after[:untouched]).lower() == str(before[:untouched]).lower(), (now, change)
        if text.lower() != now[0].lower():
            assert str(after[:since]).lower() == str(before[:since]).lower(), (now, change)
        else:
            assert text.lower() not in [each.lower() for held in after[now[1] : since] for each in held], (now, change)
        before = past[receipt["recordedAt"]] = after
        answers[since, receipt["recordedAt"]] = answer(since, receipt["recordedAt"])
        assert [fact["text"] for fact in answers[since, receipt["recordedAt"]]] == [text], (now, change)
        dialogs.append(now)
    assert len(past) > 7
    assert {known_at: by_day(memory, known_at) for known_at in past} == past
    assert {clocks: answer(*clocks) for clocks in answers} == answers


def test_the_sentence_is_what_is_edited_and_the_rest_is_kept(memory):
    turn = memory.observe({"text": "See the notes.", "extract": False})["ids"][0]
    kept = {"reason": "It is slow", "tags": ["tools"], "kind": "RULE"}
    negated = triple("project uses npm", text="Don't use npm", negated=True, evidence=turn, about=["installs"])
    old = memory.remember(negated | kept)["ids"][0]
    memory.mutate("pin", id=old)
    correct(memory, old, text="Don't use NPM")
    assert memory.facts("id text evidence { outdated }") == [
        {"id": old, "text": "Don't use NPM", "evidence": [{"outdated": False}]}
    ]
    new = correct(memory, old, text="Use pnpm, please")
    fields = "text negated reason tags kind standing { pinned } evidence { id } replaces { id } about { name }"
    (fact,) = memory.facts(fields)
    assert {"name": "installs"} in fact.pop("about")
    links = {"standing": {"pinned": True}, "evidence": [{"id": turn}], "replaces": [{"id": old}]}
    assert fact == {"text": "Use pnpm, please", "negated": False} | kept | links
    refused(lambda: correct(memory, old, text="Use yarn"), "CONFLICT", "no longer believed")
    refused(lambda: correct(memory, new, text="Use pnpm, please"), "BAD_INPUT", "nothing to correct")


def test_moving_a_start_moves_the_end_of_what_it_replaced_and_a_later_fact_is_not_overrun(memory):
    first = memory.remember({"text": "Keep it small.", "validFrom": day(0)})["ids"][0]
    second = memory.remember({"text": "Keep it plain.", "validFrom": day(3), "supersedes": first})["ids"][0]
    correct(memory, second, validFrom=day(6))
    assert by_day(memory) == [["Keep it small."]] * 6 + [["Keep it plain."]] * 6
    refused(lambda: correct(memory, first, validTo=day(9)), "CONFLICT", "Keep it plain.")
    refused(lambda: memory.mutate("endFact", id=first, at=day(9)), "CONFLICT", "already ended")


def test_superseding_back_restores_the_first_fact(memory):
    def database(name, since, **more):
        return memory.state(f"app database {name}", exclusive=True, validFrom=day(since), **more)["ids"][0]

    database("MySQL", 2, supersedes=database("Postgres", 6, supersedes=database("MySQL", 2)))
    assert by_day(memory) == [[]] * 2 + [["app database MySQL"]] * 10


def test_the_command_corrects_a_value_and_keeps_its_triple(memory, cli):
    fact = memory.remember({"text": "It listens on 8080.", "subject": "api", "predicate": "port", "value": "8080"})
    cli("correct", fact["ids"][0], "It listens on 9090.", "-p", memory.project)
    assert memory.facts("text value", subject="api") == [{"text": "It listens on 9090.", "value": "9090"}]
