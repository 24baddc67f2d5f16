"""Files that would fill the memory."""

import bz2
import gzip
import json
import lzma
import sqlite3
import zipfile
from contextlib import closing

import pytest
import zstandard

from everwhen.extractors.sources.sizes import TooLarge
from everwhen.extractors.sources.source import Source
from everwhen.graph.transfer.backup import opened_backup
from everwhen.schema import limits
from support.sessions import ClaudeSession, Reading

MEGABYTE = 1_000_000
PROMPT = json.dumps(ClaudeSession("/src/shop").prompt("go").records[0]).encode() + b"\n"
STARTS = {
    "memory.json": b'{"version": "1", "sessions": [], "memories": [',
    "session.jsonl": PROMPT,
    "notes.md": b"# Notes\n",
    "facts.csv": b"subject,predicate,object\n",
    "export.jsonl": b'{"format": "everwhen-export", "version": 1}\n',
    "state.db": b"SQLite format 3\0",
}


def bomb(start, compress=gzip.compress, megabytes=2_000):
    return compress(start) + compress(b" " * 2 * MEGABYTE) * (megabytes // 2)


@pytest.fixture
def low_limit(monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", MEGABYTE)


def test_an_archive_of_two_gigabytes_is_skipped_by_name_and_the_rest_is_read(tmp_path):
    (tmp_path / "memory.json.gz").write_bytes(bomb(STARTS["memory.json"]))
    (tmp_path / "s.jsonl.gz").write_bytes(gzip.compress(PROMPT))
    reading = Reading(tmp_path, project="shop")
    assert reading.said == [("USER", "go")]
    assert not reading.summary.failures
    assert reading.summary.places["file too large"] == [str(tmp_path / "memory.json.gz")]
    assert "memory.json.gz: It expands to more than" in reading.summary.warnings[0]


@pytest.mark.parametrize("name", STARTS)
def test_in_any_format_a_named_one_fails_before_anything_is_taken(tmp_path, low_limit, name):
    path = tmp_path / f"{name}.gz"
    path.write_bytes(bomb(STARTS[name], megabytes=20))
    reading = Reading(path, project="shop")
    assert not +reading.summary.taken
    assert reading.summary.failures[0].startswith(f"{path}: It expands to more than")


@pytest.mark.parametrize("compress", [bz2.compress, lzma.compress, zstandard.compress])
def test_every_compression_is_bounded(tmp_path, low_limit, compress):
    (tmp_path / "a").write_bytes(bomb(b"a", compress, 20))
    with pytest.raises(TooLarge):
        Source(tmp_path / "a").text()


def test_what_is_compressed_inside_a_database_or_a_backup_is_bounded(tmp_path, low_limit):
    with closing(sqlite3.connect(tmp_path / "agent.sqlite")) as database, database:
        database.execute("CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd, created_at)")
        packed = zstandard.compress(b" " * 2 * MEGABYTE)
        database.execute("INSERT INTO transcript_events VALUES ('s', 1, NULL, ?, 1)", (packed,))
    assert Reading(tmp_path, project="shop").summary.skipped["file too large"] == 1
    with zipfile.ZipFile(tmp_path / "backup.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", b" " * 2 * MEGABYTE)
    with pytest.raises(TooLarge, match=r"backup\.zip expands"), opened_backup(tmp_path / "backup.zip"):
        pass


def test_a_document_or_a_line_past_its_limit_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "WHOLE_FILE_BYTES", MEGABYTE)
    (tmp_path / "dump.md").write_bytes(b"a" * (limits.DOCUMENT_BYTES + 1))
    (tmp_path / "s.jsonl").write_bytes(PROMPT + b"a" * (MEGABYTE + 1))
    summary = Reading(tmp_path, project="shop").summary
    assert "dump.md: It holds more than 10 MB" in summary.warnings[0]
    assert "s.jsonl: It could be read only in part: One of its lines holds more than 1 MB" in summary.failures[0]
