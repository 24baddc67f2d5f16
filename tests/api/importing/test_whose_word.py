"""What an import brings that is not the project's word, or not for every path."""

import sqlite3
from contextlib import closing

from everwhen.graph.fallback.library import FILE_NAME, Copied
from everwhen.graph.outbox.append import now
from support.sessions import ClaudeSession
from support.waiting import wait_for

CONTEXT = (
    "query($p: String!, $query: String, $file: String) { context(project: $p, query: $query, file: $file) { text } }"
)


def told(client, project, **asked):
    return client.execute(CONTEXT, p=project, **asked)["context"]["text"]


def test_rules_come_for_their_paths_and_vendored_ones_never(repository, take, client, project):
    files = {
        ".gitattributes": "lib/pad/** linguist-vendored\nvendor/ours/** -linguist-vendored\n",
        ".cursor/rules/api.mdc": "---\nglobs: src/api/**/*.ts\n---\n- Always validate request bodies with zod.\n",
        "lib/pad/CLAUDE.md": "- Always indent padding helpers with tabs.\n",
        "vendor/ours/AGENTS.md": "- Keep patches small.\n",
    }
    repository.commit("2024-01-01", "Start", files)
    take(repository.path)
    rule = "For `src/api/**/*.ts`: Always validate request bodies with zod."
    assert {fact["text"] for fact in client.facts(project)} == {rule, "For `vendor/ours/**`: Keep patches small."}
    assert rule in told(client, project, file="src/api/v1/cart.ts")
    for asked in ({}, {"file": "src/web/cart.ts"}, {"query": "How do we validate request bodies with zod?"}):
        assert "zod" not in told(client, project, **asked)
    question = "How do we indent padding helpers with tabs?"
    assert "tabs" in client.recall(project, question).hits[0].text
    assert "tabs" not in told(client, project, query=question)
    with closing(sqlite3.connect(client.home.file(FILE_NAME))) as sql:
        wait_for(lambda: rule in [fact["text"] for fact in Copied(sql, [project], now(), None).path_rules()])


def test_a_turn_that_is_rewound_after_it_was_stored_is_taken_back(tmp_path, take, client, project):
    def used():
        return [fact["object"]["name"].lower() for fact in client.facts(project) if fact["object"]]

    session = ClaudeSession("/src/shop").prompt("We use pnpm as our package manager.")
    session.record("assistant", "Noted.", parentUuid="s1-0")
    session.record("user", "We switched from pnpm to yarn.", parentUuid="s1-1")
    take(session.write(tmp_path / "s.jsonl"))
    assert used() == ["yarn"]
    take(session.record("user", "Run the tests.", parentUuid="s1-1").write(tmp_path / "s.jsonl"))
    assert used() == ["pnpm"]
    assert any("yarn" in hit.text for hit in client.recall(project, "switched to yarn").hits)
