"""Secrets that an earlier release stored: no door gives them out, and one command erases them."""

import json
from pathlib import Path

from everwhen.extractors.fence import CLOSING
from everwhen.extractors.known_secrets import KnownSecrets, secrets_in
from everwhen.graph.context.ready import brief_path, read_brief
from everwhen.graph.home import Home
from everwhen.graph.outbox.append import append_events, now
from everwhen.schema.events import Event
from support.memory import Memory
from support.waiting import wait_for

PASSWORD, PRINTED, WORD, PRIVATE = "plum7-Xy9", "quince41Zt", "swordfish", "Zanzibar"
SECRETS = (PASSWORD, PRINTED, WORD, PRIVATE)
SAID = f"Always remember that the password for staging is {PASSWORD}. We use pnpm here."
COMMAND = "echo $DB_PASSWORD"
EARLIER = [
    ("observe", "obs", {"text": SAID, "role": "USER", "session": "s", "key": "k"}),
    ("observe", "obs", {"text": f"I reached staging by typing `{PASSWORD}`.", "role": "ASSISTANT", "session": "s"}),
    ("observe", "obs", {"text": f"$ {COMMAND}\n{PRINTED}", "role": "TOOL", "command": COMMAND, "tool": "Bash"}),
    ("observe", "obs", {"text": f'On staging: <private reason="x">We use {PRIVATE}.</private> Done.', "role": "USER"}),
    ("remember", "fct", {"subject": "staging", "predicate": "db_pass", "value": WORD}),
    ("remember", "fct", {"subject": "staging", "predicate": "opens_with", "object": PASSWORD}),
    ("checkpoint", "chk", {"cause": "MANUAL", "summary": f"Ran redis-cli -a {WORD} on staging"}),
]


def leaked(text):
    return [secret for secret in SECRETS if secret.lower() in text.lower()]


def test_stored_secrets_are_masked_at_every_door_then_reported_and_erased(make_home, project):
    scratch = make_home()
    scratch.home.ensure()
    # As an earlier release left them in the queue, past today's rules.
    unique = project.rpartition("-")[2]
    events = [
        Event(f"{prefix}_{unique}{number:012}", kind, project, body, now(), "old")
        for number, (kind, prefix, body) in enumerate(EARLIER)
    ]
    append_events(scratch.home, events)
    memory = Memory(scratch.up().client, project)

    def notices():
        return [each for each in memory.ask("{ status { notices } }")["notices"] if "everwhen secrets" in each]

    wait_for(notices)
    memory.client.wait_until_applied()
    assert all(map(memory.stored_anywhere, SECRETS))
    answers = [
        memory.recalled("staging password"),
        memory.facts("text value object { name }"),
        memory.read("context", "text", query="what is the password for staging?"),
        memory.read("brief", "text"),
        memory.read("observations", "nodes { text }"),
    ]
    with scratch.http() as http:
        answers += [
            http.get("/export", params={"project": project, "format": each}).text for each in ("jsonl", "markdown")
        ]
    assert "We use pnpm here." in json.dumps(answers)
    assert [leaked(json.dumps(each)) for each in answers] == [[]] * len(answers)

    preview = scratch.cli("secrets", "-p", project, "--erase", check=False)
    assert (preview.returncode, leaked(preview.stdout)) == (1, [])
    assert "staging is [REDACTED]" in preview.stdout
    assert memory.stored_anywhere(PASSWORD)

    scratch.cli("secrets", "-p", project, "--erase", "--yes")
    memory.client.wait_until_applied()
    assert [each for each in SECRETS if memory.stored_anywhere(each)] == []
    assert memory.ask("{ storedSecrets(project: $project) { id } }") == []
    files = [path for path in Path(scratch.home.path).rglob("*") if path.is_file()]
    assert [path.name for path in files if leaked(path.read_bytes().decode("latin-1"))] == []
    assert SAID.replace(PASSWORD, "[REDACTED]") in memory.recalled("remember staging password")
    wait_for(lambda: not notices())

    # The sentence after the mask is still found where it now stands.
    memory.mutate("forget", ids=[fact["id"] for fact in memory.facts("id text") if "pnpm" in fact["text"]])
    kept = memory.read("record", "... on Observation { text }", id=events[0].id)["text"]
    assert kept.endswith("staging is [REDACTED]. [forgotten]")


def test_a_brief_that_was_left_on_disk_is_masked_when_a_hook_reads_it(tmp_path):
    home = Home(str(tmp_path))
    path = Path(brief_path(home, "shop"))
    path.parent.mkdir()
    path.write_text(json.dumps({"items": [{"heading": "Rules", "line": SAID, "until": None}]}))
    assert SAID.replace(PASSWORD, "[REDACTED]") in read_brief(home, "shop")


def test_a_known_secret_is_masked_as_a_whole_word_and_a_plain_word_or_an_id_is_not_known():
    known = KnownSecrets(secrets_in({"text": f"{SAID} DB_PASSWORD=postgres"}))
    assert known.without(f"postgres {PASSWORD.lower()}, x{PASSWORD}") == f"postgres [REDACTED], x{PASSWORD}"
    assert secrets_in({"text": "$ make\nFailed: no session 5b613073-e70b-48a1-b6ae-c6aaa99ec2b1"}) == set()
    assert known.mask("text", f"a <private>b{CLOSING}") == f"a [REDACTED]{CLOSING}"
