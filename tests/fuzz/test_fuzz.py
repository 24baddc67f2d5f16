"""A short run of the fuzzer, and the inputs of each kind that longer runs have found."""

import json

import pytest

from everwhen.api.importing.summary import Summary

from . import cases, samples
from .cases import case, finding
from .parsers import PARSERS

NESTED = "[" * 700 + "]" * 700
PROMPT = {"type": "message", "message": {"role": "user", "content": "a"}}
# At this size a quadratic pattern runs for minutes.
MANY = 200_000
FOUND = {
    "brackets in front matter": ("instructions", "CLAUDE.md", f"---\na: {'[' * MANY}\n---\n"),
    "blank front matter": ("instructions", "CLAUDE.md", "---\na: b: c" + "\n" * (MANY // 4) + "---\n"),
    "open comments": ("markdown", "a.md", "a " + "<!--" * MANY),
    "open sections of ours": ("instructions", "CLAUDE.md", "```\n" + "<!-- everwhen:begin -->\n" * (MANY // 8)),
    "a status of brackets": ("decision-records", "adr/0001-a.md", "## Status\n\nSuperseded " + "[" * MANY),
    "a template's name": ("decision-records", f"adr/0001-{'x' * 200}.md", "# A"),
    "spaces in a ledger": ("ledger", "a.md", f"- a{' ' * MANY}b"),
    "blank lines": ("manifests", "go.mod", "require (" + "\n" * MANY + ")"),
    "a long key": ("manifests", "Cargo.toml", "a." * MANY + "a = 1"),
    "a nested cell": ("tables", "a.jsonl", f'{{"text": "a", "tags": {NESTED}}}'),
    "a nested memory": ("agentmemory", "a.json", f'{{"mem:memories": [{{"id": "a", "content": {NESTED}}}]}}'),
    "a number as a time": ("dates", "date", f"2021 {'9' * 30}.5h"),
    "a date past all": ("commits", "commit", f"author A <a> {'9' * 18} +0000\ncommitter A <a> 1 +0000\n\na\n"),
    "no folder": ("pi", "a.jsonl", samples.lines({"type": "session", "id": "s", "cwd": "/\ud800"}, PROMPT).decode()),
    "an endless folder": ("pi", "a.jsonl", samples.lines({"type": "session", "cwd": "/a" * MANY}, PROMPT).decode()),
    "a field's type": ("export", "a.jsonl", json.dumps({"format": "everwhen-export", "version": 1, "project": []})),
}


@pytest.mark.parametrize("name", PARSERS)
def test_the_samples_are_read_and_their_mutations_are_read_or_refused(name, tmp_path_factory):
    for sample in PARSERS[name].samples:
        outcome = PARSERS[name].read(sample, tmp_path_factory.mktemp("sample"))
        assert not isinstance(outcome, Summary) or (+outcome.taken and not outcome.failures), outcome
    assert {number: found for number in range(15) if (found := finding(name, case(name, number, 0)))} == {}


@pytest.mark.parametrize("kind", FOUND)
def test_what_was_found_is_mended(kind):
    name, file, text = FOUND[kind]
    assert finding(name, {file: text.encode()}) is None


def test_a_crash_and_a_hang_are_findings(monkeypatch):
    monkeypatch.setattr(cases, "HANG_SECONDS", 0.05)
    monkeypatch.setattr(PARSERS["dates"], "read", lambda sample, _: sample["missing"])
    assert finding("dates", {}).startswith("KeyError")
    monkeypatch.setattr(PARSERS["dates"], "read", lambda *_: all(True for _ in iter(int, 1)))
    assert finding("dates", {}).startswith("Hang")
