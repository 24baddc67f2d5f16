import random

from hypothesis import given, settings
from hypothesis import strategies as st

from everwhen.graph.records.facts.plan import Plan, Slot, plan_slot
from everwhen.schema.branching import revived
from everwhen.schema.kinds import Trust
from everwhen.schema.timeline import Assertion, versions
from everwhen.schema.times import OPEN
from support.naive_timeline import FOREVER, Model, random_statement

DAYS = range(-1, 19)


def spans(*assertions):
    return [(version.support[0].object, version.start, version.end) for version in versions(assertions)]


def exclusive(name, start, end=OPEN, **more):
    return Assertion(f"{name}{start}", name, start, end, exclusive=True, **more)


def test_a_later_start_takes_over_an_exclusive_slot():
    assert spans(exclusive("b", 3), exclusive("a", 1)) == [("a", 1, 3), ("b", 3, OPEN)]


def test_a_bounded_exception_lets_the_older_value_resume():
    assert spans(exclusive("a", 1), exclusive("b", 3, 5)) == [("a", 1, 3), ("b", 3, 5), ("a", 5, OPEN)]


def test_ending_a_value_does_not_bring_back_the_one_before():
    assert spans(exclusive("a", 1), exclusive("b", 3, gaps=((5, OPEN),))) == [("a", 1, 3), ("b", 3, 5)]


def test_a_defaulted_start_gives_way_to_a_backdated_correction():
    guess = exclusive("a", 5, start_stated=False, said_at=5)
    assert spans(guess, exclusive("b", 3, said_at=6)) == [("b", 3, OPEN)]
    assert spans(guess, exclusive("b", 3, said_at=4)) == [("b", 3, 5), ("a", 5, OPEN)]


def test_saying_it_again_is_support_and_not_a_second_version():
    (version,) = versions([exclusive("a", 1), exclusive("a", 4)])
    assert [each.id for each in version.support] == ["a1", "a4"]


def test_an_agent_does_not_retire_the_user_and_nobody_retires_what_is_approved():
    assert spans(exclusive("a", 1), exclusive("b", 2, trust=Trust.AGENT)) == [("a", 1, OPEN), ("b", 2, OPEN)]
    assert spans(exclusive("a", 1, trust=Trust.AGENT), exclusive("b", 2)) == [("a", 1, 2), ("b", 2, OPEN)]
    approved = [exclusive(name, start, trust=Trust.APPROVED) for name, start in (("a", 1), ("b", 2))]
    assert spans(*approved) == [("a", 1, OPEN), ("b", 2, OPEN)]


def test_revived_finds_what_a_removed_assertion_had_suppressed():
    old, new = exclusive("a", 1), exclusive("b", 3, 7)
    assert revived([old, new], [old]) == {"a1": [(3, 7)]}


def as_row(said):
    return {
        "id": f"fact_{said.position}",
        "claim": str(said.fact),
        "slot": "slot",
        "object_key": said.object,
        "negated": said.negated,
        "exclusive": said.exclusive,
        "valid_from": said.start,
        "valid_to": OPEN if said.end == FOREVER else said.end,
        "start_stated": said.stated,
        "said_at": said.said,
        "position": said.position,
        "recorded_at": said.position,
        "trust": Trust.USER,
    }


def planned(rows, endings=(), current=(), now=10_000):
    plan = Plan()
    plan_slot(Slot(list(rows), list(endings), list(current)), now, plan)
    return plan


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.randoms(use_true_random=False), st.integers(1, 12))
def test_versions_agree_with_the_naive_model_in_any_order_of_arrival(rng, count):
    model, endings = Model(), []
    for position in range(count):
        model.say(random_statement(rng, position), 0)
        if rng.random() < 0.25:
            fact, at = rng.choice(model.assertions).fact, rng.randrange(15)
            model.end(fact, at, 0)
            endings.append({"claim": str(fact), "at": at, "trust": Trust.USER, "recorded_at": 0})
    rows = [as_row(said) for said in model.assertions]
    created = planned(rows, endings).create
    for day in DAYS:
        holding = [("a", "p", v["object_key"], v["negated"]) for v in created if v["valid_from"] <= day < v["valid_to"]]
        assert sorted(holding) == sorted(model.holding(day, 0))
    assert planned(random.Random(count).sample(rows, len(rows)), endings[::-1]).create == created


def test_a_slot_of_a_thousand_assertions_takes_one_more_by_writing_two_versions():
    template = as_row(random_statement(random.Random(0), 0))
    template |= {"negated": False, "exclusive": True, "start_stated": True, "valid_to": OPEN}
    rows = [
        template | {"id": f"fact_{n}", "object_key": f"v{n % 7}", "valid_from": n, "position": n} for n in range(1_001)
    ]
    current = [version | {"support": [version["lead"]]} for version in planned(rows[:-1]).create]
    plan = planned(rows, current=current, now=10_001)
    assert (len(current), len(plan.close), len(plan.create), len(plan.support)) == (1_000, 1, 2, 2)
