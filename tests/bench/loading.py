"""Large stores for the speed suites: LongMemEval's turns in file order, as the peers are given them."""

import time
from collections.abc import Iterable, Iterator
from itertools import count, islice
from typing import NamedTuple

import psutil

from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role

from .harness import batched
from .retrieval_sets import longmemeval_records

PROJECT = "speed"
SMALL_PROJECT = "small"
_BY_WORDS = """query($project: String!, $query: String!, $session: String) {
  recall(project: $project, query: $query, lanes: [TEXT], filter: {session: $session}) { hits { id } } }"""


def turns(bench, size: int, chars: int = 1_000) -> Iterator[ObservationDraft]:
    """The set has 79,597 turns. Past those it starts over, with the ends of the texts in place of their starts."""
    return islice(_endless_turns(bench, chars), size)


def _endless_turns(bench, chars: int) -> Iterator[ObservationDraft]:
    keys, sessions = count(), count()
    for part in (slice(chars), slice(-chars, None)):
        for record in longmemeval_records(bench.data("longmemeval_s")):
            for said, session in zip(record["haystack_sessions"], sessions, strict=False):
                for turn in said:
                    if text := turn["content"].strip():
                        yield ObservationDraft(text[part], Role(turn["role"].upper()), str(next(keys)), str(session))


def questions_of(bench) -> list[str]:
    records = longmemeval_records(bench.data("longmemeval_s"))
    return [record["question"] for record in islice(records, 30 if bench.quick else 110)]


class Ingest(NamedTuple):
    """The seconds until a search by words found the last turn, and until nothing was pending."""

    by_words: float
    whole: float


def fill(bench, home, drafts: Iterable[ObservationDraft]) -> Ingest | None:
    """None if an earlier run had stored some of them."""
    begun, done, client = home.folder / "begun", home.folder / "filled", home.client
    if done.exists():
        return None
    resumed = begun.exists()
    begun.touch()
    client.observe(SMALL_PROJECT, list(turns(bench, 50)), bulk=True)
    client.wait_until_applied()
    began = time.perf_counter()
    ingest_text(client, PROJECT, drafts)
    by_words = time.perf_counter() - began
    client.wait_until_applied()
    done.touch()
    return None if resumed else Ingest(by_words, time.perf_counter() - began)


def ingest_text(client, project: str, drafts: Iterable[ObservationDraft]) -> None:
    """Returns when a search by words finds the last session."""
    for batch in batched(drafts):
        client.observe(project, batch, bulk=True)
    last = batch[-1]
    while not client.execute(_BY_WORDS, project=project, query=last.text, session=last.session)["recall"]["hits"]:
        time.sleep(0.5)


def report_resident(bench, home, when: str, most_mb: int) -> None:
    daemon, neo4j = (psutil.Process(pid).memory_info().rss / 1e6 for pid in (home.pid, home.neo4j_pid))
    bench.report(f"resident {when}", daemon + neo4j, "MB", f"daemon {daemon:.0f}, Neo4j {neo4j:.0f}", at_most=most_mb)
