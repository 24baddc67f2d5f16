"""Real sessions replayed in order of time into an empty project: how often the hooks speak, and what they say.

Starts, prompts, compactions and ends go through the hooks. The steps between them are sent in batches, so what a
first touch of a file would add is not counted. BENCH_TRANSCRIPTS names another folder of transcripts.

A request to restate a prompt is no recalled memory, and is counted apart. Nobody answers it here.
"""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from bench.agents import Agent, keep_for_reading, named_by, working_copy
from bench.harness import Bench, batched
from everwhen.api.control.serving import announce
from everwhen.extractors.fence import as_request
from everwhen.extractors.sources.source import Source
from everwhen.extractors.sources.transcript import instant
from everwhen.extractors.tokens import count_tokens
from everwhen.graph.outbox.append import now
from everwhen.schema.drafts import ObservationDraft
from everwhen.schema.kinds import Role
from support.sessions import Reading

# What Claude Code, Codex and pi call the record of a compaction.
_COMPACTIONS = ("compact_boundary", "compacted", "compaction")
_REQUEST = re.compile(as_request(".*"))
_SAMPLE, _TURNS_BEFORE, _TURN_CHARS = 50, 4, 600


def run(bench: Bench) -> None:
    folder = named_by("BENCH_TRANSCRIPTS") or bench.data("transcripts", "git-sync")
    drafts = Reading(folder, client=bench.client, project="replay").drafts
    steps = sorted([*_compactions(drafts), *drafts], key=lambda step: step.at)[: 300 if bench.quick else None]
    last_steps = {step.session: step for step in steps}
    replay = _Replay(bench, working_copy(bench, bench.new_project("replay")))
    for step in steps:
        replay.take(step, is_last=step is last_steps[step.session])

    prompts, injections = replay.prompts, replay.injections
    sample = f"{len(injections)} of {prompts} prompts in {len(last_steps)} sessions"
    bench.report("replay: prompts with an injection", 100 * len(injections) / prompts, "%", sample, at_most=25)
    bench.report("replay: most given to one session", max(replay.tokens.values()), "tokens", at_most=5_000)
    asked = f"{len(replay.requests)} of {prompts} prompts"
    bench.report("replay: prompts with a request", 100 * len(replay.requests) / prompts, "%", asked, at_most=10)
    keep_for_reading(bench, "replay-requests", replay.requests)
    drawn = sorted(random.Random(0).sample(range(len(injections)), min(_SAMPLE, len(injections))))
    keep_for_reading(bench, "replay-injections", [injections[number] for number in drawn])
    keep_for_reading(bench, "replay-brief", [("The start brief after the last session", replay.final_brief())])


def _compactions(drafts: list[ObservationDraft]) -> Iterator[ObservationDraft]:
    """Steps with no text. Importers keep no trace of a compaction that left no summary."""
    for path, session in {draft.source: draft.session for draft in drafts if not draft.author}.items():
        if ".jsonl" in Path(path).suffixes:
            for _, record in Source(path).json_lines(lambda *_: None):
                if (record.get("subtype") or record.get("type")) in _COMPACTIONS:
                    yield ObservationDraft("", Role.TOOL, session=session, at=instant(record["timestamp"]))


class _Replay:
    def __init__(self, bench: Bench, work: Path) -> None:
        self._bench, self._work = bench, work
        self._agents: dict[str, Agent] = {}
        self._turns: dict[str, list[str]] = defaultdict(list)
        self._unsent: list[ObservationDraft] = []
        self.prompts = 0
        self.injections: list[tuple[str, str]] = []
        self.requests: list[tuple[str, str]] = []
        self.tokens: Counter[str] = Counter()
        announce(bench.home.home, "claude-code", work.name)

    def take(self, step: ObservationDraft, is_last: bool) -> None:
        if step.session not in self._agents:
            self._agents[step.session] = Agent(self._bench.home, self._work, step.session)
            self._fire(step, "SessionStart", source="startup")
        if not step.text:
            self._fire(step, "PreCompact", trigger="auto")
            self._fire(step, "SessionStart", source="compact")
        elif step.role == Role.USER:
            self._prompt(step)
        else:
            session = self._agents[step.session].session
            self._unsent.append(replace(step, session=session, host="claude-code", branch="main", source=None))
        if step.role != Role.TOOL and not step.author:
            self._turns[step.session].append(f"{step.role.name}: {step.text[:_TURN_CHARS]}")
        if is_last:
            self._fire(step, "SessionEnd", reason="other")

    def final_brief(self) -> str:
        self._store()
        return Agent(self._bench.home, self._work, "next").start()

    def _prompt(self, step: ObservationDraft) -> None:
        self.prompts += 1
        given = self._fire(step, "UserPromptSubmit", prompt=step.text)
        before = "\n".join(self._turns[step.session][-_TURNS_BEFORE:])
        memory, request = _REQUEST.sub("", given).strip(), "".join(_REQUEST.findall(given))
        for kept, text in ((self.injections, memory), (self.requests, request)):
            if text:
                shown = f"--- BEFORE\n{before}\n--- PROMPT\n{step.text[:2_000]}\n--- INJECTED\n{text}"
                kept.append((f"prompt {self.prompts}, session {step.session}", shown))

    def _fire(self, step: ObservationDraft, event: str, **fields: str) -> str:
        self._store()
        text = self._agents[step.session].event(event, **fields)
        self.tokens[step.session] += count_tokens(text)
        return text

    def _store(self) -> None:
        for batch in batched(self._unsent, 100):
            stamped = [replace(step, at=at) for at, step in enumerate(batch, now())]
            self._bench.client.observe(self._work.name, stamped)
        self._unsent = []
        self._bench.client.wait_until_applied()
