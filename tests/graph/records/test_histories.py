"""Random histories on real Neo4j through GraphQL, against the naive model."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import date, timedelta
from itertools import pairwise

import pytest

from everwhen.schema.errors import Conflict
from support.memory import Enum, Memory, triple
from support.naive_timeline import FOREVER, Model, random_statement, shortest_paths

FACT = "id subject { name } predicate object { name } negated validFrom validTo recordedFrom recordedTo"
FACT += " unlanded { state branches }"
SNAPSHOT = f"""query($asOf: AsOf) {{
  facts(project: $project, asOf: $asOf) {{ nodes {{ {FACT} statements {{ id }} replaces {{ id }} }} }}
  paths(project: $project, from: "a", to: "d", maxHops: 3, via: [TRIPLE], asOf: $asOf, first: 1000) {{
    facts {{ {FACT} }} }}
  recall(project: $project, query: "a1 p1 p2", limit: 100, lanes: [TEXT], asOf: $asOf) {{
    hits {{ fact {{ {FACT} }} }} }}
}}"""


def day(number):
    return f"{date(2025, 1, 1) + timedelta(number)}T00:00:00Z"


def statement(rng, position):
    return random_statement(rng, position, subjects="abc", predicates=["p1", "p1", "p2"], objects="bcd")


def as_input(said):
    return {
        **{name: getattr(said, name) for name in ("subject", "predicate", "object", "negated", "exclusive")},
        **({"branch": said.branch, "unlanded": True} if said.branch else {}),
        "saidAt": day(said.said),
        "validFrom": day(said.start) if said.stated else None,
        "validTo": None if said.end == FOREVER else day(said.end),
    }


def identity(fact):
    return fact["subject"]["name"], fact["predicate"], fact["object"]["name"], fact["negated"]


def labelled(facts):
    return {identity(each): each["unlanded"] and tuple(each["unlanded"].values()) for each in facts}


def snapshot(memory, valid_day, known_at, branch):
    found = memory.ask(SNAPSHOT, asOf={"validAt": day(valid_day), "knownAt": known_at, "branch": branch})
    recallable = sorted((hit["fact"] for hit in found["recall"]["hits"]), key=lambda fact: fact["id"])
    return found["facts"]["nodes"], found["paths"], recallable


def write_something(rng, memory, model, ids, step, branches):
    if any(branches) and rng.random() < 0.15:
        branch, state, at = (
            rng.choice("xy"),
            rng.choice(["LANDED", "LANDED", "ABANDONED", "UNKNOWN"]),
            rng.randrange(4, 15),
        )
        model.settle(branch, state, at, step)
        return memory.mutate("settleBranch", branch=branch, state=Enum(state), at=day(at))
    choice, target = rng.random(), rng.choice(list(ids)) if ids else None
    if target and choice < 0.15:
        at = min(said.start for said in model.assertions if said.fact == target) + rng.randrange(8)
        with suppress(Conflict):  # It does not hold then.
            receipt = memory.mutate("endFact", id=ids[target], at=day(at))
            model.end(target, at, step)
            return receipt
    if target and choice < 0.25:
        model.retract(target, step)
        return memory.mutate("retractFact", id=ids[target])
    said, superseded = statement(rng, step), target if choice < 0.4 else None
    said.branch = rng.choice(branches) if any(branches) else None
    model.say(said, step, superseded)
    receipt = memory.remember(as_input(said) | {"supersedes": ids.get(superseded)})
    ids[said.fact] = receipt["ids"][0]
    return receipt


@pytest.mark.parametrize(("seed", "branches"), [(0, [None]), (1, [None, "x", "y"]), (2, [None, "x"])])
def test_every_answer_matches_the_model_and_no_later_write_changes_it(memory, seed, branches):
    rng, model, ids, answers = random.Random(seed), Model(), {}, {}
    for step in range(30):
        known_at = write_something(rng, memory, model, ids, step, branches)["recordedAt"]
        for valid_day in rng.sample(range(17), 2):
            branch = branches[valid_day % len(branches)]
            facts, paths, recallable = answers[valid_day, known_at, branch] = snapshot(
                memory, valid_day, known_at, branch
            )
            expected = model.shown(valid_day, step, branch)
            assert labelled(facts) == expected and len(facts) == len(expected)
            assert labelled(recallable) == model.shown(valid_day, step, branch, or_abandoned=True)
            assert {tuple(map(identity, path["facts"])) for path in paths} == shortest_paths(expected, "a", "d", 3)
    assert any(paths for _, paths, _ in answers.values())
    for asked, answer in answers.items():
        assert snapshot(memory, *asked) == answer


def test_shuffling_the_arrival_of_assertions_and_ends_changes_no_final_answer(client, project):
    rng = random.Random(7)
    statements = [random_statement(rng, position, subjects="a", objects="bcd") for position in range(14)]
    for position, said in enumerate(statements):  # Distinct times, since the outbox's order breaks ties.
        said.said = position
        said.start, said.end = (said.start, said.end) if said.stated else (position, FOREVER)
    ends = {position: statements[position].start + 2 for position in (1, 5, 9)}
    outcomes = []
    for run in range(3):
        memory = Memory(client, f"{project}-{run}")
        for said in random.Random(run).sample(statements, len(statements)):
            receipt = memory.remember(as_input(said))
            if said.position in ends:
                memory.mutate("endFact", id=receipt["ids"][0], at=day(ends[said.position]), wait=False)
        client.wait_until_applied()
        versions = memory.read("history", "nodes { text validFrom validTo recordedTo }", subject="a", first=1000)[
            "nodes"
        ]
        outcomes.append(sorted(str(version) for version in versions if version["recordedTo"] is None))
    assert len(outcomes[0]) > 3
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_concurrent_writers_to_an_exclusive_slot_leave_no_overlap(memory):
    def write(number):
        return memory.remember(triple(f"app database db{number}", exclusive=True, validFrom=day(number % 12)))

    with ThreadPoolExecutor(8) as pool:
        receipts = list(pool.map(write, range(24)))
    assert len({receipt["recordedAt"] for receipt in receipts}) == 24
    history = memory.read("history", "nodes { validFrom validTo recordedTo }", subject="app", first=1000)["nodes"]
    current = sorted((version["validFrom"], version["validTo"]) for version in history if not version["recordedTo"])
    assert len(current) == 12
    assert all(one[1] == other[0] for one, other in pairwise(current))
