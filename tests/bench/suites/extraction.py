"""What is extracted from labelled sentences and update scenarios, and what extraction costs next to embedding."""

import json
import time

from bench.harness import Bench, batched
from everwhen.extractors.chunk import passage_spans
from everwhen.extractors.embed import Embedder
from everwhen.extractors.pipeline import Extractor
from everwhen.extractors.sources import claude_code, entries
from everwhen.extractors.sources.source import Source
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role
from everwhen.schema.settings import Embedding
from support.scenarios import drafts_of

_OBSERVATIONS = """query($p: String!, $after: String) { observations(project: $p, first: 1000, after: $after) {
  nodes { %s } pageInfo { hasNextPage endCursor } } }"""
_ROLES = {entries.PROMPT: Role.USER, entries.REPLY: Role.ASSISTANT, entries.TOOL: Role.TOOL}
_MODEL_LABELLED = "model-labelled"


def run(bench: Bench) -> None:
    _durable(bench)
    _updates(bench)
    _decisions(bench)
    _speed(bench)


def _records(bench, *parts):
    return [json.loads(line) for line in bench.data(*parts).read_text(encoding="utf-8").splitlines()]


def _observations(bench, project, fields):
    return bench.client.pages(_OBSERVATIONS % fields, "observations", p=project)


def _kinds_found(bench, name, records):
    """The kinds of fact that each record gave. They share no session, and a fact that was ended still counts."""
    project = bench.new_project(name)
    drafts = [
        ObservationDraft(each["text"], Role(each.get("role", "user").upper()), key=str(number), at=number)
        for number, each in enumerate(records)
    ]
    for batch in batched(drafts):
        bench.client.observe(project, batch, wait=True)
    found = {each["key"]: each["facts"] for each in _observations(bench, project, "key facts { kind }")}
    return [{fact["kind"] for fact in found[draft.key]} for draft in drafts]


def _report_scores(bench, name, wanted, found, sample, precision=None, recall=None):
    right = sum(a and b for a, b in zip(wanted, found, strict=True))
    bench.report(f"{name}: precision", right / max(1, sum(found)), "", sample, at_least=precision)
    bench.report(f"{name}: recall", right / sum(wanted), "", sample, at_least=recall)


def _durable(bench):
    records = _records(bench, "coding", "durable.jsonl")
    found = [bool(kinds) for kinds in _kinds_found(bench, "durable", records)]
    wanted = [each["label"] != "none" for each in records]
    _report_scores(bench, "durable sentences", wanted, found, f"{len(records)}, {_MODEL_LABELLED}", 0.85, 0.5)


def _updates(bench):
    scenarios = _records(bench, "coding", "updates.jsonl")[:: 3 if bench.quick else 1]
    projects = [bench.new_project("updates") for _ in scenarios]
    for project, scenario in zip(projects, scenarios, strict=True):
        bench.client.observe(project, drafts_of(scenario["statements"]))
    bench.client.wait_until_applied()
    exact = wrongly_retired = 0
    for project, scenario in zip(projects, scenarios, strict=True):
        observed = _observations(bench, project, "key facts { holds }")
        holding = {int(each["key"]): [fact["holds"] for fact in each["facts"]] for each in observed}
        exact += {number for number, facts in holding.items() if any(facts)} == set(scenario["current"])
        wrongly_retired += sum(not all(holding[number]) for number in scenario["current"])
    sample = f"{len(scenarios)}, {_MODEL_LABELLED}"
    bench.report("update scenarios: exact", 100 * exact / len(scenarios), "%", sample, at_least=85)
    bench.report("update scenarios: true facts retired", wrongly_retired, "", sample, at_most=0)


def _decisions(bench):
    records = _records(bench, "decision_sentences", "sentences.jsonl")[:: 4 if bench.quick else 1]
    # That team ends its decisions with "!", which would give the label away.
    records = [each | {"text": text} for each in records if (text := each["text"].strip().rstrip("!.? "))]
    found = ["DECISION" in kinds for kinds in _kinds_found(bench, "decisions", records)]
    _report_scores(
        bench, "decision sentences", [each["label"] == "decision" for each in records], found, str(len(records))
    )
    mistaken = [hit for each, hit in zip(records, found, strict=True) if each["label"] == "alternative"]
    bench.report("decision sentences: alternatives taken for decisions", sum(mistaken), "", f"of {len(mistaken)}")


def _speed(bench):
    """In this process, since the API cannot time the two apart. Prose alone is the harder case."""
    files = sorted(bench.data("transcripts", "git-sync", "claude-code").glob("*.gz"))
    steps = [entry for file in files for entry in claude_code.read(Source(file), lambda *bad_line: None)]
    drafts = [
        ObservationDraft(each.text, _ROLES[each.kind], at=0) for each in steps if each.text and each.kind in _ROLES
    ]
    drafts = drafts[:: 16 if bench.quick else 2]
    extractor, embedder = Extractor(bench.home.home.cache), Embedder(bench.home.home.cache, Embedding())
    extractor.extract([ObservationDraft("We use uv.")])
    embedder.passages(["We use uv."])
    for name, chosen in (
        ("sessions", drafts),
        ("prompts and replies only", [d for d in drafts if d.role != Role.TOOL]),
    ):
        extracting = embedding = 0.0
        for batch in batched(chosen, 64):
            passages = [draft.text[start:end] for draft in batch for start, end in passage_spans(draft.text)]
            started = time.perf_counter()
            extractor.extract(batch)
            extracted = time.perf_counter()
            embedder.passages(passages)
            extracting, embedding = extracting + extracted - started, embedding + time.perf_counter() - extracted
        bench.report(
            f"extraction time / embedding time, {name}",
            extracting / embedding,
            "x",
            f"{len(chosen)} observations",
            at_most=1,
        )
