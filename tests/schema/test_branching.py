"""Random histories with branches, from stored rows to versions, against the naive model."""

import random

import pytest

from everwhen.graph.records.facts.plan import Slot, timeline_of
from everwhen.schema.branches import Line, line_of, waits_for_landing
from everwhen.schema.branching import revived, versions
from everwhen.schema.timeline import Assertion
from everwhen.schema.times import OPEN
from support.naive_timeline import End, Model, random_statement

BRANCHES = [None, None, "p", "q"]


def stamp(said):
    return {"said_at": said.said, "trust": 1} | ({"branch": said.branch, "unlanded": True} if said.branch else {})


def outcome(branch, state, at, found_at=0, **more):
    return {"branch": branch, "state": state, "through": at, "at": at, "found_at": found_at, **more}


def slot_of(model):
    assertions = [
        {"id": str(a.position), "claim": str(a.fact), "object_key": a.object, "negated": a.negated, **stamp(a)}
        | {"valid_from": a.start, "valid_to": min(a.end, OPEN), "exclusive": a.exclusive, "start_stated": a.stated}
        | {"position": a.position}
        for a in model.assertions
    ]
    endings = [{"claim": str(e.fact), "at": e.at, "inferred": not e.named, **stamp(e)} for e in model.ends]
    return Slot(
        assertions, endings, outcomes=[outcome(name, state, at, step) for at, step, name, state in model.outcomes]
    )


def shown(found, v, branch):
    return {
        ("a", "p", each.support[0].object.removeprefix("entity:"), each.support[0].negated): (
            (each.state, list(each.branches)) if each.branches else None
        )
        for each in found
        if each.start <= v < each.end and not any(name == branch and a <= v < b for name, a, b in each.retired_on)
    }


def random_model(rng):
    model = Model()
    for position in range(rng.randint(1, 7)):
        said = random_statement(rng, position)
        said.branch = rng.choice(BRANCHES)
        model.say(said, 0)
        if rng.random() < 0.25:
            model.ends.append(
                End(said.fact, rng.randrange(14), 0, rng.choice(BRANCHES), rng.randrange(12), rng.random() < 0.5)
            )
    for step in range(rng.randrange(4)):
        model.settle(
            rng.choice("pq"), rng.choice(["LANDED", "LANDED", "ABANDONED", "UNKNOWN"]), rng.randrange(14), -step
        )
    return model


def test_every_view_matches_the_model():
    for seed in range(600):
        model = random_model(random.Random(seed))
        found = versions(timeline_of(slot_of(model)))
        for v in range(seed % 2, 17, 2):
            for branch in (None, "p"):
                assert shown(found, v, branch) == model.shown(v, 0, branch, or_abandoned=True), (seed, v, branch)


def test_what_has_not_landed_changes_nothing_on_the_main_line():
    for seed in range(300):
        model = random_model(random.Random(seed))
        model.outcomes = [each for each in model.outcomes if each[3] != "LANDED"]
        alone = Model([a for a in model.assertions if not a.branch], [e for e in model.ends if not e.branch])
        on_main = [
            [
                (each.start, each.end, each.support[0].id)
                for each in versions(timeline_of(slot_of(one)))
                if not each.branches
            ]
            for one in (model, alone)
        ]
        assert on_main[0] == on_main[1], seed


def test_forgetting_what_never_landed_keeps_nothing_retired():
    old, new = Assertion("old", "x", 0), Assertion("new", "y", 3, exclusive=True, line=Line("spike"))
    assert revived([old, new], [old]) == {}


def test_a_line_follows_renames_corrections_and_reuse_of_its_name():
    def line(said_at, *outcomes, machine=None):
        return line_of({"branch": "a", "unlanded": True, "said_at": said_at, "machine": machine}, outcomes)

    given_up = outcome("a", "ABANDONED", 5)
    assert line(6, given_up) == line(1, given_up, machine="other") == Line("a")
    assert line(1, given_up, outcome("a", "LANDED", 5, found_at=1)) == Line("a", 5, "LANDED")
    assert line(1, given_up, outcome("a", "LANDED", 9)) == Line("a", 5, "ABANDONED")
    renamed = outcome("a", "OPEN", 5, into="b")
    assert line(1, renamed, outcome("b", "ABANDONED", 3), outcome("b", "LANDED", 9)) == Line("b", 9, "LANDED")


@pytest.mark.parametrize(
    ("said", "waits"),
    [
        ({"kind": "DECISION"}, True),
        ({"kind": "RULE", "about": ["pnpm"]}, True),
        ({"kind": "RULE"}, False),
        ({"kind": "PREFERENCE", "about": ["pnpm"]}, False),
        ({"kind": "FACT", "trust": 2}, False),
        ({"kind": "FACT", "project": "@user:1"}, False),
    ],
)
def test_only_what_is_about_the_code_waits(said, waits):
    assert waits_for_landing({"trust": 1, "project": "shop"} | said) is waits
