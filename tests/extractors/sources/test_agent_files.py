"""Reading instruction files and memory notes."""

import gzip
import json
from datetime import UTC

from everwhen.extractors.sources.contents import Contents
from everwhen.extractors.sources.knowledge.collection import read_collection
from everwhen.extractors.sources.knowledge.document import Document
from everwhen.schema.kinds import FactKind
from everwhen.schema.limits import OBSERVATION_BYTES
from everwhen.schema.times import parse_instant
from support.data import shared_data

INSTRUCTIONS = """\
# CLAUDE.md

This file provides guidance to agents.

@docs/more.md

## Testing

- Never mock the database. <!-- since the outage -->
- The suite lives in `tests/**/*.py` and **needs** a running [Redis](https://redis.io) on the usual port.

Before a release:

1. bump the version

```sh
make one
make two
```

<private>

- The admin is Dana.

</private>

## Owners

| Area | Owner |
|---|---|
| billing | Kim |
"""


def read(name: str, text: str) -> Contents:
    (contents,) = read_collection([Document(name, text, 1, 2)], [name], UTC, None).contents
    return contents


def test_each_instruction_becomes_a_fact_that_makes_sense_alone() -> None:
    claims = read("web/CLAUDE.md", INSTRUCTIONS).claims
    assert [claim.draft.text for claim in claims] == [
        "Testing: Never mock the database.",
        "The suite lives in `tests/**/*.py` and needs a running Redis on the usual port.",
        "Before a release: bump the version",
        "Owners: Area: billing; Owner: Kim",
    ]
    assert claims[0].draft.kind is FactKind.RULE


def test_the_same_text_in_an_ordinary_document_is_left_to_the_extractor() -> None:
    contents = read("docs/testing.md", INSTRUCTIONS)
    assert not contents.claims
    assert contents.observations[0].extract
    assert "Dana" not in contents.observations[0].text


def test_a_memory_note_gives_its_description_date_and_reason() -> None:
    note = (
        "---\nname: carts\ndescription: 2026-03-01 — carts: kept in Redis\nmetadata:\n  type: project\n---\n\n"
        "**Decision:** Redis.\n\n**Why:** they expire.\n"
    )
    (claim,) = read("memory/carts.md", note).claims
    fact = claim.draft
    assert (fact.text, fact.kind, fact.reason) == ("2026-03-01 — carts: kept in Redis", "DECISION", "they expire.")
    assert fact.said_at == parse_instant("2026-03-01", UTC)
    index = read("memory/MEMORY.md", "# Index\n\n- [Carts](carts.md) — in Redis\n- The user likes short answers.\n")
    assert [claim.draft.text for claim in index.claims] == ["The user likes short answers."]


def test_a_secret_is_masked_before_a_long_statement_is_cut():
    key = "-----BEGIN PRIVATE KEY-----\n" + "madeUpMadeUp\n" * 200 + "-----END PRIVATE KEY-----"
    assert "madeUp" not in repr(read("CLAUDE.md", f"Sign with this:\n{key}\n"))


def test_a_long_document_is_split_and_nothing_is_lost() -> None:
    text = "我们决定用消息队列处理订单。\n\n" * 40_000
    parts = [part.text for part in read("notes.txt", text).observations]
    assert "".join(parts) == text
    assert max(len(part.encode()) for part in parts) <= OBSERVATION_BYTES


def test_every_note_of_a_real_memory_folder_gives_one_fact() -> None:
    with gzip.open(shared_data("memory_files", "compose-envkit", "files.jsonl.gz")) as lines:
        files = {record["path"]: record["text"] for record in map(json.loads, lines)}
    notes = [path for path, text in files.items() if text.startswith("---")]
    assert len(notes) > 70
    assert {len(read(path, files[path]).claims) for path in notes} == {1}
