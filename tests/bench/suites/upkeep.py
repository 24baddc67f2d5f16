"""A simulated year: decay, consolidation and feedback against recall, the brief, layering, and scale."""

import random
import time
from dataclasses import replace
from statistics import mean

from bench.harness import Bench, batched, milliseconds
from bench.retrieval_sets import coding_questions, json_lines
from everwhen.extractors.tokens import count_tokens
from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.kinds import FactKind, Role
from everwhen.schema.times import DAY, SECOND, format_instant, parse_instant

_OBSERVATIONS = """query($project: String!, $after: String) {
  observations(project: $project, first: 1000, after: $after) {
  nodes { text role session author host tool command files failed at } pageInfo { hasNextPage endCursor } } }"""
_RECALL = """query($project: String!, $query: String!, $limit: Int!) {
  recall(project: $project, query: $query, limit: $limit) {
    hits { id text score parts { name value } observation { text session } } } }"""
_CONSOLIDATE = (
    "mutation($project: String!) { consolidate(project: $project) { observations facts summaries procedures } }"
)
_FEEDBACK = "mutation($project: String!, $id: ID!) { feedback(project: $project, id: $id, score: 1) { state } }"
_BRIEF = """query($project: String!, $at: DateTime, $budget: Int!) {
  context(project: $project, budgetTokens: $budget, asOf: {validAt: $at}) { text } }"""
_LAYERED = """query($project: String!, $query: String!, $budget: Int!) {
  layered(project: $project, query: $query, budgetTokens: $budget, format: TEXT) { text } }"""
_BRIEF_TOKENS = 2_000
_SERVICES = ("mirror", "relay", "planner", "scheduler", "webhook", "archive")
_QUICK_SESSIONS = 3


def run(bench: Bench) -> None:
    now = time.time_ns() // 1_000
    drafts = _over_a_year(bench, now)
    said = "\n".join(draft.text for draft in drafts)
    path = bench.data("coding", "recall.jsonl")
    labelled = [row for row in json_lines(path) if any(each in said for each in row["evidence"])]
    asked = {row["question"] for row in labelled}
    questions = [question for question in coding_questions(path) if question.text in asked]
    project = bench.new_project("year")
    for batch in batched(drafts):
        bench.client.observe(project, batch, bulk=True)
    updates = _updates(now)
    bench.client.remember(project, updates)
    bench.client.wait_until_applied()
    _ageing(bench, project, questions, f"{len(questions)} questions, {len(drafts):,} observations")
    _briefs(bench, project, updates, now)
    _layering(bench, project, labelled, drafts)
    _feedback(bench, project, questions)
    _scale(bench)


def _over_a_year(bench: Bench, now: int) -> list[ObservationDraft]:
    """The real sessions in their own order, moved so that they start at even steps through the last year."""
    sessions: dict[str, list[dict]] = {}
    for row in bench.client.pages(_OBSERVATIONS, "observations", project=bench.git_sync()):
        sessions.setdefault(row["session"], []).append(row | {"at": parse_instant(row["at"])})
    chosen = list(sessions.values())
    if bench.quick:
        chosen = sorted(sorted(chosen, key=len)[:_QUICK_SESSIONS], key=lambda rows: rows[0]["at"])
    drafts = []
    for number, rows in enumerate(chosen):
        shift = now - (365 - 358 * number // (len(chosen) - 1)) * DAY - rows[0]["at"]
        for row in rows:
            draft = ObservationDraft(**row | {"role": Role(row["role"]), "files": tuple(row["files"])})
            drafts.append(replace(draft, at=row["at"] + shift))
    return drafts


def _updates(now: int) -> list[FactDraft]:
    """Invented: each service moves to another host every two months. No value is part of another text."""
    return [
        FactDraft(
            f"We decided to run the {service} service on host-{service}-{move}x.",
            f"{service} service",
            "runs on",
            value=f"host-{service}-{move}x",
            kind=FactKind.DECISION,
            exclusive=True,
            said_at=now - (360 - 60 * move - 7 * number) * DAY,
        )
        for move in range(6)
        for number, service in enumerate(_SERVICES)
    ]


def _hits(bench: Bench, project: str, query: str, limit: int = 10) -> list[dict]:
    return bench.client.execute(_RECALL, project=project, query=query, limit=limit)["recall"]["hits"]


def _ageing(bench: Bench, project: str, questions, sample: str) -> None:
    def ageless(hit: dict) -> float:
        return hit["score"] - sum(part["value"] for part in hit["parts"] if part["name"] in ("weight", "decay"))

    def scores(answers) -> dict[str, float]:
        scored = [question.score(hits) for question, hits in zip(questions, answers, strict=True)]
        return {name: 100 * mean(each[name] for each in scored) for name in scored[0]}

    before = scores(sorted(_hits(bench, project, each.text, 20), key=ageless, reverse=True) for each in questions)
    done = bench.client.execute(_CONSOLIDATE, project=project)["consolidate"]
    again = bench.client.execute(_CONSOLIDATE, project=project)["consolidate"]
    after = scores(_hits(bench, project, each.text) for each in questions)
    bench.report("year: changes by consolidation", sum(done.values()), sample=str(done), at_least=1)
    bench.report("year: changes by a second run", sum(again.values()), at_most=0)
    for name in before:
        bench.report(f"year: {name} without weight, decay or consolidation", before[name], "%", sample)
        bench.report(f"year: {name} with them", after[name], "%", sample, at_least=round(before[name] - 2, 2))


def _briefs(bench: Bench, project: str, updates: list[FactDraft], now: int) -> None:
    tokens, retired, current = [], 0, 0
    for at in range(now - 330 * DAY, now + 1, 30 * DAY):
        text = bench.client.execute(_BRIEF, project=project, at=format_instant(at), budget=_BRIEF_TOKENS)["context"][
            "text"
        ]
        holding = {each.subject: each.value for each in updates if each.said_at <= at}.values()
        tokens.append(count_tokens(text))
        retired += sum(each.value in text for each in updates if each.value not in holding)
        current += sum(value in text for value in holding)
    sample = f"{len(tokens)} monthly briefs"
    bench.report("year: longest brief", max(tokens), "tokens", sample, at_most=_BRIEF_TOKENS)
    bench.report("year: retired values in briefs", retired, sample=sample, at_most=0)
    bench.report("year: current values in briefs", current, sample=sample, at_least=1)


def _layering(bench: Bench, project: str, labelled: list[dict], drafts: list[ObservationDraft]) -> None:
    """Against reading the first k results whole, with the least k that finds the evidence as often."""
    sessions: dict[str, str] = {}
    for draft in drafts:
        sessions[draft.session] = f"{sessions.get(draft.session, '')}\n{draft.text}"
    hits = [_hits(bench, project, row["question"], 30) for row in labelled]
    sourced = [[hit["observation"] for hit in found if hit["observation"]] for found in hits]
    rivals = {
        "whole sessions": [[sessions[key] for key in dict.fromkeys(o["session"] for o in each)] for each in sourced],
        "bare passages": [[hit["text"] for hit in found] for found in hits],
    }
    costs = {text: count_tokens(text) for lists in rivals.values() for text in {t for texts in lists for t in texts}}

    def recall(answers: list[list[str]]) -> float:
        pairs = zip(labelled, answers, strict=True)
        return 100 * mean(
            any(_spaced(each) in _spaced(text) for each in row["evidence"] for text in texts) for row, texts in pairs
        )

    for budget in (2_000,) if bench.quick else (1_000, 2_000, 4_000):
        asking = (bench.client.execute(_LAYERED, project=project, query=r["question"], budget=budget) for r in labelled)
        texts = [answer["layered"]["text"] for answer in asking]
        found, spent = recall([[text] for text in texts]), sum(map(count_tokens, texts))
        bench.report(f"layered, {budget:,} tokens: evidence recall", found, "%", f"{len(labelled)} questions")
        bench.report(f"layered, {budget:,} tokens: spent", spent / len(texts), "tokens", "a question")
        for name, lists in rivals.items():
            depth = next((k for k in range(1, 31) if recall([each[:k] for each in lists]) >= found), 30)
            theirs = sum(costs[text] for each in lists for text in each[:depth])
            sample = f"first {depth}: {recall([each[:depth] for each in lists]):.0f}% recall"
            bench.report(f"layered, {budget:,} tokens: saved against {name}", 100 * (1 - spent / theirs), "%", sample)


def _spaced(text: str) -> str:
    """An excerpt puts each turn on one line."""
    return " ".join(text.split())


def _feedback(bench: Bench, project: str, questions) -> None:
    """One score of 1 for the right hit, wherever that was not first."""
    moves = []
    for question in questions:
        hits = _hits(bench, project, question.text)
        place = next((place for place, hit in enumerate(hits) if question.score([hit])["hit@5"]), 0)
        if place:
            bench.client.execute(_FEEDBACK, project=project, id=hits[place]["id"])
            again = _hits(bench, project, question.text)
            now = next(n for n, hit in enumerate(again) if hit["id"] == hits[place]["id"])
            moves.append((place - now, again[now]["score"] > hits[place]["score"]))
    if moves:
        sample = f"{len(moves)} right hits below the first place"
        bench.report("feedback: score rose", 100 * mean(rose for _, rose in moves), "%", sample, at_least=100)
        bench.report("feedback: rank rose", 100 * mean(places > 0 for places, _ in moves), "%", sample)
        bench.report("feedback: places gained", mean(places for places, _ in moves), sample=sample, at_least=0.3)


def _scale(bench: Bench) -> None:
    """Consolidation uses no vectors, so the full form spares the time to make them."""
    if bench.quick:
        _compare_sizes(bench, bench.client, 200, 1_000)
        return
    with bench.private_home("upkeep-scale", {"embedding": {"enabled": False}, "upkeep": {"idle_minutes": 0}}) as home:
        _compare_sizes(bench, home.up().client, 10_000, 100_000)


def _compare_sizes(bench: Bench, client, small: int, large: int) -> None:
    def per_record(count: int) -> float:
        project = bench.new_project("scale")
        for batch in batched(_routine_work(count)):
            client.observe(project, batch, bulk=True)
        client.wait_until_applied()
        return milliseconds(lambda: client.execute(_CONSOLIDATE, project=project)) / count

    per_record(small)  # Neo4j plans each statement once.
    base, grown = per_record(small), per_record(large)
    sample = f"{grown * large / 1000:.1f} s; quadratic would be {large // small}"
    bench.report(
        f"consolidate: time a record at {large:,} over that at {small:,}", grown / base, "x", sample, at_most=2
    )


def _routine_work(count: int):
    """Old sessions of 100 turns on a few subjects, about a third of them repeats."""
    chance, start = random.Random(count), time.time_ns() // 1_000 - 400 * DAY
    for number in range(count):
        session, step = divmod(number, 100)
        when = {"session": f"session-{session}", "at": start + session * DAY // 4 + step * SECOND, "extract": False}
        service = _SERVICES[session % len(_SERVICES)]
        if step % 10 == 0:
            yield ObservationDraft(f"Can you make the {service} queue handle case {number}?", **when)
        else:
            command = f"make {chance.choice(('lint', 'build', 'check'))}"
            outcome = "ok" if chance.random() < 0.35 else f"finished {number} steps"
            yield ObservationDraft(f"$ {command}\n{outcome}", Role.TOOL, tool="Bash", command=command, **when)
