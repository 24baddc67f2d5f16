"""What each release stored opens whole. The folders here are never changed."""

import json
import shutil
from pathlib import Path

import pytest

from support.exchanges import cuts, settled
from support.formats import PROJECT, answers
from support.memory import Enum, Memory

RECORDED = sorted(path.parent for path in Path(__file__).parent.glob("*/answers.json"))
each_format = pytest.mark.parametrize("folder", RECORDED, ids=lambda folder: folder.name)


def assert_the_session_is_in_exchanges(home):
    memory = settled(Memory(home.client, PROJECT))
    said = [turn["text"] for turn in memory.read("observations", "nodes { text }", session="s")["nodes"]]
    assert [text for exchange in cuts(memory, session="s") for text in exchange] == said != []


@each_format
def test_the_graph_outbox_and_settings_open(folder, make_home):
    home = make_home(private=True)
    for name in ("outbox.sqlite", "settings.toml"):
        shutil.copy(folder / name, home.home.path)
    home.cli("restore", folder / "backup.zip")
    home.up().client.wait_until_applied()
    memory = Memory(home.client, PROJECT)
    # Since then the turns have been read again.
    recorded_at = json.loads((folder / "export.jsonl").read_text().partition("\n")[0])["known_at"]
    assert answers(home, PROJECT, recorded_at) == json.loads((folder / "answers.json").read_text())
    assert "We moved from poetry to uv, locking was slow." in memory.texts()
    assert memory.recalled("car colour", lanes=[Enum("VECTOR")])[0] == "The automobile is red."
    assert memory.recalled("wombat")[0] == "A wombat was still queued."
    assert memory.state("app codename Plum", key="forgotten")["known"]
    assert_the_session_is_in_exchanges(home)


@each_format
def test_the_export_imports(folder, make_home):
    home = make_home(settings={"general": {"zone": "UTC"}}).up()
    home.cli("import", folder / "export.jsonl")
    assert answers(home, PROJECT) == json.loads((folder / "answers.json").read_text())
    assert_the_session_is_in_exchanges(home)
