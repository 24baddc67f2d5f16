"""Large stores for the speed suites: LongMemEval's turns in file order, as the peers are given them."""

from collections.abc import Iterable, Iterator
from itertools import count, islice

import psutil

from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role

from .harness import batched, milliseconds
from .retrieval_sets import longmemeval_records

PROJECT = "speed"
SMALL_PROJECT = "small"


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


def fill(bench, home, drafts: Iterable[ObservationDraft]) -> float | None:
    """The seconds until all were searchable, or None if an earlier run had stored some of them."""
    begun, done = home.folder / "begun", home.folder / "filled"
    if done.exists():
        return None
    resumed = begun.exists()
    begun.touch()
    _ingest(home.client, turns(bench, 50), SMALL_PROJECT)
    seconds = milliseconds(lambda: _ingest(home.client, drafts, PROJECT)) / 1_000
    done.touch()
    return None if resumed else seconds


def _ingest(client, drafts: Iterable[ObservationDraft], project: str) -> None:
    for batch in batched(drafts):
        client.observe(project, batch, bulk=True)
    client.wait_until_applied()


def report_resident(bench, home, when: str, most_mb: int) -> None:
    daemon, neo4j = (psutil.Process(pid).memory_info().rss / 1e6 for pid in (home.pid, home.neo4j_pid))
    bench.report(f"resident {when}", daemon + neo4j, "MB", f"daemon {daemon:.0f}, Neo4j {neo4j:.0f}", at_most=most_mb)
