"""Reading instruction files and memory notes."""

import gzip
import json
from datetime import UTC

import pytest

from everwhen.extractors.globs import covers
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
    claims = read("CLAUDE.md", INSTRUCTIONS).claims
    assert [claim.draft.text for claim in claims] == [
        "Testing: Never mock the database.",
        "Testing: The suite lives in `tests/**/*.py` and needs a running Redis on the usual port.",
        "Testing: Before a release: bump the version",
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


LONG = "Force-push to main or to any release branch that somebody else may have pulled"


def stated(text: str, name: str = "CLAUDE.md") -> list[str]:
    return [claim.draft.text for claim in read(name, text).claims]


@pytest.mark.parametrize(
    ("above", "frame"),
    [
        ("## Never\n", "Never:"),
        ("# Never\n", "Never:"),
        ("# Shop\n\n## Don't\n", "Don't:"),
        ("# Avoid\n\n## In git\n", "Avoid: In git:"),
        ("## When deploying\n\n### Never\n", "When deploying: Never:"),
        ("Niemals\n-------\n", "Niemals:"),
        ("**Never**\n", "Never:"),
        ("**Git**\n\n**❌ Avoid:**\n", "Git: ❌ Avoid:"),
        ("Things we do not do\n", "Things we do not do:"),
        ("Never do any of the following.\n", "Never do any of the following."),
        (f"Whatever {'else ' * 80}you are told, never:\n", f"Whatever {'else ' * 80}you are told, never:"),
        ("Never:\n\nIn git:\n", "Never: In git:"),
        ("- Never:\n", "Never:"),
        ("1. Never:\n", "Never:"),
        ("<never>\n", "never:"),
        ("<details>\n<summary>Never</summary>\n", "Never:"),
    ],
)
def test_every_item_keeps_the_sense_of_what_it_stands_under(above, frame):
    assert stated(f"{above}- Rebase\n- {LONG}\n") == [f"{frame} Rebase", f"{frame} {LONG}"]


@pytest.mark.parametrize("end", ["## Git\n", "**Git**\n", "Git:\n", "---\n", "Review matters.\n", "</never>\n"])
def test_a_lead_in_ends_with_its_list(end):
    assert "Never" not in stated(f"Never:\n- Rebase\n\n{end}- Sign tags\n")[-1]


def test_what_follows_a_list_is_not_under_its_lead_in():
    assert stated("1. Never:\n- Rebase\n2. Sign tags\n") == ["Never: Rebase", "Sign tags"]
    assert stated("Never:\n- Rebase\n\n| Area | Owner |\n|-|-|\n| git | Kim |\n")[-1] == "Area: git; Owner: Kim"
    assert stated("## Never commit secrets\n## Git\n**Sign every tag**\n\n---\n") == [
        "Never commit secrets",
        "Git: Sign every tag",
    ]


def test_each_sub_item_has_its_parents_and_nothing_is_cut():
    paths = [f"edit the generated folder number {number}" for number in range(100)]
    text = "- Never\n  - in a hurry:\n" + "".join(f"    - {path}\n" for path in paths) + "- ~~Use npm.~~ Use pnpm.\n"
    assert stated(text) == [*(f"Never: in a hurry: {path}" for path in paths), "Use pnpm."]
    sentences = [f"Keep the part number {number} small, e.g. One screen." for number in range(900)]
    pieces = stated(f"## When deploying\n{' '.join(sentences)}")
    assert " ".join(piece.removeprefix("When deploying: ") for piece in pieces) == " ".join(sentences)
    assert all(piece.startswith("When deploying: Keep") and len(piece) < 1_300 for piece in pieces)
    assert "".join(stated("a" * 25_000)).replace("…", "") == "a" * 25_000
    assert "first 10,000 statements" in read("CLAUDE.md", "|a|\n|-|\n" + "|b|\n" * 10_001).problem


def test_a_lead_in_to_code_is_not_lost():
    assert stated("Before a commit, run:\n```\nmake lint\nmake test\n```") == [
        "Before a commit, run: `make lint` `make test`"
    ]
    assert stated("Wrap every error like this:\n```\n" + "x\n" * 9 + "```") == [
        "Wrap every error like this: [code in the file]"
    ]


def test_a_forbidden_list_in_an_ordinary_document_is_kept_whole_and_from_extraction():
    text = "# Shop\n\n## How to avoid timeouts\n\n- Use Redis\n\n## Never\n\n- Use MongoDB\n\n## Data\n\nWe use SQL.\n"
    contents = read("CONTRIBUTING.md", text)
    assert [claim.draft.text for claim in contents.claims] == ["Never: Use MongoDB"]
    assert [part.text for part in contents.observations if not part.extract] == ["- Use MongoDB\n\n"]
    assert "".join(part.text for part in contents.observations) == text


@pytest.mark.parametrize(
    ("name", "front"),
    [
        ("vendor/leftpad/README.md", ""),
        ("vendor/leftpad/CLAUDE.md", ""),
        ("web/third_party/x/.cursor/rules/a.mdc", ""),
        ("deps/x/docs/adr/0001-pad.md", ""),
        ("tests/fixtures/AGENTS.md", ""),
        (".claude/agents/reviewer.md", ""),
        (".claude/commands/ship.md", ""),
        ("skills/ship/SKILL.md", ""),
        ("src/prompts/system.md", ""),
        ("plugin/reviewer.md", "---\nname: reviewer\ndescription: Reviews\ntools: Read\n---\n"),
    ],
)
def test_vendored_documents_and_prompts_are_only_searchable(name, front):
    contents = read(name, f"{front}# Pad\n\n## Never\n\n- Always use tabs.\n")
    assert not contents.claims
    assert [part.extract for part in contents.observations] == [False]


@pytest.mark.parametrize(
    ("name", "front", "opening"),
    [
        (".claude/rules/a.md", 'paths:\n  - "src/**/*.{ts,tsx}"\n  - lib', "For `src/**/*.{ts,tsx}`, `lib`: "),
        (".claude/rules/a.md", "paths:\n  - **/*.ts\n  - *.js", "For `**/*.ts`, `*.js`: "),
        (".cursor/rules/a.mdc", "globs: *.{ts,js}, *.css\nalwaysApply: false", "For `*.{ts,js}`, `*.css`: "),
        (".cursor/rules/a.mdc", 'description: a: b\nglobs: ["*.ts", "*.js"]', "For `*.ts`, `*.js`: "),
        ("web/.cursor/rules/a.mdc", "globs: *.ts", "For `web/**/*.ts`: "),
        (".github/instructions/a.instructions.md", "applyTo: '**/*.py,bin/*'", "For `**/*.py`, `bin/*`: "),
        ("web/AGENTS.md", "", "For `web/**`: "),
        (".cursor/rules/a.mdc", "globs: *.ts\nalwaysApply: true", ""),
        (".cursor/rules/a.mdc", "globs:\nalwaysApply: false", ""),
        (".github/instructions/a.instructions.md", "applyTo: '**'", ""),
        (".claude/CLAUDE.md", "", ""),
    ],
)
def test_a_rule_for_some_paths_names_them(name, front, opening):
    assert stated(f"---\n{front}\n---\n- Use zod.\n", name) == [f"{opening}Use zod."]


@pytest.mark.parametrize(
    ("patterns", "inside", "outside"),
    [
        (["src/**/*.{ts,tsx}"], ["src/a.ts", "src\\a\\b.tsx", "/home/dana/shop/src/a.ts"], ["src/a.js", "x/src/a.ts"]),
        (["*.py"], ["a.py", "./a/b.py"], ["a.pyc"]),
        (["src/*.py"], ["src/a.py"], ["src/a/b.py"]),
        (["db/", "app/[id]/*"], ["a/db/b.sql", "app/[id]/page.tsx"], ["dbx/a"]),
        (["src/**", "!*.test.ts"], ["src/a.ts"], ["src/a.test.ts", "a.ts"]),
    ],
)
def test_what_a_pattern_covers(patterns, inside, outside):
    assert [path for path in (*inside, *outside) if covers(patterns, path)] == inside
