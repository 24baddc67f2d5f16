"""Writers on two machines, while things break. SOAK_ROUNDS and SOAK_SEED choose the rounds; `make soak` runs 200.

Every acknowledged write must be there exactly once, and the facts must be those of a run in which nothing broke.
"""

import contextlib
import os
import random
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from everwhen.api.client import Client
from everwhen.graph.server.installation import private_address
from everwhen.graph.server.ports import kept_port
from everwhen.schema.errors import GraphUnavailable, LimitExceeded
from everwhen.schema.times import DAY, format_instant
from faults.breakage import FAULTS, Team
from faults.workload import DAYS, START, Writer
from support.homes import ScratchHome
from support.proxy import Proxy
from support.sites import Site, settle, status
from support.waiting import wait_for

pytestmark = pytest.mark.neo4j

SEED = os.environ.get("SOAK_SEED", "1")
ROUNDS = int(os.environ.get("SOAK_ROUNDS", "0"))
# The short form has every fault once, in pairs. `make test` runs the even rounds, which share one calm run.
_SHORT_FORM = [[0, 4], [1, 3], [5, 6], [2, 7]]
_WRITERS = ("owner-a", "owner-b", "guest-a", "guest-b")
_LONGEST_FAULT_SECONDS = 4
# Each round has faults and moments of its own. Rounds share their writes, since those need a calm run to compare with.
_WORKLOADS = 20 if ROUNDS else 2


def faults_of(number: int) -> list:
    if not ROUNDS:
        return [FAULTS[index] for index in _SHORT_FORM[number] if index < len(FAULTS)]
    chooser = random.Random(f"{SEED} {number} faults")
    return sorted(chooser.sample(FAULTS, chooser.choice((1, 1, 2))), key=FAULTS.index)


@pytest.fixture(scope="module")
def team(tmp_path_factory) -> Iterator[Team]:
    settings = {"outages": {"notice_seconds": 2}}
    owner = ScratchHome(tmp_path_factory.mktemp("owner"), settings=settings)
    with contextlib.ExitStack() as stack:
        stack.callback(owner.down)
        owner.up()
        proxy = stack.enter_context(Proxy(private_address(owner.home, kept_port(owner.home, "bolt"))))
        yield Team(owner, stack.enter_context(Site(tmp_path_factory.mktemp("guest"), proxy, settings)))


def writers_of(team: Team, project: str, number: int, pause_seconds: float) -> list[Writer]:
    def client(name: str) -> Client:
        home = team.owner if name.startswith("owner") else team.guest
        return Client(home.home, url=home.url, wait_for_start=False)

    seed = f"{SEED} {number % _WORKLOADS}"
    return [Writer(client(name), project, name, f"{seed} {name}", pause_seconds) for name in _WRITERS]


def run(team: Team, writers: list[Writer], faults: list, chooser: random.Random) -> None:
    with ThreadPoolExecutor(len(writers)) as threads:
        running = [threads.submit(writer.run) for writer in writers]
        moment = chooser.randrange(2, 30)
        wait_for(lambda: sum(each.acknowledged for each in writers) >= moment or any(each.done() for each in running))
        time.sleep(chooser.random() / 10)
        with contextlib.ExitStack() as stack:
            # Whatever looks a process up begins before whatever kills it.
            for fault in reversed(faults):
                stack.enter_context(fault(team))
            time.sleep(chooser.uniform(1, _LONGEST_FAULT_SECONDS) if faults else 0)
        for each in running:
            each.result()
    for home in (team.guest, team.owner):
        settle(home.client, seconds=900)
        assert status(home.client)["parked"] == 0, home.json("sync", "parked")


def ask(team: Team, question):
    """A check is not what is being tested, so it waits out a server that is slow after its restart."""

    def attempt():
        with contextlib.suppress(GraphUnavailable, LimitExceeded):
            return [question(team.owner.client)]

    return wait_for(attempt)[0]


def rows(team: Team, query: str, project: str) -> list:
    operation = "query($q: String!, $p: JSON) { cypher(query: $q, parameters: $p) { rows } }"
    return ask(team, lambda client: client.execute(operation, q=query, p={"name": project}))["cypher"]["rows"]


def facts_through_time(team: Team, project: str) -> list:
    return [
        sorted(
            (fact["text"], fact["validFrom"], fact["validTo"] or "")
            for fact in ask(team, lambda client, at=at: client.facts(project, valid_at=format_instant(at)))
        )
        for at in range(START, START + (DAYS + 20) * DAY, 20 * DAY)
    ]


@pytest.fixture(scope="module")
def calm_facts(team: Team):
    @cache
    def of_workload(number: int) -> list:
        run(team, writers_of(team, f"calm-{number}", number, pause_seconds=0), [], random.Random(number))
        return facts_through_time(team, f"calm-{number}")

    return lambda number: of_workload(number % _WORKLOADS)


def check_exactly_once(team: Team, project: str, writers: list[Writer]) -> None:
    stored = rows(
        team,
        "MATCH (o:Observation) WHERE o.project = $name AND o.at IS NOT NULL RETURN o.text, "
        "COUNT { (p:Passage)-[:PART_OF]->(o) WHERE p.lacks_vector IS NULL }, COUNT { (o)-[:NEXT]->() }",
        project,
    )
    assert all(passages == 1 and following <= 1 for _, passages, following in stored)
    counts = Counter(text for text, _, _ in stored)
    assert all(counts.pop(text, 0) <= 1 for writer in writers for text in writer.in_doubt)
    assert counts == Counter({text: count for writer in writers for text, count in writer.expected.items()})
    stated = rows(team, "MATCH (a:Assertion) WHERE a.project = $name AND a.key IS NOT NULL RETURN a.id", project)
    assert sorted(each for (each,) in stated) == sorted(each for writer in writers for each in writer.assertions)


@pytest.mark.parametrize(
    "number",
    range(ROUNDS) or [pytest.param(n, marks=[pytest.mark.slow] if n % 2 else []) for n in range(len(_SHORT_FORM))],
    ids=lambda number: "-".join([str(number), *(fault.__name__ for fault in faults_of(number))]),
)
def test_nothing_acknowledged_is_lost_or_doubled(team: Team, calm_facts, number: int):
    expected = calm_facts(number)
    assert any(expected)
    chooser = random.Random(f"{SEED} {number}")
    troubled = writers_of(team, f"troubled-{number}", number, pause_seconds=0.15)
    run(team, troubled, faults_of(number), chooser)
    check_exactly_once(team, f"troubled-{number}", troubled)
    assert facts_through_time(team, f"troubled-{number}") == expected
    print(
        f"degraded answers: {sum(each.degraded_answers for each in troubled)}, "
        f"writes refused for lack of room: {sum(each.refusals for each in troubled)}, "
        f"commit replies lost so far: {team.guest.proxy.lost_replies}"
    )
