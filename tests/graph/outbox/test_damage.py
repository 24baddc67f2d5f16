"""A damaged outbox, a full disk and a power cut, on real SQLite files."""

import contextlib
import errno
import os
import random
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

from everwhen.graph import home as home_module
from everwhen.graph.home import Home, replace_private_file
from everwhen.graph.outbox.append import append_events, now
from everwhen.graph.outbox.connection import DELIVERED, QUEUED, connect
from everwhen.graph.outbox.counts import check_whole, count_waiting
from everwhen.graph.outbox.lanes import next_live
from everwhen.graph.outbox.pages import readable_rows
from everwhen.graph.outbox.spool import prepare_for_a_full_disk, read_spooled, spool, spooled
from everwhen.graph.outbox.store import Outbox, Replaced
from everwhen.graph.outbox.trouble import losses, obstacles, troubles
from everwhen.schema.events import Event

PAGE = 4_096


def event(name: str, chars: int = 500) -> Event:
    return Event(name, "observe", "p", {"text": f"{name} é " + "x" * chars}, now())


EVENTS = [event(f"e{number}", (100, 900, 4_000, 30_000)[number % 4]) for number in range(80)]


@pytest.fixture
def home(tmp_path) -> Home:
    home = Home(tmp_path / "home")
    append_events(home, EVENTS)
    return home


def contents(home: Home) -> dict[str, dict]:
    with contextlib.closing(Outbox(home.outbox_path)) as outbox:
        outbox.append([])
        ids = [row[0] for row in outbox.select("SELECT id FROM events ORDER BY position")]
        bodies = {each.id: each.body for each in outbox.events(ids)}
    return {each: bodies[each] for each in ids}


def overwrite(home: Home, at: int, content: bytes) -> None:
    with open(home.outbox_path, "rb+") as file:
        file.seek(at)
        file.write(content)


def test_hooks_spool_around_half_a_file_which_is_then_set_aside_salvaged_and_named(home):
    os.truncate(home.outbox_path, os.path.getsize(home.outbox_path) // 2 + 100)
    for name in ("one", "two"):
        assert append_events(home, [event(name)])
    assert home.outbox_path in obstacles(home)["damage"]
    found = contents(home)
    assert list(found)[-2:] == ["one", "two"] and 35 <= len(found) - 2 < 45
    assert list(found.items())[:35] == [(each.id, each.body) for each in EVENTS[:35]]
    (notice,) = losses(home).values()
    assert f"{home.file('damaged')}. {len(found) - 2} waiting writes were saved" in notice
    assert len(os.listdir(home.file("damaged"))) == 1 and "damage" not in troubles(home)
    assert append_events(home, [event("three")]) is None


@pytest.mark.parametrize("lose", [lambda path: os.truncate(path, 0), lambda path: os.truncate(path, 1), os.unlink])
def test_a_file_that_has_lost_everything_is_not_taken_for_a_new_one(home, lose):
    lose(home.outbox_path)
    assert append_events(home, [event("hook")]) and "damage" in obstacles(home)
    assert list(contents(home)) == ["hook"]
    assert "are lost" in " ".join(losses(home).values())
    assert append_events(home, [event("next")]) is None


def test_without_its_header_and_with_writes_only_in_its_log_every_event_is_saved_as_it_stood(home, tmp_path):
    with contextlib.closing(Outbox(home.outbox_path)) as outbox:
        outbox.append([event("logged", 20_000)])
        outbox.mark_delivered({"e0": 5})
        copy = Home(shutil.copytree(home.path, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm")))
    overwrite(copy, 0, b"?" * PAGE)
    Path(copy.file("outbox-damaged")).touch()
    with contextlib.closing(Outbox(copy.outbox_path)) as outbox:
        assert (outbox.count(QUEUED), outbox.outcomes(["e0"])["e0"].state) == (len(EVENTS), DELIVERED)


def test_a_running_daemon_replaces_the_file_that_a_hook_found_damaged(home):
    with contextlib.closing(Outbox(home.outbox_path)) as outbox:
        before, replaced = outbox.id, []
        outbox.on_replaced = lambda: replaced.append(outbox.id)
        os.truncate(home.outbox_path, 20 * PAGE)
        append_events(home, [event("hook")])
        outbox.append([event("daemon")])
        assert replaced == [outbox.id] != [before]
        assert min(each.position for each in outbox.events(["hook", "daemon"])) > len(EVENTS)


def test_a_garbled_body_costs_only_its_own_event(home):
    overwrite(home, Path(home.outbox_path).read_bytes().index(b'"e1 '), b"\0\xff\0")
    with contextlib.closing(Outbox(home.outbox_path)) as outbox:
        with pytest.raises(Replaced):
            next_live(outbox)
        assert [each.id for each in next_live(outbox)[:2]] == ["e0", "e2"]
        assert outbox.count(QUEUED) == len(EVENTS) - 1


@pytest.mark.parametrize("step", range(4))
def test_a_salvage_that_is_killed_at_any_rename_is_finished_by_the_next(home, monkeypatch, step):
    overwrite(home, 0, b"?" * 100)
    left = iter(range(step, -1, -1))

    def dying(real):
        def rename(*paths):
            real(*paths)
            if not next(left, 1):
                raise KeyboardInterrupt

        return rename

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        for name in ("rename", "replace"):
            patch.setattr(os, name, dying(getattr(os, name)))
        Outbox(home.outbox_path)
    append_events(home, [event("meanwhile")])
    assert list(contents(home)) == [*(each.id for each in EVENTS), "meanwhile"]


def test_no_damage_makes_the_reader_fail(home):
    whole, chance = Path(home.outbox_path).read_bytes(), random.Random(1)
    for _ in range(30):
        Path(home.outbox_path).write_bytes(whole[: chance.randrange(len(whole))])
        for _ in range(100):
            page = chance.randrange(len(whole) // PAGE) * PAGE
            overwrite(home, page + chance.choice((0, 3, 8, chance.randrange(PAGE))), chance.randbytes(4))
        list(readable_rows(home.outbox_path))
        with pytest.raises(sqlite3.DatabaseError):
            check_whole(home)


def test_with_no_room_for_a_new_file_hooks_spool_into_the_reserve(home, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("everwhen.graph.outbox.spool.replace_private_file", full)
    with pytest.raises(OSError):
        spool(home.outbox_path, [event("too early")])
    prepare_for_a_full_disk(home.outbox_path)
    for each in EVENTS[:4]:
        spool(home.outbox_path, [each])
    found = [each.body for file in spooled(home.outbox_path) for each in read_spooled(file)]
    assert sorted(found, key=str) == [each.body for each in EVENTS[:4]]
    assert count_waiting(home) == (len(EVENTS) + 4, 0)


def test_a_disk_that_is_nearly_full_is_reported_before_anything_is_lost(home, monkeypatch):
    monkeypatch.setattr("everwhen.graph.outbox.trouble.LEAST_FREE_BYTES", 2**62)
    assert "Free some space" in troubles(home)["disk"]


@pytest.mark.skipif(sys.platform == "win32", reason="It has no fcntl")
def test_on_macos_the_outbox_and_replaced_files_go_past_the_drives_cache(home, monkeypatch):
    import fcntl

    with contextlib.closing(connect(home.outbox_path)) as sql:
        names = ("fullfsync", "checkpoint_fullfsync", "synchronous")
        assert [sql.execute(f"PRAGMA {name}").fetchone()[0] for name in names] == [1, 1, 2]
    flushed = []
    monkeypatch.setattr(home_module.sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda file, command: flushed.append((os.fstat(file).st_ino, command)))
    replace_private_file(home.file("note"), "text")
    assert flushed == [(os.stat(home.file("note")).st_ino, 51), (os.stat(home.path).st_ino, 51)]
