"""How often the detectors and the error links fire on real sessions, and how often rightly. It needs no daemon.

loops_labels.json holds one model's verdict on each warning and offer, and on every third link, under the ids made here.
"""

import json
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from everwhen.extractors.loops.detectors import WARNINGS, detect
from everwhen.extractors.loops.fixes import find_fixes
from everwhen.extractors.loops.moves import move_of
from everwhen.extractors.loops.signatures import same_error
from everwhen.extractors.sources import claude_code, codex, gemini_cli, opencode, pi
from everwhen.extractors.sources.entries import Dropped, step_of
from everwhen.extractors.sources.source import Source

_READERS = {"claude-code": claude_code, "codex": codex, "gemini-cli": gemini_cli, "opencode": opencode, "pi": pi}


def read_sessions(folder):
    """The observations of each agent in each session, by the data set's folder. A resumed session repeats steps."""
    sessions, seen = defaultdict(list), set()
    for source in map(Source, sorted(folder.rglob("*.json*"))):
        host = next((name for name, reader in _READERS.items() if reader.detect(source)), None)
        for entry in _READERS[host].read(source, lambda *_: None) if host else ():
            with suppress(Dropped):
                step = step_of(entry, host, entry.cwd, lambda _: False)
                if not step.mark or (step.identity, step.mark) not in seen:
                    seen.add((step.identity, step.mark))
                    project = source.path.relative_to(folder).parts[0]
                    sessions[project, entry.session, entry.agent].append(step.fields | {"id": step.identity[:8]})
    return sessions


def warnings_in(observations):
    moves, given = [], set()
    for place, observation in enumerate(observations):
        if move := move_of(observation):
            moves.append(move)
            if (found := detect(moves)) and found not in given:
                given.add(found)
                yield found[0], place


def offers_in(observations, links):
    """As the hook makes them: once for an error in a session, from the links that had been made by then."""
    offered = set()
    for observation in observations:
        move = move_of(observation)
        if move and move.errors and move.errors[0] not in offered:
            earlier = [
                (len(set(fix.signature) & set(move.errors)), own[fix.success].get("at", 0), number)
                for number, (own, fix) in enumerate(links)
                if own[fix.success].get("at", 0) < observation.get("at", 0) and same_error(fix.signature, move.errors)
            ]
            if earlier:
                offered.add(move.errors[0])
                yield observation, links[max(earlier)[2]]


def run(bench):
    sessions = read_sessions(bench.data("transcripts"))
    labels = json.loads(Path(__file__).with_name("loops_labels.json").read_text(encoding="utf-8"))
    calls = [each for observations in sessions.values() for each in observations if each["role"] == "TOOL"]
    failed = sum(bool(each.get("failed")) for each in calls)
    sample = f"{len(sessions)} sessions, {len(calls):,} tool calls, {failed} failed"
    fired = {name: [] for name in (*WARNINGS, "error link", "offered fix")}
    links = defaultdict(list)
    for (project, *_), observations in sessions.items():
        for name, place in warnings_in(observations):
            fired[name].append(observations[place]["id"])
        for fix in find_fixes(observations):
            links[project].append((observations, fix))
            fired["error link"].append(observations[fix.failure]["id"])
    for (project, *_), observations in sessions.items():
        fired["offered fix"] += [failure["id"] for failure, _ in offers_in(observations, links[project])]
    for name, ids in fired.items():
        bench.report(f"{name}: times fired", len(ids), sample=sample)
        if verdicts := [labels[name][each] for each in ids if each in labels.get(name, {})]:
            precision = 100 * sum(verdicts) / len(verdicts)
            bench.report(f"{name}: precision, model-labelled", precision, "%", f"{len(verdicts)} labelled")
