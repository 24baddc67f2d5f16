"""A machine as users have it: the first requests after a start, the first useful answer, and cores that are shared."""

import contextlib
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import count, cycle, islice
from statistics import median

from everwhen.api.client import Client
from everwhen.schema.drafts import FactDraft
from everwhen.schema.errors import EverwhenError
from support.waiting import wait_for

from ..agents import Agent, working_copy
from ..harness import milliseconds
from ..loading import PROJECT, fill, questions_of, turns
from .speed import size_of
from .startup import neo4j_alone

_TRIPLES = (("checkout", "depends on", "payments"), ("payments", "uses", "Redis"))
_DECIDED = "Payments retries are queued in Redis, and never kept in memory."
_ASKED = "Payments retries get lost on a restart. Are they queued or kept in memory?"
_CONTEXT = "query($p: String!, $q: String) { context(project: $p, query: $q) { text } }"
_PATHS = 'query($p: String!) { paths(project: $p, from: "checkout", to: "Redis") { entities { name } } }'
_ENTITY = 'query($p: String!) { entity(project: $p, name: "Redis") { facts { nodes { text } } } }'
_BUSY_PER_CORE, _BUSY_REQUESTS = 4, 200
# A person types their first prompt, and the agent reads it.
_PAUSE_SECONDS = 20


def run(bench) -> None:
    rounds = 1 if bench.quick else 3
    with bench.private_home("speed", keep=True) as home:
        home.cli("fetch", "--allow-missing-models")
        fill(bench, home.up(), turns(bench, size_of(bench)))
        triples = [FactDraft(subject=s, predicate=p, object=o, key=f"{s} {o}") for s, p, o in _TRIPLES]
        home.client.remember(PROJECT, [*triples, FactDraft(_DECIDED, key="decided")])
        requests = _requests(home.client, questions_of(bench))
        _time_each(requests)
        for pause in (0, _PAUSE_SECONDS):
            _report_first_requests(bench, home, requests, pause, rounds)
        _report_first_answer(bench, home, rounds)
        _report_busy(bench, home, requests)


def _requests(client: Client, questions: list[str]) -> dict[str, Callable[[], object]]:
    asked, numbers = cycle(questions), count(time.time_ns())
    return {
        "recall": lambda: client.recall(PROJECT, next(asked)),
        "context": lambda: client.execute(_CONTEXT, p=PROJECT, q=next(asked)),
        "facts": lambda: client.facts(PROJECT, subject="payments"),
        "paths": lambda: client.execute(_PATHS, p=PROJECT),
        "entity": lambda: client.execute(_ENTITY, p=PROJECT),
        "remember": lambda: client.remember(PROJECT, [FactDraft(f"Release {next(numbers)} needs a changelog.")]),
    }


def _time_each(requests) -> dict[str, float]:
    return {name: milliseconds(request) for name, request in requests.items()}


def _report_first_requests(bench, home, requests, pause: int, rounds: int) -> None:
    ups, firsts = [], []
    for _ in range(rounds):
        home.down()
        home.client.close()
        ups.append(milliseconds(home.up) / 1_000)
        time.sleep(pause)
        firsts.append(_time_each(requests))
    warm = median([sum(_time_each(requests).values()) for _ in range(30)][-10:])
    cold = median(sum(each.values()) for each in firsts)
    parts = ", ".join(f"{name} {median(each[name] for each in firsts):.0f}" for name in requests)
    sample = f"{cold:.0f} ms ({parts}) and {warm:.0f} ms; `up` took {median(ups):.1f} s"
    bench.report(f"six first requests, {pause} s after `up` / warm", cold / warm, "x", sample, at_most=10)


def _report_first_answer(bench, home, rounds: int) -> None:
    """While Neo4j starts, hooks and a client that does not wait are answered from the fallback."""
    work, sessions, impatient = working_copy(bench, PROJECT), count(), Client(home.home, wait_for_start=False)
    measures = {
        "a prompt's hook": lambda: _DECIDED in Agent(home, work, str(next(sessions))).prompt(_ASKED),
        "a recall that does not wait": lambda: any(
            _DECIDED in hit.text for hit in impatient.recall(PROJECT, _ASKED).hits
        ),
    }
    home.down()
    alone = neo4j_alone(home, start_cache=False)
    for name, is_answered in measures.items():
        seconds = []
        for _ in range(rounds):
            home.down()
            impatient.close()
            seconds.append(milliseconds(lambda is_answered=is_answered: wait_for(is_answered)) / 1_000)
            home.up()
        sample = f"{median(seconds):.1f} s and {alone:.1f} s"
        bench.report(f"from stopped to {name} / Neo4j's own start", median(seconds) / alone, "x", sample, at_most=1 / 3)


def _report_busy(bench, home, requests) -> None:
    home.down()
    home.client.close()
    failures: Counter[str] = Counter()
    times = []
    with _busy_cores():
        for request in islice(cycle(requests.values()), _BUSY_REQUESTS):
            try:
                times.append(milliseconds(request) / 1_000)
            except EverwhenError as error:
                failures[str(error)] += 1
    sample = f"of {_BUSY_REQUESTS}; the slowest, with the start, took {max(times):.0f} s {dict(failures) or ''}"
    bench.report("requests that fail on busy cores, from stopped", failures.total(), "", sample, at_most=0)


@contextlib.contextmanager
def _busy_cores() -> Iterator[None]:
    spinning = [sys.executable, "-c", "while True: pass"]
    # Linux may share the processor out by session, and the daemon has one of its own.
    busy = [subprocess.Popen(spinning, start_new_session=True) for _ in range(_BUSY_PER_CORE * (os.cpu_count() or 1))]
    try:
        yield
    finally:
        for process in busy:
            process.kill()
            process.wait()
