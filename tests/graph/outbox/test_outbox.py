"""The outbox's lanes and bounds, on a real SQLite file."""

import os
from collections.abc import Iterator
from pathlib import Path

import pytest

from everwhen.graph.home import Home
from everwhen.graph.outbox.append import append_events, now
from everwhen.graph.outbox.connection import DELIVERED, FORGOTTEN, PRUNED_THROUGH, QUEUED
from everwhen.graph.outbox.counts import count_waiting
from everwhen.graph.outbox.lanes import next_live, next_slow
from everwhen.graph.outbox.pruning import drop_delivered_batches, prune, set_size_limit
from everwhen.graph.outbox.spool import spool, spooled
from everwhen.graph.outbox.store import Outbox
from everwhen.schema.errors import OutboxFull
from everwhen.schema.events import Event
from everwhen.schema.settings import Outages
from everwhen.schema.times import DAY
from support.waiting import wait_for


@pytest.fixture
def home(tmp_path) -> Home:
    home = Home(tmp_path)
    home.ensure()
    return home


@pytest.fixture
def outbox(home) -> Iterator[Outbox]:
    outbox = Outbox(home.outbox_path)
    yield outbox
    outbox.close()


def event(name: str, kind: str = "observe", project: str = "p", bulk: bool = False, **body) -> Event:
    return Event(name, kind, project, {"text": "words"} | body, now(), bulk=bulk)


def many(prefix: str, count: int, **options) -> list[Event]:
    return [event(f"{prefix}{number}", **options) for number in range(count)]


def take(outbox: Outbox) -> list[str]:
    ids = [each.id for each in next_live(outbox) or next_slow(outbox)]
    if ids:
        outbox.mark_delivered(dict.fromkeys(ids, now()))
    return ids


def drain(outbox: Outbox) -> list[str]:
    return [each for batch in iter(lambda: take(outbox), []) for each in batch]


def test_live_writes_pass_a_backlog_which_passes_an_import(outbox):
    outbox.append(many("import", 500, bulk=True) + many("backlog", 1_000))
    first = take(outbox)
    outbox.append([event("live"), event("fact", "remember")])
    order = first + drain(outbox)
    assert order[len(first) : len(first) + 2] == ["live", "fact"]
    assert [each for each in order if each not in ("live", "fact")] == [
        each.id for each in many("backlog", 1_000) + many("import", 500)
    ]


@pytest.mark.parametrize(
    ("queued", "later"),
    [
        (event("first", "retract_fact"), event("second", "remember")),
        (event("first", "forget_project"), event("second")),
        (event("first", "remember", supersedes="x"), event("second", "remember")),
        (event("first", "remember"), event("second", "retract_fact")),
        (event("first", "task"), event("second", "task")),
    ],
)
def test_a_write_whose_order_matters_keeps_its_place(outbox, queued, later):
    outbox.append([*many("backlog", 1_000), queued])
    take(outbox)
    outbox.append([later, event("elsewhere", "retract_fact", project="other")])
    order = drain(outbox)
    assert (order[0], order[-2:]) == ("elsewhere", ["first", "second"])


def test_a_backlog_of_interleaved_projects_goes_in_large_batches(outbox):
    outbox.append([event(f"{name}{number}", project=name) for number in range(300) for name in "abc"])
    assert [take(outbox) for _ in "abc"] == [[f"{name}{number}" for number in range(300)] for name in "abc"]


def test_pruning_goes_by_age_and_keeps_what_is_queued_or_forgotten(outbox):
    outbox.append([event(name) for name in ("old", "forgotten", "recent", "queued")])
    outbox.mark_delivered({"old": now() - 8 * DAY, "forgotten": now() - 8 * DAY, "recent": now() - 6 * DAY})
    outbox.erase(["forgotten"])
    assert prune(outbox, Outages()) == 1
    outbox.append([event("forgotten")])
    states = {name: each.state for name, each in outbox.outcomes(["old", "forgotten", "recent", "queued"]).items()}
    assert states == {"forgotten": FORGOTTEN, "recent": DELIVERED, "queued": QUEUED}


def test_disk_use_levels_off_under_a_stream_of_large_events(home, outbox):
    settings, sizes = Outages(outbox_mb=16), []
    set_size_limit(outbox, settings)
    for turn in range(10):
        outbox.append(many(f"turn{turn}-", 10, text="x" * 500_000))
        drain(outbox)
        prune(outbox, settings)
        outbox.scrub()
        sizes.append(os.path.getsize(home.outbox_path))
    assert max(sizes) <= 2_100_000


def test_a_full_outbox_refuses_whole_writes_keeps_the_old_and_lets_forgetting_in(home, outbox):
    set_size_limit(outbox, Outages(outbox_mb=1))
    outbox.append(many("old", 8, text="x" * 100_000))
    for append in (outbox.append, lambda events: append_events(home, events)):
        with pytest.raises(OutboxFull, match="outbox_mb"):
            append(many("new", 3, text="x" * 100_000))
    outbox.append([event("forget", "forget", ids=["x" * 300_000])])
    assert drain(outbox) == [*(f"old{number}" for number in range(8)), "forget"]


def test_a_hook_that_finds_the_outbox_locked_keeps_its_events_ahead_of_a_later_forget(home, outbox, monkeypatch):
    monkeypatch.setattr("everwhen.graph.outbox.append._HOOK_BUSY_SECONDS", 0.01)
    with outbox.transaction():
        for name in ("first", "second", "first"):
            append_events(home, [event(name, text="héllo")])
    files = spooled(home.outbox_path)
    assert len(files) == 3 and (os.name == "nt" or not any(os.stat(file).st_mode & 0o077 for file in files))
    Path(files[0]).with_name("damaged.json").write_text("[{")
    assert count_waiting(home) == (3, 0)

    outbox.append([event("forget", "forget_project")])
    assert outbox.records_before(outbox.events(["forget"])[0].position, "p") == ["first", "second"]
    assert outbox.events(["first"])[0].body == {"text": "héllo"}
    assert spooled(home.outbox_path) == []


def test_the_daemon_takes_in_the_spool_by_itself(daemon, client, project):
    spool(daemon.home.outbox_path, [event(f"obs_{project}", project=project, text="left aside", key="k", at=now())])
    wait_for(lambda: not spooled(daemon.home.outbox_path))
    client.wait_until_applied()
    assert client.recall(project, "left aside").hits[0].text == "left aside"


def test_the_dropped_batches_of_an_export_count_as_pruned_so_that_a_refill_reports_them(outbox):
    outbox.append([event("batch", "restore"), event("other", "restore", project="q"), event("said")])
    outbox.mark_delivered({"batch": 5, "other": 6, "said": 7})
    drop_delivered_batches(outbox, "p")
    assert set(outbox.outcomes(["batch", "other", "said"])) == {"other", "said"}
    assert outbox.meta(PRUNED_THROUGH) == 5
