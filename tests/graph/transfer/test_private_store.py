"""Backup, restore and rebuild, on one private Neo4j since each start takes seconds."""

import time
from pathlib import Path

import psutil
import pytest

from everwhen.graph.home import Home, replace_private_file
from everwhen.graph.server.erasure import ERASED, LATEST_SECONDS, last_erased, pending_since
from everwhen.graph.server.installation import find_servers
from everwhen.graph.server.next_store import adopt_next_store
from everwhen.schema.drafts import FactDraft
from support.exchanges import RETRIES, RETRIES_AGAIN, exchanges, turns
from support.memory import Enum, Memory
from support.waiting import wait_for

pytestmark = pytest.mark.neo4j

HISTORY = "nodes { id text validTo recordedFrom recordedTo evidence { id } }"


@pytest.fixture(scope="module")
def home(make_module_home):
    return make_module_home(private=True).up()


def files_with(home, text):
    return [path for path in Path(home.home.path).rglob("*") if path.is_file() and text in path.read_bytes().lower()]


def is_pending(home):
    return any("Erasure is pending" in notice for notice in home.json("status")["notices"])


@pytest.mark.slow
def test_forgotten_text_leaves_the_disk_by_itself_in_spite_of_a_kill_and_no_write_is_lost(home):
    memory, root = Memory(home.client, "rebuilt"), Path(home.home.path)
    memory.observe("The automobile would not start", *turns(RETRIES))
    for name, month in (("MySQL", 1), ("Postgres", 3)):
        memory.state(f"app database {name}", exclusive=True, validFrom=f"2026-0{month}-01")
    ids = memory.remember("Orion's codename is plumseventythree, so keep it quiet")["ids"]
    copies = ("backups/before-migration-from-1.zip", "damaged/outbox.sqlite", "neo4j/logs/crash.log", "logs/daemon.log")
    for name in copies:
        (root / name).parent.mkdir(exist_ok=True)
        with open(root / name, "a") as file:
            file.write("2026-01-05 10:00:00 ERROR It failed: plumseventythree\nValueError: plumseventythree\n")
    home.client.execute("mutation { checkStore { name } }")
    assert pending_since(home.home) is None, "What doctor erases of its own calls for no rewrite."
    assert "Within 5 minutes" in home.cli("forget", *ids, "--project", "rebuilt").stdout
    before = memory.read("history", HISTORY, subject="app")
    assert is_pending(home) and files_with(home, b"plumseventythree")

    erased = last_erased(home.home)
    replace_private_file(home.home.file(ERASED), f"{erased.since - LATEST_SECONDS - 1} {erased.through}")
    wait_for(lambda: find_servers(Home(root / "staging")))
    psutil.Process(home.pid).kill()
    wait_for(lambda: home.pid is None)
    assert is_pending(home)
    home.up()
    states = []
    while pending_since(home.home) is not None:
        assert len(states) < 400, home.json("status")
        states.append(home.client.remember("meanwhile", [FactDraft(f"Tram {len(states)} is red.")]).state)
        time.sleep(0.5)
    home.client.wait_until_applied()
    assert len(home.client.facts("meanwhile")) == len(states) and set(states) == {"APPLIED"}
    assert files_with(home, b"plumseventythree") == [] and not is_pending(home)
    assert not find_servers(Home(root / "staging")) and "ERROR It failed" in (root / "logs/daemon.log").read_text()
    memory.observe(*turns(RETRIES_AGAIN, "later", "2026-04-01"))
    assert [len(each["revisits"]) for each in exchanges(memory, "revisits { id }")] == [0, 1]
    assert memory.read("history", HISTORY, subject="app") == before
    assert (
        memory.recalled("car trouble", lanes=[Enum("VECTOR")])[0]
        == memory.recalled("automobile", lanes=[Enum("TEXT")])[0]
    )


@pytest.mark.slow
def test_a_backup_restores_into_a_new_home(home, make_home, tmp_path):
    memory = Memory(home.client, "backed-up")
    memory.state("app database MySQL")
    home.cli("remember", "--everywhere", "I like short answers")
    memory.mutate("forget", ids=memory.remember("Lyra's codename is pearfortyone, so keep it quiet")["ids"])
    before = memory.facts("id text recordedFrom")
    home.down()
    home.cli("backup", tmp_path / "backup.zip")
    assert files_with(home, b"pearfortyone") == [], "A backup is made after the rebuild that is pending."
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
