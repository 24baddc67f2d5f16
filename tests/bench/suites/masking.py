"""How many secrets are masked, and how much harmless text is changed. It needs no daemon.

BENCH_SECRETS names a JSON Lines file of `{"text": ..., "secret": ...}` cases, to score in place of the tests' own. A
case without a secret must stay as it is. What is missed or changed is kept for reading.
"""

import difflib

from bench.agents import keep_for_reading, named_by
from bench.harness import Bench, json_lines
from everwhen.extractors.redact import redact
from everwhen.extractors.sources import claude_code, codex, gemini_cli, opencode, pi
from everwhen.extractors.sources.entries import PROMPT, REPLY
from everwhen.extractors.sources.source import Source
from support.secret_forms import forms


def run(bench: Bench) -> None:
    given = named_by("BENCH_SECRETS")
    cases = json_lines(given) if given else [{"text": text, "secret": secret} for text, secret in forms()]
    secrets = [case for case in cases if case.get("secret")]
    missed = [(case["secret"], redact(case["text"])) for case in secrets if case["secret"] in redact(case["text"])]
    if secrets:
        gone = len(secrets) - len(missed)
        sample = f"{gone} of {len(secrets)} " + (f"in {given.name}" if given else "forms that the rules were made with")
        bench.report("masking: secrets gone", 100 * gone / len(secrets), "%", sample, at_least=95)
        keep_for_reading(bench, "masking-missed", missed)
    if harmless := [case["text"] for case in cases if not case.get("secret")]:
        _report_changes(bench, "harmless cases", harmless)
    _report_changes(bench, "prompts and replies", said_in(bench.data("transcripts")), at_most=0.5)


def said_in(folder) -> list[str]:
    """Each distinct prompt and reply, before any masking."""
    texts = {}
    for source in map(Source, sorted(folder.rglob("*.json*"))):
        reader = next((each for each in (claude_code, codex, gemini_cli, opencode, pi) if each.detect(source)), None)
        for entry in reader.read(source, lambda *_: None) if reader else ():
            if entry.kind in (PROMPT, REPLY) and entry.text.strip():
                texts[entry.text] = None
    return list(texts)


def _report_changes(bench: Bench, name: str, texts: list[str], at_most: float | None = None) -> None:
    changed = [(text, clean) for text in texts if (clean := redact(text)) != text]
    sample = f"{len(changed)} of {len(texts):,}"
    bench.report(f"masking: {name} changed", 100 * len(changed) / len(texts), "%", sample, at_most=at_most)
    differences = ["\n".join(difflib.unified_diff(*map(str.splitlines, each), n=0)) for each in changed]
    keep_for_reading(bench, f"masking-{name.replace(' ', '-')}", [("changed", each) for each in differences])
