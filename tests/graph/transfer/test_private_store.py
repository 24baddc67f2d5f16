"""Backup, restore and rebuild, on one private Neo4j since each start takes seconds."""

import subprocess
from pathlib import Path

import pytest

from everwhen.graph.server.next_store import adopt_next_store
from support.exchanges import RETRIES, RETRIES_AGAIN, exchanges, turns
from support.homes import program
from support.memory import Enum, Memory
from support.waiting import wait_for

pytestmark = pytest.mark.neo4j

HISTORY = "nodes { id text validTo recordedFrom recordedTo evidence { id } }"


@pytest.fixture(scope="module")
def home(make_module_home):
    return make_module_home(private=True).up()


def files_with(home, text):
    return [path for path in Path(home.home.path).rglob("*") if path.is_file() and text in path.read_bytes().lower()]


def test_rebuild_survives_being_killed_and_takes_forgotten_text_off_the_disk(home):
    memory = Memory(home.client, "rebuilt")
    memory.observe("The automobile would not start", *turns(RETRIES))
    for name, month in (("MySQL", 1), ("Postgres", 3)):
        memory.state(f"app database {name}", exclusive=True, validFrom=f"2026-0{month}-01")
    memory.mutate("forget", ids=memory.remember("Orion's codename is plumseventythree, so keep it quiet")["ids"])
    before = memory.read("history", HISTORY, subject="app")
    assert files_with(home, b"plumseventythree")
    with subprocess.Popen([program("everwhen"), "rebuild"], env=home.env) as interrupted:
        wait_for(lambda: Path(home.home.file("staging", "neo4j", "conf")).exists())
        interrupted.kill()
    home.cli("rebuild")
    assert files_with(home, b"plumseventythree") == []
    memory.observe(*turns(RETRIES_AGAIN, "later", "2026-04-01"))
    assert [len(each["revisits"]) for each in exchanges(memory, "revisits { id }")] == [0, 1]
    assert memory.read("history", HISTORY, subject="app") == before
    assert (
        memory.recalled("car trouble", lanes=[Enum("VECTOR")])[0]
        == memory.recalled("automobile", lanes=[Enum("TEXT")])[0]
    )


def test_a_backup_restores_into_a_new_home(home, make_home, tmp_path):
    memory = Memory(home.client, "backed-up")
    memory.state("app database MySQL")
    home.cli("remember", "--everywhere", "I like short answers")
    before = memory.facts("id text recordedFrom")
    home.down()
    home.cli("backup", tmp_path / "backup.zip")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "backup.zip").read_bytes()[:-100])
    new = make_home(private=True)
    assert "not a whole backup" in new.cli("restore", tmp_path / "cut.zip", check=False).stderr
    new.cli("restore", tmp_path / "backup.zip")
    assert Memory(new.client, "backed-up").facts("id text recordedFrom") == before
    assert len(before) == 2


def test_a_replacement_that_was_cut_short_is_finished(tmp_path):
    for folder in ("data", "data.next"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "which").write_text(folder)
    adopt_next_store(tmp_path)
    assert [(path.parent.name, path.read_text()) for path in tmp_path.glob("*/which")] == [("data", "data.next")]


def test_a_server_of_the_users_own_is_left_to_its_own_tools(daemon, tmp_path):
    assert "everwhen export" in daemon.cli("backup", tmp_path / "x.zip", check=False).stderr
