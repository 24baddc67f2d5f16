"""Nothing grows without bound."""

import contextlib
import json
import os
import sqlite3
from pathlib import Path

from everwhen.graph.outbox.append import append_observations
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.limits import OBSERVATION_BYTES
from support.embedded import embedded
from support.homes import ScratchHome
from support.proxy import Proxy
from support.sites import Site, settle, status
from support.waiting import wait_for

PLAIN = {"embedding": {"enabled": False}, "extraction": {"spacy_model": "none"}}


def select(path: str, query: str) -> list:
    with contextlib.closing(sqlite3.connect(path, timeout=60)) as sql:
        return sql.execute(query).fetchall()


def test_huge_prompts_are_cut_and_marked(site, project):
    site.disconnect()
    for number in range(3):
        prompt = f"{project} {number} " + "many words follow. " * 530_000
        event = {"hook_event_name": "UserPromptSubmit", "session_id": project, "cwd": str(site.user_folder)}
        site.cli("claude-code", input=json.dumps(event | {"prompt": prompt}), command="everwhen-hook")
    mine = f"FROM events WHERE json_extract(body, '$.text') LIKE '{project}%'"
    texts = [text for (text,) in select(site.home.outbox_path, f"SELECT json_extract(body, '$.text') {mine}")]
    assert len(texts) == 3
    assert all(len(text.encode()) <= OBSERVATION_BYTES and " characters]" in text for text in texts)
    with contextlib.closing(sqlite3.connect(site.home.outbox_path, timeout=60)) as sql, sql:
        sql.execute(f"DELETE {mine}")


def test_the_daemon_prunes_what_it_delivered_and_bounds_its_fallback(neo4j, tmp_path, project):
    bounds = {"keep_days": 0, "fallback_observations": 5, "fallback_facts": 2, "notice_seconds": 30}
    home = ScratchHome(tmp_path, settings=PLAIN | {"outages": bounds})
    with embedded(home, neo4j) as client:
        settle(client)
        client.observe(project, [ObservationDraft(f"line {number}", at=number + 1) for number in range(20)], wait=True)
        client.remember(project, [FactDraft(f"fact {number}", said_at=number + 1) for number in range(6)])
        wait_for(lambda: select(home.home.outbox_path, "SELECT count(*) FROM events") == [(0,)], what="pruning")
        newest = [(f"fact {number}",) for number in (4, 5)] + [(f"line {number}",) for number in range(15, 20)]
        stored = "SELECT json_extract(row, '$.text') FROM docs ORDER BY 1"
        fallback = home.home.file("fallback.sqlite")
        wait_for(lambda: select(fallback, "SELECT 1 FROM sqlite_master WHERE name = 'docs'"), what="the fallback")
        wait_for(lambda: select(fallback, stored) == newest, what="the fallback's bound")


def test_a_long_queue_with_neo4j_down_adds_nothing_to_the_log(neo4j, tmp_path):
    with Proxy(neo4j) as proxy:
        proxy.cut()
        site = Site(tmp_path, proxy, PLAIN)
        append_observations(site.home, "p", [{"key": str(number), "text": "waiting"} for number in range(100_000)])
        try:
            for _ in range(20):
                site.client.execute("mutation { replay { queued } }")
            assert status(site.client)["pending"] == 100_000
        finally:
            site.down()
    assert 0 < sum(os.path.getsize(path) for path in Path(site.home.file("logs")).iterdir()) < 5_000
