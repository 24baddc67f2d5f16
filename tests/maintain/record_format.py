"""Records a small store in today's formats under tests/formats, for every later release to open.

Run it once for each new format: `PYTHONPATH=tests python -m maintain.record_format NAME`.
"""

import json
import shutil
import sqlite3
import sys
import tempfile
from pathlib import Path

from everwhen.graph.outbox.append import append_observations
from support.data import CHECKOUT
from support.formats import PROJECT, answers
from support.homes import ScratchHome
from support.memory import Memory


def fill(home: ScratchHome) -> None:
    memory = Memory(home.client, PROJECT)
    said = [
        "We use poetry for dependencies.",
        "We moved from poetry to uv, locking was slow.",
        "The automobile is red.",
    ]
    memory.observe(
        *({"text": text, "session": "s", "key": str(n), "at": f"2026-0{n + 1}-01"} for n, text in enumerate(said))
    )
    memory.state("app database MySQL", exclusive=True, validFrom="2026-01-01")
    memory.state("app database Postgres", exclusive=True, validFrom="2026-03-01", reason="JSON columns", tags=["infra"])
    memory.mutate("endFact", id=memory.state("app needs Redis", validFrom="2026-01-01")["ids"][0], at="2026-02-01")
    memory.mutate("retractFact", id=memory.state("app needs Kafka")["ids"][0])
    memory.mutate("forget", ids=memory.state("app codename Plum", key="forgotten")["ids"])
    memory.mutate("describeEntity", name="app", kind="service", aliases=["the shop"])
    first, second = (home.json("task", "add", title, "-p", PROJECT)["id"] for title in ("Add an index", "Load test"))
    home.cli("task", "block", second, "--on", first, "-p", PROJECT)


def record(folder: Path) -> None:
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        home = ScratchHome(Path(scratch), settings={"general": {"zone": "UTC", "author": "tester"}})
        Path(home.home.file("machine")).write_text("laptop\n")
        try:
            fill(home.up())
            (folder / "answers.json").write_text(json.dumps(answers(home, PROJECT), indent=1) + "\n")
            home.cli("export", folder / "export.jsonl")
        finally:
            home.down()
        home.cli("backup", folder / "backup.zip")
        append_observations(home.home, PROJECT, [{"text": "A wombat was still queued.", "key": "queued"}])
        with sqlite3.connect(home.home.outbox_path) as outbox:
            outbox.execute("VACUUM INTO ?", (str(folder / "outbox.sqlite"),))
        shutil.copy(home.home.file("settings.toml"), folder)


if __name__ == "__main__":
    record(CHECKOUT / "tests" / "formats" / sys.argv[1])
