"""How many decisions and lessons about code are tied to a file, how rightly, and what a walk through a busy file costs.

It writes a sample of the ties to links-sample.md in the run's folder. BENCH_SEED draws another.
"""

import os
import random

from everwhen.schema.drafts import FactDraft, ObservationDraft
from everwhen.schema.kinds import FactKind, Role
from everwhen.schema.times import SECOND
from support.data import CHECKOUT

from ..harness import batched, median_ms, trivial_cypher_ms

_FACTS = """query($project: String!, $after: String) {
  facts(project: $project, kinds: [DECISION, LESSON], first: 50, after: $after) {
    nodes { id text about { kind } code { files { path symbols why } }
      evidence(first: 1) { text exchange { commit observations(first: 1000) { tool } } } }
    pageInfo { hasNextPage endCursor } } }"""
_NAMES_CODE = {"file", "symbol", "flag", "error", "environment variable"}
_SAMPLED, _AROUND_CHARS = 100, 400
_FILE = "src/core/engine.py"
WALKS = {
    "a path through it": """query($project: String!) {
      paths(project: $project, from: "checkout", to: "ledger", maxHops: 3) { links { kind why } } }""",
    "a neighbourhood through it": """query($project: String!) {
      neighbourhood(project: $project, name: "checkout", hops: 3, first: 25) { links { kind why } } }""",
    "a neighbourhood from it": f"""query($project: String!) {{
      neighbourhood(project: $project, name: "{_FILE}", hops: 3, first: 25) {{ links {{ kind why }} }} }}""",
}


def is_about_code(fact):
    """It names code, or was said in a commit or in an exchange that edited something. Ties play no part in this."""
    exchanges = [said["exchange"] for said in fact["evidence"] if said["exchange"]]
    tools = [(call["tool"] or "").lower() for exchange in exchanges for call in exchange["observations"]]
    return (
        any(entity["kind"] in _NAMES_CODE for entity in fact["about"])
        or any(exchange["commit"] for exchange in exchanges)
        or any(word in tool for tool in tools for word in ("edit", "write", "patch"))
    )


def facts_about_code(client, project):
    return list(filter(is_about_code, client.pages(_FACTS, "facts", project=project)))


def sample_of(facts, seed):
    ties = [(fact, file) for fact in sorted(facts, key=lambda each: each["text"]) for file in fact["code"]["files"]]
    parts = []
    for number, (fact, file) in enumerate(random.Random(seed).sample(ties, min(_SAMPLED, len(ties))), 1):
        said = fact["evidence"][0]["text"] if fact["evidence"] else ""
        at = max(said.find(fact["text"][:30]), 0)
        around = " ".join(said[max(at - _AROUND_CHARS, 0) : at + len(fact["text"]) + _AROUND_CHARS].split())
        symbols = f" ({', '.join(file['symbols'])})" if file["symbols"] else ""
        parts.append(f"{number}. {fact['text']}\n   - {file['path']}{symbols}. {file['why']}\n   - Said in: {around}\n")
    return "A link is right if whoever reads or changes that file should know the fact.\n\n" + "\n".join(parts)


def load_busy_file(client, project, mentions):
    """Sessions that each edit the file and speak of it, and two decisions that it joins."""

    def turn(number):
        where = {"session": f"s{number // 20}", "at": (1_750_000_000 + 60 * number) * SECOND, "key": str(number)}
        if number % 4:
            return ObservationDraft(f"Edit {_FILE}", Role.TOOL, tool="Edit", files=(_FILE,), failed=False, **where)
        return ObservationDraft(f"Step {number} is done in {_FILE}.", Role.ASSISTANT, extract=False, **where)

    for batch in batched(map(turn, range(mentions))):
        client.observe(project, batch, wait=True)
    decisions = [("Orders go through one engine.", "checkout"), ("The engine posts each entry once.", "billing")]
    facts = [FactDraft(text, kind=FactKind.DECISION, about=(_FILE, name), key=name) for text, name in decisions]
    client.remember(project, [*facts, FactDraft(subject="billing", predicate="writes to", object="ledger", key="end")])


def run(bench):
    client, history = bench.client, bench.project("own-history")
    bench.home.cli("import", CHECKOUT, "--format", "git", "--project", history)
    found = {"git-sync": facts_about_code(client, bench.git_sync()), "own history": facts_about_code(client, history)}
    for name, facts in found.items():
        share = 100 * sum(bool(fact["code"]["files"]) for fact in facts) / max(len(facts), 1)
        bench.report(
            f"{name}: decisions and lessons about code with a file", share, "%", f"of {len(facts)}", at_least=70
        )
    path = bench.folder / "links-sample.md"
    every = [fact for facts in found.values() for fact in facts]
    path.write_text(sample_of(every, os.environ.get("BENCH_SEED", "0")), encoding="utf-8")
    print(f"  Sampled links, of which 85 in 100 should be right: {path}")

    busy, mentions = bench.project("busy-file"), 500 if bench.quick else 5_000
    load_busy_file(client, busy, mentions)
    trivial = trivial_cypher_ms(client)
    for name, query in WALKS.items():
        assert "links" in str(client.execute(query, project=busy))
        taken = median_ms(lambda query=query: client.execute(query, project=busy))
        sample = f"{taken:.1f} ms, {mentions:,} mentions"
        bench.report(f"three hops, {name}, against trivial Cypher", taken / trivial, "times", sample, at_most=10)
