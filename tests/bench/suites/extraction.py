"""What is kept of conversations and of update scenarios, and what extraction costs next to embedding.

BENCH_CODING names another folder with talk.jsonl and updates.jsonl.
"""

import json
import random
import re
import time
from dataclasses import replace
from itertools import pairwise

from training.examples import real_labels, turn_key

from bench.agents import keep_for_reading, named_by
from bench.harness import Bench, batched
from everwhen.extractors.chunk import passage_spans
from everwhen.extractors.embed import Embedder
from everwhen.extractors.pipeline import Extractor
from everwhen.extractors.sources import claude_code, entries
from everwhen.extractors.sources.source import Source
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role
from everwhen.schema.settings import Embedding
from everwhen.schema.times import DAY
from support.scenarios import FIRST_DAY, drafts_of
from support.sessions import Reading

_OBSERVATIONS = """query($p: String!, $after: String) { observations(project: $p, first: 1000, after: $after) {
  nodes { %s } pageInfo { hasNextPage endCursor } } }"""
_ROLES = {entries.PROMPT: Role.USER, entries.REPLY: Role.ASSISTANT, entries.TOOL: Role.TOOL}
_MODEL_LABELLED = "model-labelled"


def run(bench: Bench) -> None:
    _talk(bench)
    _updates(bench)
    if not named_by("BENCH_CODING"):
        _untrained(bench)
        _speed(bench)


def _scenarios(bench, name):
    lines = ((named_by("BENCH_CODING") or bench.data("coding")) / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines][:: 3 if bench.quick else 1]


def _observations(bench, project, fields):
    return bench.client.pages(_OBSERVATIONS % fields, "observations", p=project)


def _talk(bench):
    scenarios = _scenarios(bench, "talk.jsonl")
    projects = [bench.new_project("talk") for _ in scenarios]
    for project, scenario in zip(projects, scenarios, strict=True):
        for week, turns in enumerate(scenario["sessions"]):
            drafts = [
                ObservationDraft(text, Role(role.upper()), session=f"s{week}", at=FIRST_DAY + 7 * week * DAY + place)
                for place, (role, text) in enumerate(turns)
            ]
            bench.client.observe(project, drafts)
    bench.client.wait_until_applied()
    kept, wrong, misses = 0, 0, []
    for project, scenario in zip(projects, scenarios, strict=True):
        texts = [fact["text"][:600] for fact in bench.client.facts(project)]
        is_kept = all(any(_matches([each], text) for text in texts) for each in scenario["keep"])
        is_wrong = any(_matches(scenario["drop"], text) and not _matches(scenario["keep"], text) for text in texts)
        kept, wrong = kept + (is_kept and bool(scenario["keep"])), wrong + is_wrong
        if is_wrong or not is_kept:
            misses.append((f"{scenario['id']}: {'wrong' if is_wrong else 'not kept'}", "\n".join(texts)))
    worth = sum(bool(scenario["keep"]) for scenario in scenarios)
    bench.report("conversations: kept", 100 * kept / worth, "%", f"{kept} of {worth}, {_MODEL_LABELLED}", at_least=70)
    sample = f"{wrong} of {len(scenarios)}"
    bench.report("conversations: something wrong", 100 * wrong / len(scenarios), "%", sample, at_most=5)
    keep_for_reading(bench, "talk-misses", misses)


def _matches(patterns, text):
    return any(re.search(pattern, text, re.IGNORECASE) for pattern in patterns)


def _updates(bench):
    scenarios = _scenarios(bench, "updates.jsonl")
    projects = [bench.new_project("updates") for _ in scenarios]
    for project, scenario in zip(projects, scenarios, strict=True):
        bench.client.observe(project, drafts_of(scenario["statements"]))
    bench.client.wait_until_applied()
    wrongly_retired, misses = 0, []
    for project, scenario in zip(projects, scenarios, strict=True):
        observed = _observations(bench, project, "key facts { holds }")
        holding = {int(each["key"]): [fact["holds"] for fact in each["facts"]] for each in observed}
        wrongly_retired += sum(not all(holding[number]) for number in scenario["current"])
        if {number for number, facts in holding.items() if any(facts)} != set(scenario["current"]):
            lines = (f"{holding[number]} {text}" for number, text in enumerate(scenario["statements"]))
            misses.append((f"{scenario['id']}: {scenario['current']} should hold", "\n".join(lines)))
    exact = len(scenarios) - len(misses)
    sample = f"{exact} of {len(scenarios)}, {_MODEL_LABELLED}"
    bench.report("update scenarios: exact", 100 * exact / len(scenarios), "%", sample, at_least=85)
    bench.report("update scenarios: true facts retired", wrongly_retired, "", sample, at_most=0)
    keep_for_reading(bench, "update-misses", misses)


def _untrained(bench):
    """Draws facts, for a model to label, from the real sessions that gave the judge no example."""
    drafts, labelled = Reading(bench.data("transcripts", "git-sync")).drafts, real_labels()
    trained_on = {each.session for each in drafts if len(each.text) > 1_000 and turn_key(each) in labelled}
    # Of a tool call it matters only that it was made.
    steps = (replace(each, text="a step") if each.role == Role.TOOL else each for each in drafts)
    unseen = [replace(each, key=None) for each in steps if each.session not in trained_on]
    unseen = unseen[: 300 if bench.quick else None]
    project = bench.new_project("untrained")
    for batch in batched(unseen):
        bench.client.observe(project, batch)
    bench.client.wait_until_applied()
    facts = bench.client.facts(project)
    sample = f"{len(unseen)} steps of {len({each.session for each in unseen})} sessions"
    bench.report("facts from sessions that were not trained on", len(facts), "", sample)
    drawn = random.Random(0).sample(facts, min(100, len(facts)))
    keep_for_reading(bench, "untrained-facts", [(fact["kind"], fact["text"]) for fact in drawn])


def _speed(bench):
    """Processor time in this process, since the API cannot time the two apart. Prose alone is the harder case."""
    files = sorted(bench.data("transcripts", "git-sync", "claude-code").glob("*.gz"))
    steps = [entry for file in files for entry in claude_code.read(Source(file), lambda *bad_line: None)]
    drafts = [
        ObservationDraft(each.text, _ROLES[each.kind], at=0) for each in steps if each.text and each.kind in _ROLES
    ]
    drafts = drafts[: len(drafts) // (16 if bench.quick else 2)]
    extractor, embedder = Extractor(bench.home.home.cache), Embedder(bench.home.home.cache, Embedding())
    extractor.extract([ObservationDraft("We use uv.")])
    embedder.passages(["We use uv."])
    for name, chosen in (
        ("sessions", drafts),
        ("prompts and replies only", [d for d in drafts if d.role != Role.TOOL]),
    ):
        extracting = embedding = 0.0
        extractor.judged.cache_clear()
        for batch in batched(chosen, 64):
            passages = [draft.text[start:end] for draft in batch for start, end in passage_spans(draft.text)]
            started = time.process_time()
            extractor.extract(batch)
            for said, reply in pairwise(each for each in batch if each.role != Role.TOOL):
                if (said.role, reply.role) == (Role.ASSISTANT, Role.USER):
                    extractor.answer("", said.text, reply.text)
            extracted = time.process_time()
            embedder.passages(passages)
            extracting, embedding = extracting + extracted - started, embedding + time.process_time() - extracted
        bench.report(
            f"extraction time / embedding time, {name}",
            extracting / embedding,
            "x",
            f"{len(chosen)} observations",
            at_most=2,
        )
